import type { Message, SessionEvent } from '../../log/events.ts'
import { type TypedEvent, typed } from '../../log/typed.ts'
import { targetOfFilesLine } from '../format/tombstone.ts'
import type { Attempt } from './attempts.ts'
import type { Drop } from './drops.ts'
import { EventIndex } from './event-index.ts'
import type { Prompt } from './prompts.ts'
import { type CopyProgress, type Extent, type Replacement, isTombstone } from './replacements.ts'
import { type SeqSpan, joinSpans } from './spans.ts'
import { type Point, ancestry, routeBetween } from './tree.ts'

/** How what people see changes when the log goes back to some moment. The spans hold no event of ours. */
export interface Effect {
  readonly leaving: readonly SeqSpan[]
  readonly returning: readonly SeqSpan[]
  readonly removed: readonly Prompt[]
  readonly restored: readonly Prompt[]
}

/** A tombstone that is in force, with what it did. */
export type Notice = Replacement & Effect

/** The conversation that leads to some point of the tree. */
export interface Path {
  /** Whether the event is part of it, dropped or not. */
  has(seq: number): boolean
  /** The events of the turn that begins with the prompt at `promptSeq`, up to the seq `limit`. */
  spansOfTurn(promptSeq: number, limit?: number): SeqSpan[]
}

/** What people see of a whole log. */
export function visibility(events: Iterable<SessionEvent>): Visibility {
  const result = new Visibility()
  for (const event of events) result.add(event)
  return result
}

/**
 * The one rule for what people see: the events on the path of the conversation's `Tree`. Four things are added:
 * 1. Some events are shown exactly when another one is, such as a turn's header with its prompt. See `Companions`.
 * 2. Tombstones, copies and the turns that hold them are never shown. People see the originals.
 * 3. What another plugin cut out or edited stays so, whichever way the path goes.
 * 4. So does a dropped turn until it is put back, and a summary that a drop has outdated goes with it.
 *
 * `EventIndex` takes the events in. This class only answers questions about them.
 */
export class Visibility {
  readonly #index = new EventIndex()
  readonly #replacements = this.#index.replacements
  readonly #tree = this.#index.tree
  readonly #attempts = this.#index.attempts
  readonly #companions = this.#index.companions
  readonly #own = this.#index.own
  readonly #foreign = this.#index.foreign
  readonly drops = this.#index.drops

  /** Takes the next event, and returns its meaning if it is a replacement. Seqs must ascend. */
  add(stored: SessionEvent): Replacement | undefined {
    return this.addTyped(typed(stored))
  }

  /** The same for an event that the fold has given back, whose shape need not be checked again. */
  addTyped(event: TypedEvent): Replacement | undefined {
    this.#index.add(event)
    return this.replacementAt(event.seq)
  }

  /** What the event at `seq` means, if it replaces nodes of the surface. */
  replacementAt(seq: number): Replacement | undefined {
    return this.#replacements.get(seq)
  }

