import type { Place, Problem } from '../problem.ts'

/**
 * The kinds of problem that lose no event, and that writing the rows out again fixes. A torn tail is half a row or
 * frame with no row after it.
 */
export type ByteFixKind = 'bom' | 'blank-lines' | 'zeros' | 'torn-tail' | 'framing' | 'header'

export interface ByteFix extends Place {
  readonly kind: ByteFixKind
}

/** A problem as the reader finds it. */
export interface ReadProblem extends Problem {
  readonly byteFix?: ByteFixKind | undefined
}

/** Sorts the problems of one read into those that encoding the rows again would fix, and losses. */
export class ReadProblems {
  /** The first place where something other than a torn tail could not be read. */
  loss: Problem | undefined
  readonly #byteFixes = new Map<ByteFixKind, ByteFix>()
  #halfRow: Problem | undefined

  /** The first of each kind. */
  get byteFixes(): ByteFix[] {
    return [...this.#byteFixes.values()]
  }

  note({ byteFix: kind, ...problem }: ReadProblem): Problem {
    const { line, byteOffset } = problem
    if (kind && !this.#byteFixes.has(kind))
      this.#byteFixes.set(kind, line ? { kind, line } : { kind, byteOffset })
    if (problem.lost) {
      this.noteRow()
      if (kind) this.#halfRow = problem
      else this.loss ??= problem
    }
    return problem
  }

  /** Call this for each row that is read. If half a row came before it, that was not a torn tail but a loss. */
  noteRow(): void {
    this.loss ??= this.#halfRow
  }
}
