import type { Message, SessionEvent } from '../log/events.ts'
import { type NodeRange, replacedRange } from '../log/formats.ts'
import { messageOf, producerOf } from '../log/messages.ts'
import { recogniseForeign } from './other-plugins.ts'
import { PLUGIN_NAME, actionOf } from './tombstone.ts'

/**
 * - `recall`, `undo`: a tombstone. Another plugin's cut to the end of the history counts as a recall.
 * - `cut`, `edit`: another plugin took out or changed messages, and left what follows.
 * - `summary`: a compaction, or a replacement of several nodes that we cannot tell.
 * - `rewrite`: a new version of one node, such as a pruned tool result or an updated system prompt.
 */
export type ReplacementKind = 'recall' | 'undo' | 'cut' | 'edit' | 'summary' | 'rewrite'

export interface Replacement {
  readonly seq: number
  readonly time: number
  readonly kind: ReplacementKind
  /** The plugin that wrote it, or the kind of its source. */
  readonly writer: string
  /** The oldest and the newest appended message, or tombstone, that it stands for. */
  readonly first: number
  readonly last: number
  /** For a tombstone: the model's history is what it was just before this event. Otherwise `first`. */
  readonly target: number
}

export function isTombstone({ kind }: Replacement): boolean {
  return kind === 'recall' || kind === 'undo'
}

/** Tells what each replacement means. It needs no fold, so it works on any tail of a log. */
export class Replacements {
  readonly #bySeq = new Map<number, Replacement>()
  readonly #replacedBy = new Map<number, number>()
  readonly #taken = new Map<number, readonly number[]>()
  /** The surface's last node, once an event has shown it. */
  #tail: number | undefined

  /** Takes the next event, and returns its meaning if it is a replacement. */
  add(event: SessionEvent): Replacement | undefined {
    if (event.surfaceOp === 'append') this.#tail = event.seq
    const range = replacedRange(event)
    const message = range && messageOf(event)
    if (!range || !message) return undefined

    const replacement = this.#classify(event, range, message)
    const { seq } = replacement
    const taken =
      event.sourceEventSeqs?.filter((source) => this.#bySeq.has(source) && !this.#replacedBy.has(source)) ??
      []
    for (const source of taken) this.#replacedBy.set(source, seq)
    this.#taken.set(seq, taken)
    this.#bySeq.set(seq, replacement)
    if (range.end === this.#tail || isTombstone(replacement)) this.#tail = seq
    return replacement
  }

  get(seq: number): Replacement | undefined {
    return this.#bySeq.get(seq)
  }

  values(): Iterable<Replacement> {
    return this.#bySeq.values()
  }

  /** The replacements that went directly into the one at `seq`. */
  takenBy(seq: number): readonly number[] {
    return this.#taken.get(seq) ?? []
  }

  /** Whether the replacement at `seq` went into the one at `by`, directly or inside others. */
  wasTakenBy(seq: number, by: number): boolean {
    let holder: number | undefined = seq
    while (holder !== undefined && holder < by) holder = this.#replacedBy.get(holder)
    return holder === by
  }

  #classify(event: SessionEvent, range: NodeRange, message: Message): Replacement {
    const { seq, time } = event
    // A damaged log may name a later event, and a walk that jumped forward would never end.
    const first = Math.min(this.get(range.start)?.first ?? range.start, seq)
    const last = this.get(range.end)?.last ?? range.end
    const facts = { seq, time, first, last, target: first }

    const action = actionOf(message)
    if (action) {
      const target = event.sourceEventSeqs?.[0] ?? first
      return { ...facts, kind: action, writer: PLUGIN_NAME, last: seq, target: target < seq ? target : first }
    }
    const foreign = recogniseForeign(event, message)
    if (foreign) {
      const { writer, kind, mayKeepTail } = foreign
      const reachesTail = this.#tail === undefined ? !mayKeepTail : range.end === this.#tail
      return kind === 'cut' && reachesTail
        ? { ...facts, kind: 'recall', writer, last: seq }
        : { ...facts, kind, writer }
    }
    const writer = producerOf(message)
    const isRewrite = range.start === range.end && writer !== 'compact-checkpoint'
    return { ...facts, kind: isRewrite ? 'rewrite' : 'summary', writer }
  }
}