  /** Every replacement of the log, in force or not, oldest first. */
  get allReplacements(): Replacement[] {
    return [...this.#replacements.values()]
  }

  /** How many of the newest tombstone's copies have been seen. Undefined if the log has no tombstone. */
  get copyProgress(): CopyProgress | undefined {
    return this.#replacements.progress
  }

  /** The seq of the original if the event is a copy, or else `seq` itself. */
  originalOf(seq: number): number {
    return this.#replacements.originalOf(seq)
  }

  /** The oldest and the newest original message that the node at `seq` stands for. */
  extentOf(seq: number): Extent {
    return this.#replacements.extentOf(seq)
  }

  /** Whether the node at `seq` tells of other messages in their place: a summary, a carry, or a copy of either. */
  isDigest(seq: number): boolean {
    const original = this.originalOf(seq)
    return this.replacementAt(original)?.kind === 'summary' || this.#index.carries.has(original)
  }

  /** A recall's line about files has no original. It stands after all that came before the recall's target. */
  placeOfLine(seq: number, line: Message): number {
    return targetOfFilesLine(line) ?? this.replacementAt(this.originalOf(seq))?.target ?? seq
  }

  /** The seq of the appended message that the event is, or is a copy or an edit of. */
  appendedOf(seq: number): number {
    return this.#replacements.appendedOf(seq)
  }

  /** The seq of the message with this id. The id of a copy, or of another plugin's edit, means the original. */
  seqOfMessage(id: string): number | undefined {
    return this.#index.seqOfMessage(id)
  }

  /** For the seq of an event, or the fractional anchor of a row beside one. */
  isVisible(anchor: number): boolean {
    const own = Math.round(anchor)
    const seq = this.#companions.leaderOf(own)
    if (this.isOwn(own) || this.isOwn(seq) || !this.stands(seq)) return false
    const replacement = this.#replacements.get(seq)
    if (replacement && isTombstone(replacement)) return false
    return (this.editOf(replacement?.kind === 'edit' ? replacement.first : seq) ?? seq) === seq
  }

  /** Whether the event is our own bookkeeping, which nobody should list, count or search. */
  isOwn(seq: number): boolean {
    return this.#index.isOwn(seq)
  }

  /** The parts of the span that are not our own. */
  outsideOwn(span: SeqSpan): SeqSpan[] {
    return this.#own.outside(span)
  }

  /** Whether the event is part of the conversation. An edited message is: it lives on in its edit. */
  stands(seq: number): boolean {
    return !this.#cutOver(seq) && this.#isOnPath(seq) && !this.#dropOver(seq)
  }

  /** The cut or the drop record that keeps the event out of every attempt. */
  takenOutBy(seq: number): Replacement | undefined {
    const leader = this.#companions.leaderOf(seq)
    return this.#cutOver(leader) ?? this.#dropOver(leader)
  }

  /** Whether another plugin has cut the event out. */
  isCut(seq: number): boolean {
    return this.#cutOver(seq) !== undefined
  }

  /** The drop of the turn that the event belongs to, by the set of now or by another. */
  turnDropOf(seq: number, drops = this.drops): Drop | undefined {
    return drops.overTurn(this.#pointOf(seq), seq)
  }

  /** The conversation as it was just before the event at `target`. */
  pathBefore(target: number): Path {
    const points = new Set(ancestry(this.#tree.before(target)))
    const turns = Map.groupBy([...points].reverse(), ({ promptSeq }) => promptSeq)
    return {
      has: (seq) => seq < target && this.#isOnPath(seq, (point) => points.has(point)),
      spansOfTurn: (promptSeq, limit = Infinity) =>
        joinSpans(
          this.#spansOf(turns.get(promptSeq) ?? []).map(({ from, to }) => ({
            from,
            to: Math.min(to, limit, target),
          })),
        ),
    }
  }

  /** The tombstone, cut or drop record that took the event out of the conversation. */
  removerOf(seq: number): Replacement | undefined {
    if (this.stands(seq)) return undefined
    const leftBy = this.#tree.leftBy(this.#pointOf(seq))
    return (
      (leftBy === undefined ? undefined : this.replacementAt(leftBy)) ??
      this.#cutOver(seq) ??
      this.#dropOver(seq)
    )
  }

  /** Whether it is a summary that quotes what another plugin changed while an undone recall or drop had it away. */
  summarisesChanged(seq: number): boolean {
    return this.#foreign.summarisesChanged(seq)
  }

  /** The seq of the newest edit that another plugin has made of the message at `seq`. */
  editOf(seq: number): number | undefined {
    return this.#foreign.editOf(seq)
  }

  /** The seq at which the event's turn starts if the event is the first word in it, or else its own. */
  momentOf(seq: number): number {
    return this.#index.turnStarts.get(seq) ?? seq
  }

  /** The tombstones that are in force, oldest first. */
  get tombstones(): Replacement[] {
    return this.#tree.path.flatMap((point) => this.#index.tombstoneAt(point) ?? [])
  }

  get notices(): Notice[] {
    return this.tombstones.map((tombstone) => ({
      ...tombstone,
      ...this.effect(tombstone.target, tombstone.seq),
    }))
  }

  /** The recalls in force, newest first. With `since`, only those after that point of the conversation. */
  *recalls(since = -1): Generator<Replacement> {
    for (const point of ancestry(this.#tree.head)) {
      if (point.seq <= since) return
      const tombstone = this.#index.tombstoneAt(point)
      if (tombstone?.kind === 'recall') yield tombstone
    }
  }

  /** The tombstone of a write that was torn, until something is said or the request is repeated. */
  get unfinished(): Replacement | undefined {
    const { missing, tombstone } = this.#replacements.progress ?? {}
    return missing && tombstone?.seq === this.#tree.head.seq ? tombstone : undefined
  }

  /** The visible human messages, oldest first. */
  get prompts(): Prompt[] {
    return [...this.#humanPrompts()].reverse()
  }

  get lastPrompt(): Prompt | undefined {
    const [last] = this.#humanPrompts()
    return last
  }

  /** Every prompt of the log, oldest first. */
  get allAttempts(): Attempt[] {
    return this.#uncut(this.#attempts.all())
  }

  /** The prompts that were sent at the same point as the one at `seq`, itself included, oldest first. */
  attemptsAt(seq: number): Attempt[] {
    return this.#uncut(this.#attempts.beside(seq))
  }

  /** The prompt that the event is, or that it follows in the conversation. */
  promptOver(seq: number): Prompt | undefined {
    const [prompt] = this.#attempts.upFrom(this.#pointOf(seq))
    return prompt && { seq: prompt.seq, id: prompt.id }
  }

  /** The prompt that the one at `seq` follows. */
  promptBefore(seq: number): Prompt | undefined {
    return this.promptOver(this.#tree.before(seq).seq)
  }

  /** The prompt at `seq` and all that followed it, as it is now or as it was left. */
  spansOf(seq: number): readonly SeqSpan[] {
    return this.effect(seq, this.#tree.leftBy(this.#tree.at(seq))).leaving
  }

  /** The seq at which the log leaves the conversation of now, if only the events before `limit` are looked at. */
  departureBefore(limit: number): number {
    const last = this.#tree.path.findLast(({ seq }) => seq < limit) ?? this.#tree.head
    return this.#tree.spanOf(last).to
  }

  /** What a tombstone with this target does if it is appended at seq `at`. */
  effect(target: number, at = Infinity): Effect {
    const { leaving, returning } = routeBetween(this.#tree.before(at), this.#tree.before(target))
    const promptsOf = (points: readonly Point[]): Prompt[] =>
      this.#uncut(points.flatMap(({ seq }) => this.#attempts.prompt(seq) ?? [])).filter(
        ({ seq }) => !this.drops.of({ seq }),
      )
    return {
      leaving: this.#spansOf(leaving),
      returning: this.#spansOf(returning),
      removed: promptsOf(leaving),
      restored: promptsOf(returning),
    }
  }

  #isOnPath(seq: number, hasPoint = (point: Point) => this.#tree.isOnPath(point)): boolean {
    const isOn = (at: number): boolean => hasPoint(this.#pointOf(at))
    return isOn(seq) || (this.#index.keepers.get(seq)?.some(isOn) ?? false)
  }

  /** A tombstone or a summary may stand within a turn in the log, but it is no part of that turn. */
  #dropOver(seq: number): Replacement | undefined {
    if (this.drops.isUnused) return undefined
    const replacement = this.replacementAt(seq)
    if (replacement && isTombstone(replacement)) return undefined
    const record =
      replacement?.kind === 'summary'
        ? this.drops.outdatedBy(seq, (other) => other <= replacement.last && this.#precedes(other, seq))
        : this.turnDropOf(seq)?.by
    return record === undefined ? undefined : this.replacementAt(record)
  }

  /** Whether the one event comes before the other in the conversation of that other, which may have been set aside. */
  #precedes(earlier: number, later: number): boolean {
    const [from, to] = [this.#pointOf(earlier), this.#pointOf(later)]
    return this.#tree.isOnPath(to) ? this.#tree.isOnPath(from) : routeBetween(from, to).leaving.length === 0
  }

  /** A rewrite, an edit or a cut stands in the place of what it replaced. */
  #pointOf(seq: number): Point {
    const replacement = this.#replacements.get(seq)
    const isInPlace = replacement && ['rewrite', 'edit', 'cut'].includes(replacement.kind)
    return this.#tree.at(isInPlace ? replacement.first : seq)
  }

  #cutOver(seq: number): Replacement | undefined {
    const cut = this.#foreign.cutOf(seq)
    if (cut || this.#replacements.get(seq)?.kind === 'summary') return cut
    const ofPoint = this.#foreign.cutOf(this.#pointOf(seq).seq)
    return ofPoint && seq < ofPoint.seq ? ofPoint : undefined
  }

  #uncut<Item extends Prompt>(prompts: readonly Item[]): Item[] {
    return prompts.filter(({ seq }) => !this.#foreign.cutOf(seq))
  }

  *#humanPrompts(): Generator<Prompt> {
    for (const { seq, id, source } of this.#attempts.upFrom(this.#tree.head))
      if (source === 'user' && !this.#foreign.cutOf(seq) && !this.drops.of({ seq })) yield { seq, id }
  }

  #spansOf(points: readonly Point[]): SeqSpan[] {
    const spans = points.map((point) => {
      const { from, to } = this.#tree.spanOf(point)
      return { from: this.#own.at(from)?.to ?? from, to: this.#own.at(to)?.from ?? to }
    })
    return joinSpans(spans)
  }
}
