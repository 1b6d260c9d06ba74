import type { Message, SessionEvent } from '../../log/events.ts'
import { type NodeRange, replacedRange } from '../../log/formats.ts'
import { messageOf, producerOf } from '../../log/messages.ts'
import { recogniseForeign } from '../format/other-plugins.ts'
import { PLUGIN_NAME, copyCountOf, isCopyId, isOurs, originalId } from '../format/tombstone.ts'

/**
 * - `recall`, `undo`: a tombstone. A known plugin's cut to the end of the history counts as a recall.
 * - `cut`, `edit`: another plugin took out or changed messages. No tombstone takes that back.
 * - `summary`: a compaction.
 * - `rewrite`: DSH's new version of one node: a pruned tool result or an updated system prompt.
 */
export type ReplacementKind = 'recall' | 'undo' | 'cut' | 'edit' | 'summary' | 'rewrite'

/** The oldest and the newest original message that a node stands for. If there is none, `last` is below `first`. */
interface Extent {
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

export function isTombstone({ kind }: Replacement): boolean {
  return kind === 'recall' || kind === 'undo'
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
  /** The surface's last node. */
  #tail: number | undefined

  /** Takes the next event, and returns its meaning if it is a replacement. */
  add(event: SessionEvent, message = event.surfaceOp && messageOf(event)): Replacement | undefined {
    if (!message) return undefined
    const { seq } = event
    const range = replacedRange(event)
    if (!range) {
      this.#tail = seq
      if (isCopyId(message.id)) this.#addCopy(seq, message)
      else this.#name(seq, message)
      return undefined
    }
    const replacement = this.#classify(event, range, message)
    this.#bySeq.set(seq, replacement)
    if (replacement.kind !== 'rewrite') this.#name(seq, message)
    if (range.end === this.#tail || isTombstone(replacement)) this.#tail = seq
    if (isTombstone(replacement))
      this.progress = {
        tombstone: replacement,
        missing: copyCountOf(message) ?? 0,
        reached: replacement.first,
      }
    return replacement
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
    const { first, last } = original === undefined ? gapAt(progress.reached) : this.#extentOf(original)
    this.#copies.set(seq, { first, last, original: original ?? seq })
    this.progress = { ...progress, missing: progress.missing - 1, reached: last + 1 }
  }

  #extentOf(seq: number): Extent {
    return this.#bySeq.get(seq) ?? this.#copies.get(seq) ?? { first: seq, last: seq }
  }

  #classify(event: SessionEvent, range: NodeRange, message: Message): Replacement {
    const { seq, time, sourceEventSeqs = [] } = event
    // A damaged log may name a later event, and nothing can go back to the future.
    const first = Math.min(this.#extentOf(range.start).first, seq)
    const cited = sourceEventSeqs.filter((source) => source < seq).map((source) => this.originalOf(source))
    const facts = { seq, time, first, last: this.#extentOf(range.end).last, target: first, cited }

    if (isOurs(message)) {
      const [target = first] = cited
      const undone = this.get(target)
      const kind = undone && isTombstone(undone) ? 'undo' : 'recall'
      const extent = copyCountOf(message) === undefined ? { last: seq } : gapAt(first)
      return { ...facts, ...extent, kind, writer: PLUGIN_NAME, target }
    }
    const foreign = recogniseForeign(event, message)
    if (!foreign) return { ...facts, kind: kindOf(event, range, message), writer: producerOf(message) }
    const { writer, kind } = foreign
    return kind === 'cut' && range.end === this.#tail
      ? { ...facts, kind: 'recall', writer, last: seq }
      : { ...facts, kind, writer }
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
