import type { Message, SessionEvent } from '../../log/events.ts'
import { type NodeRange, replacedRange } from '../../log/formats.ts'
import { messageOf, producerOf } from '../../log/messages.ts'
import { recogniseForeign } from '../format/other-plugins.ts'
import { DROP_FORMAT } from '../format/drop-record.ts'
import { PLUGIN_NAME, copyCountOf, isCopyId, isOurs, namedFormatOf, originalId } from '../format/tombstone.ts'

/**
 * - `recall`, `undo`: a tombstone. A known plugin's cut to the end of the history counts as a recall.
 * - `cut`, `edit`: another plugin took out or changed messages. No tombstone takes that back.
 * - `summary`: a compaction.
 * - `rewrite`: DSH's new version of one node: a pruned tool result or an updated system prompt.
 * - `drop`: the record of what a write drops and puts back. It replaces nothing itself.
 * - `restatement`: a replacement by which such a write makes the surface fit.
 */
export type ReplacementKind =
  'recall' | 'undo' | 'cut' | 'edit' | 'summary' | 'rewrite' | 'drop' | 'restatement'

/** The oldest and the newest original message that a node stands for. If there is none, `last` is below `first`. */
export interface Extent {
  readonly first: number
  readonly last: number
}

export interface Replacement extends Extent {
  readonly seq: number
  readonly time: number
  readonly kind: ReplacementKind
  /** The plugin that wrote it, or the kind of its source. */
  readonly writer: string
  /** For a tombstone: the model's history is what it was just before this event. Otherwise `first`. */
  readonly target: number
  /** The events that it cites, with originals in the place of copies. */
  readonly cited: readonly number[]
}

/** How far the copies after a tombstone have come. */
export interface CopyProgress {
  readonly tombstone: Replacement
  readonly missing: number
  /** The model has the conversation up to just before this seq. */
  readonly reached: number
}

const UNSAID_TYPES = new Set([
  'system/message',
  'developer/message',
  'compaction/start',
  'compaction/summary',
])

export function isTombstone({ kind }: Replacement): boolean {
  return kind === 'recall' || kind === 'undo'
}

export function isOfDrop({ kind }: Replacement): boolean {
  return kind === 'drop' || kind === 'restatement'
}

/** Tells what each replacement means, and what each copy stands for. */
export class Replacements {
  /** Of the newest tombstone. Copies are still missing at the end of a log only if its write was torn. */
  progress: CopyProgress | undefined
  readonly #bySeq = new Map<number, Replacement>()
  readonly #seqsById = new Map<string, number>()
  /** Messages enter the index only when an id is looked up, which most readers never do. */
  readonly #unindexed = { ids: [] as string[], seqs: [] as number[] }
  readonly #copies = new Map<number, Extent & { readonly original: number }>()
  /** Events that a summary may cite, and that are no part of what was said. */
  readonly #unsaid = new Set<number>()
  /** The surface's last node. */
  #tail: number | undefined

