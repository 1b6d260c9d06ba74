import type { Message } from '../../log/events.ts'
import type { TypedEvent } from '../../log/typed.ts'
import { type SeqSpan, countBelow, subtractSpans } from './spans.ts'
import { readRecord } from '../format/drop-record.ts'
import { copyCountOf, isOurTombstone, isWake } from '../format/tombstone.ts'

/** Finds our own events in a log: tombstones, drop records, the messages that wake an agent, and the turns that hold them. */
export class OwnTurns {
  /** Ascending. `to` is infinite while the turn is open. */
  readonly #spans: { readonly seq: number; to: number }[] = []
  #wakeSeq: number | undefined
  /** The open turn holds a tombstone or a drop record. */
  #hasTombstone = false

  /** Takes an event that is no message. */
  add(event: TypedEvent): void {
    const { seq } = event
    switch (event.type) {
      case 'agent/inbox/spliced':
        if (!event.data.inserted.some(isWake)) return
        this.#wakeSeq = seq
        return this.#claim(seq, seq + 1)
      case 'turn/start':
        this.#close(seq)
        if (this.#wakeSeq === seq - 1) this.#claim(seq, Infinity)
        return
      case 'turn/end':
        return this.#close(seq + 1)
      default:
    }
  }

  /** `turnStart` is the seq at which the open turn began, if it has had no prompt or reply yet. */
  addMessage(event: TypedEvent, message: Message, turnStart: number | undefined): void {
    const { seq } = event
    const isTombstone = isOurTombstone(event)
    if (isTombstone ? copyCountOf(message) !== undefined : readRecord(message)) {
      this.#claim(turnStart ?? seq, Infinity)
      this.#hasTombstone = true
      return
    }
    // Our messages have ids of ours. Only a result may not: a dropped output keeps its id, and after a torn write DSH
    // closes the copied calls with results of its own.
    if (this.#hasTombstone && (message.id.startsWith('recall-') || event.type === 'tool/result')) return
    // Any other message means that the agent went on to take a real turn, so the turn is not ours from here on.
    if (this.#open && !this.#hasTombstone) this.#spans.pop()
    this.#close(seq)
    if (isTombstone || isWake(message)) this.#claim(seq, seq + 1)
  }

  /** The stretch of our events in which `seq` lies. */
  at(seq: number): SeqSpan | undefined {
    const span = this.#spans[countBelow(this.#spans, seq + 1) - 1]
    return span && seq < span.to ? { from: span.seq, to: span.to } : undefined
  }

  /** The parts of the span that hold none of our events. */
  outside(span: SeqSpan): SeqSpan[] {
    const first = Math.max(countBelow(this.#spans, span.from) - 1, 0)
    const near = this.#spans.slice(first, countBelow(this.#spans, span.to))
    return subtractSpans(
      [span],
      near.map(({ seq, to }) => ({ from: seq, to })),
    )
  }

  get #open(): { to: number } | undefined {
    const span = this.#spans.at(-1)
    return span?.to === Infinity ? span : undefined
  }

  #claim(from: number, to: number): void {
    if (this.#open) return
    this.#spans.length = countBelow(this.#spans, from)
    this.#spans.push({ seq: from, to })
  }

  #close(to: number): void {
    if (this.#open) this.#open.to = to
    this.#hasTombstone = false
  }
}
