import { type Message, type SessionEvent, isInheritedMarker } from '../../log/events.ts'
import { isReply } from '../../log/messages.ts'
import { type TypedEvent, messageIn, typed } from '../../log/typed.ts'
import { type Attempt, Attempts } from './attempts.ts'
import { Companions } from './companions.ts'
import { type Drop, type DropChange, Drops } from './drops.ts'
import { ForeignChanges } from './foreign-changes.ts'
import { OwnTurns } from './own-turns.ts'
import { type Prompt, asTask, promptSourceOf } from './prompts.ts'
import {
  type CopyProgress,
  type Extent,
  type Replacement,
  Replacements,
  isTombstone,
} from './replacements.ts'
import { type SeqSpan, joinSpans } from './spans.ts'
import { type DropRecord, readRecord } from '../format/drop-record.ts'
import { hasTranscript, isCopy, targetOfFilesLine } from '../format/tombstone.ts'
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
 */
export class Visibility {
  readonly drops = new Drops()
  readonly #replacements = new Replacements()
  readonly #tree = new Tree()
  readonly #attempts = new Attempts(this.#tree)
  readonly #companions = new Companions()
  readonly #own = new OwnTurns()
  readonly #foreign = new ForeignChanges(this.#replacements)
  /** For each point that is the first of its turn, where that turn starts. */
  readonly #turnStarts = new Map<number, number>()
  #turnStart: number | undefined
  /** The tombstones after which there is something to see before the next point. */
  readonly #followed = new Set<number>()
  /** Whether this session has had a prompt of its own, and not only those that it inherited. */
  #hasPrompt = false
  /** The summary that is on the surface. */
  #summary: number | undefined
  /** For a summary, the tombstones of format 1 that went back to before it was written, but left it on the surface. */
  readonly #keepers = new Map<number, number[]>()
  /** The tombstones in which our release 0.1.0 quoted messages. */
  readonly #carries = new Set<number>()
  /** The drop record whose write is under way, with the number of its replacements and copies that have yet to come. */
  #openRecord: { readonly seq: number; changes: DropChange[]; missing: number } | undefined

  /** Takes the next event, and returns its meaning if it is a replacement. Seqs must ascend. */
  add(stored: SessionEvent): Replacement | undefined {
    return this.addTyped(typed(stored))
  }

  /** The same for an event that the fold has given back, whose shape need not be checked again. */
  addTyped(event: TypedEvent): Replacement | undefined {
    const message = event.surfaceOp && messageIn(event)
    if (message) this.#addMessage((!this.#hasPrompt && asTask(event)) || event, message)
    else this.#addOther(event)
    return this.replacementAt(event.seq)
  }

  #addOther(event: TypedEvent): void {
    const { seq, type } = event
    if (type === 'turn/start' || type === 'turn/end') {
      this.#turnStart = type === 'turn/start' ? seq : undefined
      this.#openRecord = undefined
    }
    if (isInheritedMarker(event)) this.#hasPrompt = false
    this.#replacements.add(event, undefined)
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

  /** The oldest and the newest original message that the node at `seq` stands for. */
  extentOf(seq: number): Extent {
    return this.#replacements.extentOf(seq)
  }

