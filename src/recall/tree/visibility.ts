import type { Message, SessionEvent } from '../../log/events.ts'
import { messageOf } from '../../log/messages.ts'
import { type TypedEvent, typed } from '../../log/typed.ts'
import { type Attempt, Attempts } from './attempts.ts'
import { Companions } from './companions.ts'
import { ForeignChanges } from './foreign-changes.ts'
import { OwnTurns } from './own-turns.ts'
import { type Prompt, isRecallable, promptSourceOf } from './prompts.ts'
import { type CopyProgress, type Replacement, Replacements, isTombstone } from './replacements.ts'
import { type SeqSpan, joinSpans } from './spans.ts'
import { isCopy } from '../format/tombstone.ts'
import { type Point, Tree, ancestry, routeBetween } from './tree.ts'

/** How what people see changes when the log goes back to some moment. The spans hold no event of ours. */
export interface Effect {
  readonly leaving: readonly SeqSpan[]
  readonly returning: readonly SeqSpan[]
  readonly removed: readonly Prompt[]
  readonly restored: readonly Prompt[]
}

/** A tombstone that is in force, with what it did. */
export type Notice = Replacement & Effect

/** What people see of a whole log. */
export function visibility(events: Iterable<SessionEvent>): Visibility {
  const result = new Visibility()
  for (const event of events) result.add(event)
  return result
}

/**
 * The one rule for what people see: the events on the path of the conversation's `Tree`. Three things are added:
 * 1. A companion is shown exactly when its leader is.
 * 2. Tombstones, copies and the turns that hold them are never shown. People see the originals.
 * 3. What another plugin cut out or edited stays so, whichever way the path goes.
 */
export class Visibility {
  readonly #replacements = new Replacements()
  readonly #tree = new Tree()
  readonly #attempts = new Attempts(this.#tree)
  readonly #companions = new Companions()
  readonly #own = new OwnTurns()
  readonly #foreign = new ForeignChanges(this.#replacements)
  /** For each point that is the first of its turn, where that turn starts. */
  readonly #turnStarts = new Map<number, number>()
  #turnStart: number | undefined
  /** The points after which there is something to see. */
  readonly #followed = new Set<number>()
  /** The summary on the surface, and for each summary the tombstones that went back past it yet left it standing. */
  #summary: number | undefined
  readonly #keepers = new Map<number, number[]>()

  /** Takes the next event, and returns its meaning if it is a replacement. Seqs must ascend. */
  add(stored: SessionEvent): Replacement | undefined {
    const event = typed(stored)
    const message = event.surfaceOp && messageOf(event)
    if (message) this.#addMessage(event, message)
    else this.#addOther(event)
    return this.replacementAt(event.seq)
  }

  #addOther(event: TypedEvent): void {
    const { seq, type } = event
    if (type === 'turn/start' || type === 'turn/end')
      this.#turnStart = type === 'turn/start' ? seq : undefined
    this.#own.add(event)
    this.#companions.add(event)
    if ((event.surfaceOp || type === 'command/run') && !this.isOwn(seq)) this.#noteFollower()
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

  /** The seq of the appended message that the event is, or is a copy or an edit of. */
  appendedOf(seq: number): number {
    return this.#replacements.appendedOf(seq)
  }

  /** The seq of the message with this id. The id of a copy, or of another plugin's edit, means the original. */
  seqOfMessage(id: string): number | undefined {
    const seq = this.#replacements.seqOfMessage(id)
    return seq === undefined ? undefined : this.appendedOf(seq)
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
    return this.#own.at(seq) !== undefined
  }

  /** Whether the event is part of the conversation. An edited message is: it lives on in its edit. */
  stands(seq: number): boolean {
    const isOnPath = (at: number): boolean => this.#tree.isOnPath(this.#pointOf(at))
    return !this.#cutOver(seq) && (isOnPath(seq) || (this.#keepers.get(seq)?.some(isOnPath) ?? false))
  }

  /** The tombstone or cut that took the event out of the conversation. */
  removerOf(seq: number): Replacement | undefined {
    if (this.stands(seq)) return undefined
    const leftBy = this.#tree.leftBy(this.#pointOf(seq))
    return (leftBy === undefined ? undefined : this.replacementAt(leftBy)) ?? this.#cutOver(seq)
  }