  /** Takes the next event, and returns its meaning if it is a replacement. `followsRecord` says that a drop is being written. */
  add(
    event: SessionEvent,
    message = event.surfaceOp && messageOf(event),
    followsRecord = false,
  ): Replacement | undefined {
    const { seq, type } = event
    if (UNSAID_TYPES.has(type)) this.#unsaid.add(seq)
    if (!message) return undefined
    const range = replacedRange(event)
    if (!range) {
      this.#tail = seq
      if (isCopyId(message.id)) this.#addCopy(seq, message)
      else this.#name(seq, message)
      return undefined
    }
    const replacement = this.#classify(event, range, message, followsRecord)
    const copiesFollow = isTombstone(replacement) || (followsRecord && copyCountOf(message) !== undefined)
    this.#bySeq.set(seq, replacement)
    if (replacement.kind !== 'rewrite' && !followsRecord) this.#name(seq, message)
    if (followsRecord && replacement.last >= replacement.first)
      this.#copies.set(seq, { ...replacement, original: this.seqOfMessage(message.id) ?? replacement.first })
    if (range.end === this.#tail || copiesFollow) this.#tail = seq
    if (copiesFollow)
      this.progress = {
        tombstone: replacement,
        missing: copyCountOf(message) ?? 0,
        reached: replacement.first,
      }
    return replacement
  }

  /** Takes a drop record, in the place of `add`. */
  addRecord({ seq, time }: SessionEvent): void {
    this.#tail = seq
    this.#bySeq.set(seq, {
      ...gapAt(seq),
      seq,
      time,
      kind: 'drop',
      writer: PLUGIN_NAME,
      target: seq,
      cited: [],
    })
  }

  get(seq: number): Replacement | undefined {
    return this.#bySeq.get(seq)
  }

  values(): Iterable<Replacement> {
    return this.#bySeq.values()
  }

  /** The seq of the message with this id. A copy's id means its original. */
  seqOfMessage(id: string): number | undefined {
    const ids = this.#unindexed.ids.splice(0)
    this.#unindexed.seqs.splice(0).forEach((seq, index) => this.#seqsById.set(ids[index] as string, seq))
    return this.#seqsById.get(originalId(id))
  }

  /** The seq of the original if the event is a copy, or else `seq` itself. */
  originalOf(seq: number): number {
    return this.#copies.get(seq)?.original ?? seq
  }

  /** The seq of the appended message that the event is, or is a copy or an edit of. */
  appendedOf(seq: number): number {
    const original = this.originalOf(seq)
    const replacement = this.get(original)
    return replacement?.kind === 'edit' ? replacement.first : original
  }

  #name(seq: number, { id }: Message): void {
    this.#unindexed.ids.push(id)
    this.#unindexed.seqs.push(seq)
  }

  #addCopy(seq: number, { id }: Message): void {
    const { progress } = this
    if (!progress?.missing) return
    const original = this.seqOfMessage(id)
    const { first, last } = original === undefined ? gapAt(progress.reached) : this.extentOf(original)
    this.#copies.set(seq, { first, last, original: original ?? seq })
    this.progress = { ...progress, missing: progress.missing - 1, reached: last + 1 }
  }

  /** The originals that the node at `seq` stands for. */
  extentOf(seq: number): Extent {
    return this.#bySeq.get(seq) ?? this.#copies.get(seq) ?? { first: seq, last: seq }
  }

  #classify(event: SessionEvent, range: NodeRange, message: Message, followsRecord: boolean): Replacement {
    const { seq, time, sourceEventSeqs = [] } = event
    // A damaged log may name a later event, and nothing can go back to the future.
    const first = Math.min(this.extentOf(range.start).first, seq)
    const cited = sourceEventSeqs.filter((source) => source < seq).map((source) => this.originalOf(source))
    const facts = { seq, time, first, last: this.extentOf(range.end).last, target: first, cited }

    const format = namedFormatOf(message)
    // All that we know of a later format is that its writer wanted these nodes gone. A gap whose record is lost is alike.
    if (format !== undefined && !(format === DROP_FORMAT && followsRecord))
      return { ...facts, kind: 'cut', writer: PLUGIN_NAME }
    if (followsRecord && copyCountOf(message) === undefined)
      return { ...facts, ...(format && gapAt(first)), kind: 'restatement', writer: PLUGIN_NAME }
    if (isOurs(message)) {
      const [target = first] = cited
      const undone = this.get(target)
      const isUndo = undone && (isTombstone(undone) || isOfDrop(undone))
      const kind = followsRecord ? 'restatement' : isUndo ? 'undo' : 'recall'
      const extent = copyCountOf(message) === undefined ? { last: seq } : gapAt(first)
      return { ...facts, ...extent, kind, writer: PLUGIN_NAME, target }
    }
    const foreign = recogniseForeign(event, message)
    if (!foreign) {
      const kind = kindOf(event, range, message)
      const last = kind === 'summary' ? this.#lastSaidIn(sourceEventSeqs, seq) : undefined
      return { ...facts, last: last ?? facts.last, kind, writer: producerOf(message) }
    }
    const { writer, kind } = foreign
    return kind === 'cut' && range.end === this.#tail
      ? { ...facts, kind: 'recall', writer, last: seq }
      : { ...facts, kind, writer }
  }

  /** The last node that a summary covers may be a mark of ours, which says nothing of how far the summary reaches. */
  #lastSaidIn(cited: readonly number[], summarySeq: number): number | undefined {
    let newest: number | undefined
    for (const seq of cited) {
      const { first, last } = this.extentOf(seq)
      if (seq < summarySeq && last >= first && !this.#unsaid.has(seq)) newest = Math.max(newest ?? last, last)
    }
    return newest
  }
}

function gapAt(seq: number): Extent {
  return { first: seq, last: seq - 1 }
}

/** Whatever is not one of DSH's own three replacements is some plugin's. */
function kindOf({ type }: SessionEvent, { start, end }: NodeRange, message: Message): ReplacementKind {
  const { kind, compactionId } = message.source
  if (producerOf(message) === 'compact-checkpoint' || compactionId !== undefined) return 'summary'
  if (start !== end) return 'cut'
  if (type === 'tool/result' || type === 'system/message') return 'rewrite'
  return kind === 'user' || kind === 'model' ? 'edit' : 'cut'
}