  /** Whether the node at `seq` tells of other messages in their place: a summary, a carry, or a copy of either. */
  isDigest(seq: number): boolean {
    const original = this.originalOf(seq)
    return this.replacementAt(original)?.kind === 'summary' || this.#carries.has(original)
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

  #addMessage(event: TypedEvent, message: Message): void {
    const { seq, time } = event
    const isCopied = isCopy(event)
    const source = promptSourceOf(event)
    const isPoint = source !== undefined || (isReply(event) && !isCopied)
    this.#own.addMessage(event, message, this.#turnStart)
    if (!isCopied) this.#companions.addMessage(seq, message, isPoint)

    const record = event.surfaceOp === 'append' && readRecord(message)
    if (record) return this.#addRecord(event, record)
    const { progress } = this.#replacements
    const replacement = this.#replacements.add(event, message, this.#openRecord !== undefined)
    if (this.#openRecord && (replacement || isCopied)) this.#countTowardsRecord(1)
    if (replacement?.cited.some((cited) => cited === this.#summary)) this.#summary = undefined
    if (replacement && hasTranscript(message)) this.#carries.add(seq)
    if (replacement && replacement === this.#replacements.progress?.tombstone)
      return this.#addTombstone(replacement)
    if (progress !== this.#replacements.progress) return this.#placeTombstone()
    if (this.isOwn(seq)) return
    this.#hasPrompt ||= source !== undefined
    if (source) this.#attempts.add({ seq, time, source, id: message.id }, this.#tree.head)
    if (isPoint) {
      this.#grow(seq, source !== undefined)
      return this.drops.notePoint(this.#tree.head)
    }
    this.#noteFollower()
    if (replacement?.kind === 'summary') this.#summary = seq
    if (replacement) this.#foreign.add(replacement)
  }

  #addRecord(event: TypedEvent, record: DropRecord): void {
    const changes = record.changes.flatMap(({ messageId, ...change }) => {
      const seq = this.seqOfMessage(messageId)
      return seq === undefined ? [] : { seq, ...change }
    })
    this.#replacements.addRecord(event)
    this.drops.name(changes)
    this.#openRecord = { seq: event.seq, changes, missing: record.count }
    this.#countTowardsRecord(0)
  }

  /**
   * If the write is torn, nothing may be shown as dropped that the model has. So a part is put back with the first
   * change to the surface, but dropped only with the last.
   */
  #countTowardsRecord(written: number): void {
    const record = this.#openRecord
    if (!record) return
    record.missing -= written
    const isDue = ({ dropped }: DropChange): boolean => record.missing === 0 || (written > 0 && !dropped)
    this.drops.apply(record.changes.filter(isDue), record.seq)
    record.changes = record.changes.filter((change) => !isDue(change))
    if (record.missing === 0) this.#openRecord = undefined
  }

  #noteFollower(): void {
    if (this.#tombstoneAt(this.#tree.head)) this.#followed.add(this.#tree.head.seq)
  }

  #addTombstone({ seq, kind, target }: Replacement): void {
    this.#grow(seq, false)
    this.#placeTombstone()
    const summary = this.#summary
    if (summary !== undefined && kind === 'recall' && target < summary)
      this.#keepers.set(summary, [...(this.#keepers.get(summary) ?? []), seq])
  }

  #grow(seq: number, isPrompt: boolean): void {
    this.#tree.grow(seq, isPrompt)
    if (this.#turnStart !== undefined) this.#turnStarts.set(seq, this.#turnStart)
    this.#turnStart = undefined
  }

  /**
   * A tombstone grows from just before its target. While some of its copies are missing, as after a torn write, the
   * model has only the conversation up to the last copy, and so the tombstone grows from there.
   */
  #placeTombstone(): void {
    const { progress } = this.#replacements
    if (progress?.tombstone.seq !== this.#tree.head.seq) return
    const { missing, reached, tombstone } = progress
    const parent = this.#tree.before(Math.min(missing > 0 ? reached : tombstone.target, tombstone.seq))
    // If the parent is an undo that nothing followed, grow from its parent instead. Otherwise someone who goes back and
    // forth a thousand times would have a thousand points on the path, and each reading of it would cost that much.
    const isBareUndo = this.#tombstoneAt(parent)?.kind === 'undo' && !this.#followed.has(parent.seq)
    this.#tree.moveHead((isBareUndo && parent.parent) || parent)
  }

  #tombstoneAt({ seq }: Point): Replacement | undefined {
    const replacement = this.replacementAt(seq)
    return replacement && isTombstone(replacement) ? replacement : undefined
  }

  #isOnPath(seq: number, hasPoint = (point: Point) => this.#tree.isOnPath(point)): boolean {
    const isOn = (at: number): boolean => hasPoint(this.#pointOf(at))
    return isOn(seq) || (this.#keepers.get(seq)?.some(isOn) ?? false)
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
