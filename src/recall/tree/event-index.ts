import { type Message, isInheritedMarker } from '../../log/events.ts'
import { isReply } from '../../log/messages.ts'
import { type TypedEvent, messageIn } from '../../log/typed.ts'
import { type DropRecord, readRecord } from '../format/drop-record.ts'
import { hasTranscript, isCopy } from '../format/tombstone.ts'
import { Attempts } from './attempts.ts'
import { Companions } from './companions.ts'
import { type DropChange, Drops } from './drops.ts'
import { ForeignChanges } from './foreign-changes.ts'
import { OwnTurns } from './own-turns.ts'
import { asTask, promptSourceOf } from './prompts.ts'
import { type Replacement, Replacements, isTombstone } from './replacements.ts'
import { type Point, Tree } from './tree.ts'

/**
 * Takes a log's events one by one, grows the tree of attempts from them, and files each in the indexes beside the tree.
 * It belongs to a `Visibility`, which reads the public fields and never changes them.
 */
export class EventIndex {
  readonly drops = new Drops()
  readonly replacements = new Replacements()
  readonly tree = new Tree()
  readonly attempts = new Attempts(this.tree)
  readonly companions = new Companions()
  readonly own = new OwnTurns()
  readonly foreign = new ForeignChanges(this.replacements)
  /** For each point that is the first of its turn, where that turn starts. */
  readonly turnStarts = new Map<number, number>()
  #turnStart: number | undefined
  /** The tombstones after which there is something to see before the next point. */
  readonly #followed = new Set<number>()
  /** Whether this session has had a prompt of its own, and not only those that it inherited. */
  #hasPrompt = false
  /** The summary that is on the surface, itself or as a copy. */
  #summary: number | undefined
  /** For a summary, the tombstones of format 1 that went back to before it was written, but left it on the surface. */
  readonly keepers = new Map<number, number[]>()
  /** The tombstones in which our release 0.1.0 quoted messages. */
  readonly carries = new Set<number>()
  /** The drop record whose write is under way, with the number of its replacements and copies that have yet to come. */
  #openRecord: { readonly seq: number; changes: DropChange[]; missing: number } | undefined

  /** Takes the next event. Seqs must ascend. */
  add(event: TypedEvent): void {
    const message = event.surfaceOp && messageIn(event)
    if (message) this.#addMessage((!this.#hasPrompt && asTask(event)) || event, message)
    else this.#addOther(event)
  }

  isOwn(seq: number): boolean {
    return this.own.at(seq) !== undefined
  }

  seqOfMessage(id: string): number | undefined {
    const seq = this.replacements.seqOfMessage(id)
    return seq === undefined ? undefined : this.replacements.appendedOf(seq)
  }

  tombstoneAt({ seq }: Point): Replacement | undefined {
    const replacement = this.replacements.get(seq)
    return replacement && isTombstone(replacement) ? replacement : undefined
  }

  #addOther(event: TypedEvent): void {
    const { seq, type } = event
    if (type === 'turn/start' || type === 'turn/end') {
      this.#turnStart = type === 'turn/start' ? seq : undefined
      this.#openRecord = undefined
    }
    if (isInheritedMarker(event)) this.#hasPrompt = false
    this.replacements.add(event, undefined)
    this.own.add(event)
    this.companions.add(event)
    if ((event.surfaceOp || type === 'command/run') && !this.isOwn(seq)) this.#noteFollower()
  }

  #addMessage(event: TypedEvent, message: Message): void {
    const { seq, time } = event
    const isCopied = isCopy(event)
    const source = promptSourceOf(event)
    const isPoint = source !== undefined || (isReply(event) && !isCopied)
    this.own.addMessage(event, message, this.#turnStart)
    if (!isCopied) this.companions.addMessage(seq, message, isPoint)

    const record = event.surfaceOp === 'append' && readRecord(message)
    if (record) return this.#addRecord(event, record)
    const { progress } = this.replacements
    const replacement = this.replacements.add(event, message, this.#openRecord !== undefined)
    if (this.#openRecord && (replacement || isCopied)) this.#countTowardsRecord(1)
    if (replacement?.cited.some((cited) => cited === this.#summary)) this.#summary = undefined
    if (isCopied) this.#noteSummary(this.replacements.get(this.replacements.originalOf(seq)))
    if (replacement && hasTranscript(message)) this.carries.add(seq)
    if (replacement && replacement === this.replacements.progress?.tombstone)
      return this.#addTombstone(replacement)
    if (progress !== this.replacements.progress) return this.#placeTombstone()
    if (this.isOwn(seq)) return
    this.#hasPrompt ||= source !== undefined
    if (source) this.attempts.add({ seq, time, source, id: message.id }, this.tree.head)
    if (isPoint) {
      this.#grow(seq, source !== undefined)
      return this.drops.notePoint(this.tree.head)
    }
    this.#noteFollower()
    this.#noteSummary(replacement)
    if (replacement) this.foreign.add(replacement)
  }

  #addRecord(event: TypedEvent, record: DropRecord): void {
    const changes = record.changes.flatMap(({ messageId, ...change }) => {
      const seq = this.seqOfMessage(messageId)
      return seq === undefined ? [] : { seq, ...change }
    })
    this.replacements.addRecord(event)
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

  #noteSummary(replacement: Replacement | undefined): void {
    if (replacement?.kind === 'summary') this.#summary = replacement.seq
  }

  #noteFollower(): void {
    if (this.tombstoneAt(this.tree.head)) this.#followed.add(this.tree.head.seq)
  }

  #addTombstone({ seq, kind, target }: Replacement): void {
    this.#grow(seq, false)
    this.#placeTombstone()
    const summary = this.#summary
    if (summary !== undefined && kind === 'recall' && target < summary)
      this.keepers.set(summary, [...(this.keepers.get(summary) ?? []), seq])
  }

  #grow(seq: number, isPrompt: boolean): void {
    this.tree.grow(seq, isPrompt)
    if (this.#turnStart !== undefined) this.turnStarts.set(seq, this.#turnStart)
    this.#turnStart = undefined
  }

  /**
   * A tombstone grows from just before its target. While some of its copies are missing, as after a torn write, the
   * model has only the conversation up to the last copy, and so the tombstone grows from there.
   */
  #placeTombstone(): void {
    const { progress } = this.replacements
    if (progress?.tombstone.seq !== this.tree.head.seq) return
    const { missing, reached, tombstone } = progress
    const parent = this.tree.before(Math.min(missing > 0 ? reached : tombstone.target, tombstone.seq))
    // If the parent is an undo that nothing followed, grow from its parent instead. Otherwise someone who goes back and
    // forth a thousand times would have a thousand points on the path, and each reading of it would cost that much.
    const isBareUndo = this.tombstoneAt(parent)?.kind === 'undo' && !this.#followed.has(parent.seq)
    this.tree.moveHead((isBareUndo && parent.parent) || parent)
  }
}
