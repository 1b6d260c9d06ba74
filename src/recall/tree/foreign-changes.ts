import { type Replacement, type Replacements, isOfDrop, isTombstone } from './replacements.ts'

/** What other plugins have cut out or edited. It holds in every attempt, since no tombstone takes it back. */
export class ForeignChanges {
  readonly #replacements: Replacements
  readonly #all: Replacement[] = []
  readonly #cuts = new Map<number, Replacement>()
  readonly #edits = new Map<number, number>()
  /** The summaries that were made of a summary which quoted a changed message. */
  readonly #heirs = new Set<number>()

  constructor(replacements: Replacements) {
    this.#replacements = replacements
  }

  add(replacement: Replacement): void {
    if (replacement.kind === 'edit' || replacement.kind === 'cut') this.#all.push(replacement)
    if (replacement.kind === 'edit') this.#edits.set(replacement.first, replacement.seq)
    if (
      replacement.kind === 'summary' &&
      this.#all.length > 0 &&
      replacement.cited.some((seq) => this.summarisesChanged(seq))
    )
      this.#heirs.add(replacement.seq)
    if (replacement.kind !== 'cut') return
    // With a summary goes all that it stands for.
    const pending = [replacement]
    for (const { cited } of pending) {
      for (const seq of cited) {
        const inner = this.#replacements.get(seq)
        if (this.#cuts.has(seq) || (inner && (isTombstone(inner) || isOfDrop(inner)))) continue
        this.#cuts.set(seq, replacement)
        if (inner) pending.push(inner)
      }
    }
  }

  /** Whether it is a summary, and a message up to its last has been cut or edited since it was first summarised. */
  summarisesChanged(seq: number): boolean {
    const summary = this.#replacements.get(seq)
    if (summary?.kind !== 'summary') return false
    return (
      this.#heirs.has(seq) || this.#all.some((change) => change.seq > seq && change.first <= summary.last)
    )
  }

  /** The oldest cut that took out the message at `seq`. */
  cutOf(seq: number): Replacement | undefined {
    return this.#cuts.get(seq)
  }

  /** The seq of the newest edit of the message at `seq`. */
  editOf(seq: number): number | undefined {
    return this.#edits.get(seq)
  }
}