  /** The seq of the newest edit that another plugin has made of the message at `seq`. */
  editOf(seq: number): number | undefined {
    return this.#foreign.editOf(seq)
  }

  /** The seq at which the event's turn starts if the event is the first word in it, or else its own. */
  momentOf(seq: number): number {
    return this.#turnStarts.get(seq) ?? seq
  }

  /** The tombstones that are in force, oldest first. */
  get tombstones(): Replacement[] {
    return this.#tree.path.flatMap((point) => this.#tombstoneAt(point) ?? [])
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
      const tombstone = this.#tombstoneAt(point)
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
      this.#uncut(points.flatMap(({ seq }) => this.#attempts.prompt(seq) ?? []))
    return {
      leaving: this.#spansOf(leaving),
      returning: this.#spansOf(returning),
      removed: promptsOf(leaving),
      restored: promptsOf(returning),
    }
  }

  #addMessage(event: TypedEvent, message: Message): void {
    const { seq, time } = event
    const isPoint = isRecallable(event)
    this.#own.addMessage(event, message, this.#turnStart)
    if (isPoint || !isCopy(event)) this.#companions.addMessage(seq, message, isPoint)

    const { progress } = this.#replacements
    const replacement = this.#replacements.add(event, message)
    if (replacement && isTombstone(replacement)) return this.#addTombstone(replacement)
    if (progress !== this.#replacements.progress) return this.#placeTombstone()
    if (this.isOwn(seq)) return
    const source = promptSourceOf(event)
    if (source) this.#attempts.add({ seq, time, source, id: message.id })
    if (isPoint) return this.#grow(seq, source !== undefined)
    this.#noteFollower()
    if (replacement?.kind === 'summary') this.#summary = seq
    if (replacement) this.#foreign.add(replacement)
  }

  #noteFollower(): void {
    if (this.#tombstoneAt(this.#tree.head)) this.#followed.add(this.#tree.head.seq)
  }

  #addTombstone({ seq, kind, target, cited }: Replacement): void {
    this.#grow(seq, false)
    this.#placeTombstone()
    const summary = this.#summary
    if (summary === undefined || cited.includes(summary)) this.#summary = undefined
    else if (kind === 'recall' && target < summary)
      this.#keepers.set(summary, [...(this.#keepers.get(summary) ?? []), seq])
  }

  #grow(seq: number, isPrompt: boolean): void {
    this.#tree.grow(seq, isPrompt)
    if (this.#turnStart !== undefined) this.#turnStarts.set(seq, this.#turnStart)
    this.#turnStart = undefined
  }

  /** Until its last copy is there, a tombstone grows from as far as the copies have come. */
  #placeTombstone(): void {
    const { progress } = this.#replacements
    if (progress?.tombstone.seq !== this.#tree.head.seq) return
    const { missing, reached, tombstone } = progress
    const parent = this.#tree.before(Math.min(missing > 0 ? reached : tombstone.target, tombstone.seq))
    // An undo with nothing after it is passed over, or a long row of them would make as long a path.
    const isBareUndo = this.#tombstoneAt(parent)?.kind === 'undo' && !this.#followed.has(parent.seq)
    this.#tree.moveHead((isBareUndo && parent.parent) || parent)
  }

  #tombstoneAt({ seq }: Point): Replacement | undefined {
    return this.#replacements.get(seq)
  }

  /** A rewrite, an edit or a cut stands in the place of what it replaced. */
  #pointOf(seq: number): Point {
    const replacement = this.#replacements.get(seq)
    const isInPlace = replacement && !isTombstone(replacement) && replacement.kind !== 'summary'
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
      if (source === 'user' && !this.#foreign.cutOf(seq)) yield { seq, id }
  }

  #spansOf(points: readonly Point[]): SeqSpan[] {
    const spans = points.map((point) => {
      const { from, to } = this.#tree.spanOf(point)
      return { from: this.#own.at(from)?.to ?? from, to: this.#own.at(to)?.from ?? to }
    })
    return joinSpans(spans)
  }
}
