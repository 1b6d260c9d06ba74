/** A *gap* is one entry of a window that stands for a span of hidden events, which the page has not fetched. */
import type { SessionEvent } from '../../../log/events.ts'
import { members } from '../../../log/json.ts'
import type { Page } from '../../../conversation/page.ts'
import type { View } from '../../../conversation/view.ts'
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import { type SeqSpan, spansOfSeqs, subtractSpans, within } from '../../../recall/tree/spans.ts'
import { ROUTES } from '../../protocol.ts'
import { post } from '../state/api.ts'
import type { FeedEntry } from './assembly.ts'

const GAP = `${PLUGIN_NAME}/gap`

const bySeq = (a: SessionEvent, b: SessionEvent): number => a.seq - b.seq

/** Undefined for any event but a gap. */
export function spanOfGap({ type, seq, data }: SessionEvent): SeqSpan | undefined {
  return type === GAP ? { from: seq, to: Number(members(data).to) } : undefined
}

/** The last seq that an entry of a window stands for. */
export function lastSeqOf(event: SessionEvent): number {
  const gap = spanOfGap(event)
  return gap ? gap.to - 1 : event.seq
}

/** The page's events, with a gap for each span that it leaves out. DSH takes no page that misses a seq. */
export function withGaps({ from, events }: Page, before: number): SessionEvent[] {
  const gaps = subtractSpans([{ from, to: before }], spansOfSeqs(events.map(({ seq }) => seq))).map(
    (span): SessionEvent => ({ type: GAP, seq: span.from, time: 0, data: { to: span.to }, ignorable: true }),
  )
  return [...events, ...gaps].sort(bySeq)
}

/** Fetches what is in one session's gaps once it is needed after all, as after a switch to another attempt. */
export class GapFiller {
  readonly #sessionId: string
  readonly #giveUp: (error: Error) => void
  #isFetching = false
  /** Ascending. */
  #fetched: SessionEvent[] = []

  /** `giveUp` has to bring a window with no gaps. */
  constructor(sessionId: string, giveUp: (error: Error) => void) {
    this.#sessionId = sessionId
    this.#giveUp = giveUp
  }

  /** What has to be fetched before these entries can be shown under this view. */
  missing(entries: readonly FeedEntry[], { skipped }: View): SeqSpan[] {
    const gaps = entries.flatMap(({ event }) => spanOfGap(event) ?? [])
    return subtractSpans(subtractSpans(gaps, skipped), spansOfSeqs(this.#fetched.map(({ seq }) => seq)))
  }

  /** Says whether it has got them. While another call is under way it does nothing, since that one's caller asks again. */
  async fetch(spans: readonly SeqSpan[]): Promise<boolean> {
    if (this.#isFetching) return false
    this.#isFetching = true
    const answer = await post<SessionEvent[]>(ROUTES.events, { sessionId: this.#sessionId, spans })
    this.#isFetching = false
    const isWhole =
      answer.ok && answer.value.length === spans.reduce((sum, { from, to }) => sum + to - from, 0)
    if (isWhole) this.#fetched = [...this.#fetched, ...answer.value].sort(bySeq)
    else this.#giveUp(new Error('The host did not give the events that were left out'))
    return isWhole
  }

  /** The entries, with what has been fetched of each gap in its place. */
  filled(entries: readonly FeedEntry[]): FeedEntry[] {
    return entries.flatMap((entry): FeedEntry[] => {
      const gap = spanOfGap(entry.event)
      return gap ? within(this.#fetched, [gap]).map((event) => ({ type: 'event', event })) : [entry]
    })
  }
}
