import type { SessionEvent } from '../log/events.ts'
import { isHumanMessage, messageOf } from '../log/messages.ts'
import { Companions } from './companions.ts'
import { Cuts } from './cuts.ts'
import { type Replacement, Replacements, isTombstone } from './replacements.ts'
import { type SeqSpan, countBelow, within } from './spans.ts'
import { PLUGIN_NAME } from './tombstone.ts'

/** A human message. */
export interface Prompt {
  readonly seq: number
  readonly id: string
}

/** How what people see changes when the log goes back to some point. */
export interface Effect {
  readonly leaving: readonly SeqSpan[]
  readonly removed: readonly Prompt[]
  readonly restored: readonly Prompt[]
}

/** A visible tombstone. In a tail of the log, its effect covers only what is loaded. */
export type Notice = Replacement & Effect

/** Events for which this is false may be left out of what `Visibility` is given. */
export function shapesVisibility(event: SessionEvent): boolean {
  return event.surfaceOp !== undefined || Companions.concerns(event.type)
}

/** What people see of a log, or of any tail of one. */
export function visibility(events: Iterable<SessionEvent>): Visibility {
  const result = new Visibility()
  for (const event of events) result.add(event)
  return result
}

/**
 * The one rule for what people see: read the log backwards; at each tombstone show its notice, then jump to just
 * before its target. What the walk passes is visible. Three things are added to that:
 * 1. A companion is shown exactly when its leader is.
 * 2. A summary or an edit that the walk jumps over stays visible if the tombstone left it standing or carries it.
 * 3. What another plugin cut out or edited stays hidden, wherever the walk goes.
 */
export class Visibility {
  readonly replacements = new Replacements()
  readonly #companions = new Companions()
  readonly #tombstones: Replacement[] = []
  readonly #cuts = new Cuts(this.replacements)
  readonly #summaries: Replacement[] = []
  /** For each recall, the summaries that it jumps over and the model keeps. */
  readonly #keptSummaries = new Map<number, readonly Replacement[]>()
  readonly #edited = new Set<number>()
  readonly #prompts: Prompt[] = []
  /** The tombstones that the walk meets, oldest first. */
  readonly #walked: Replacement[] = []

  /** Takes the next event; seqs must ascend. */
  add(event: SessionEvent): void {
    this.#companions.add(event)
    if (isHumanMessage(event)) this.#prompts.push({ seq: event.seq, id: messageOf(event)?.id ?? '' })
    const replacement = this.replacements.add(event)
    if (!replacement) return
    if (replacement.kind === 'cut') this.#cuts.add(replacement)
    if (replacement.kind === 'edit') for (const seq of event.sourceEventSeqs ?? []) this.#edited.add(seq)
    if (replacement.kind === 'summary') this.#summaries.push(replacement)
    if (!isTombstone(replacement)) return
    if (replacement.kind === 'recall') this.#noteKeptSummaries(replacement)
    this.#tombstones.push(replacement)
    this.#walkFrom(replacement)
  }

  /** For the seq of an event, or the fractional anchor of a row beside one. */
  isVisible(anchor: number): boolean {
    const seq = this.#companions.leaderOf(Math.round(anchor))
    return !this.#edited.has(seq) && !this.removerOf(seq)
  }

  /** The tombstone or cut that hides the event at `seq`. An edited message has none: it lives on in its edit. */
  removerOf(seq: number): Replacement | undefined {
    const tombstone = this.#walked[countBelow(this.#walked, seq + 1)]
    if (tombstone && tombstone.target <= seq && !this.#outlives(seq, tombstone)) return tombstone
    return this.#cutOver(seq)
  }

  /** The visible tombstones, oldest first. */
  get tombstones(): Replacement[] {
    return this.#walked.filter(({ seq }) => !this.#cutOver(seq))
  }

  get notices(): Notice[] {
    return this.tombstones.map((tombstone) => ({
      ...tombstone,
      ...this.effect(tombstone.target, tombstone.seq),
    }))
  }

  /** The visible human messages, oldest first. */
  get prompts(): Prompt[] {
    return this.#prompts.filter(({ seq }) => !this.removerOf(seq))
  }

  get lastPrompt(): Prompt | undefined {
    return this.#prompts.findLast(({ seq }) => !this.removerOf(seq))
  }

  /** What a tombstone with this target does if it is appended at seq `at`. */
  effect(target: number, at = Infinity): Effect {
    // Two walks, from now and from then, run until they meet. From there on they pass the same events.
    const now = { cursor: at, passed: [] as SeqSpan[] }
    const then = { cursor: target, passed: [] as SeqSpan[] }
    while (now.cursor !== then.cursor) {
      const [ahead, behind] = now.cursor > then.cursor ? [now, then] : [then, now]
      const tombstone = this.#tombstoneBefore(ahead.cursor)
      const jump = tombstone && tombstone.seq >= behind.cursor ? tombstone : undefined
      ahead.passed.push({ from: jump?.seq ?? behind.cursor, to: ahead.cursor })
      ahead.cursor = jump?.target ?? behind.cursor
    }
    const promptsIn = (spans: SeqSpan[]): Prompt[] =>
      within(this.#prompts, spans).filter(({ seq }) => !this.#cutOver(seq))
    const leaving = now.passed.toReversed()
    return { leaving, removed: promptsIn(leaving), restored: promptsIn(then.passed.toReversed()) }
  }

  /** Walks back only until it meets the walk from the tombstone before, which it follows from there on. */
  #walkFrom(newest: Replacement): void {
    const walked = this.#walked
    const met: Replacement[] = []
    let next: Replacement | undefined = newest
    for (; next && walked[countBelow(walked, next.seq)] !== next; next = this.#tombstoneBefore(next.target))
      met.push(next)
    walked.length = next ? countBelow(walked, next.seq) + 1 : 0
    for (const tombstone of met.reverse()) walked.push(tombstone)
  }

  #tombstoneBefore(seq: number): Replacement | undefined {
    return this.#tombstones[countBelow(this.#tombstones, seq) - 1]
  }

  /** Later summaries are kept by the short cut, which applies unless one of them has swallowed the target. */
  #noteKeptSummaries({ seq, target }: Replacement): void {
    const later = this.#summaries.slice(countBelow(this.#summaries, target))
    const shown = later.filter((summary) => !this.removerOf(summary.seq))
    if (shown.length > 0 && shown.every(({ last }) => last < target)) this.#keptSummaries.set(seq, shown)
  }

  /** A tail may begin too late to show what a carried summary or edit stands for. Its row is then hidden. */
  #outlives(seq: number, tombstone: Replacement): boolean {
    const replacement = this.replacements.get(seq)
    if (!replacement || isTombstone(replacement) || seq === tombstone.target) return false
    if (!this.replacements.wasTakenBy(seq, tombstone.seq)) return true
    if (tombstone.writer !== PLUGIN_NAME) return false
    if (replacement.kind !== 'summary') return replacement.last < tombstone.target
    return this.#keptSummaries.get(tombstone.seq)?.includes(replacement) ?? false
  }

  #cutOver(seq: number): Replacement | undefined {
    const replacement = this.replacements.get(seq)
    return this.#cuts.over(seq, replacement && !isTombstone(replacement) ? replacement.first : seq)
  }
}
