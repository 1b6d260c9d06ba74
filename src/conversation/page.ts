/** A log in pages, cut as DSH cuts them, except that only what people see counts towards a page. */
import type { SessionEvent } from '../log/events.ts'
import { storedOf } from '../log/shape.ts'
import type { History } from '../recall/tree/history.ts'
import { type SeqSpan, subtractSpans, within } from '../recall/tree/spans.ts'
import { viewOf } from './view.ts'

/** The events from `from` on that the page needs. Each seq that is missing among them is one of the view's `skipped`. */
export interface Page {
  readonly from: number
  readonly events: readonly SessionEvent[]
}

export interface PageRequest {
  /** The page ends just before this seq. */
  readonly before: number
  /** It goes back to the start of a turn that gives it at least this many messages. */
  readonly messages: number
}

const MIN_TURNS = 2
/** A page ends within a turn once it has this many times the messages that were asked for. */
const MAX_EXCESS = 10

/** Null if nothing before `before` can be skipped, so that DSH's own page is as good. */
export function pageOf(history: History, { before, messages }: PageRequest): Page | null {
  const { skipped } = viewOf(history)
  if (before > history.eventCount || !skipped.some(({ from }) => from < before)) return null
  const needed = within(history.events, subtractSpans([{ from: 0, to: before }], skipped))
  let messageCount = 0
  let turnCount = 0
  const start = needed.findLastIndex(({ type, seq, surfaceOp }) => {
    if (!history.visibility.isVisible(seq)) return false
    if (type === 'turn/start') return ++turnCount >= MIN_TURNS && messageCount >= messages
    const isMessage = surfaceOp === 'append' && (type === 'user/message' || type === 'assistant/message')
    return isMessage && ++messageCount >= messages * MAX_EXCESS
  })
  return { from: needed[start]?.seq ?? 0, events: needed.slice(Math.max(start, 0)).map(storedOf) }
}

/** As DSH stores them, whether they are hidden or not. */
export function storedEventsIn(history: History, spans: readonly SeqSpan[]): SessionEvent[] {
  return within(history.events, spans).map(storedOf)
}
