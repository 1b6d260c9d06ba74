/** What a page needs in order to show a session, as plain JSON. */
import type { TypedEvent } from '../log/typed.ts'
import type { History } from '../recall/tree/history.ts'
import { type SeqSpan, countBelow, joinSpans, subtractSpans } from '../recall/tree/spans.ts'
import { attemptsOf } from './attempts.ts'
import { type DropMark, dropMarksOf } from './drop-marks.ts'
import { type RecallNotice, noticeOf } from './notice.ts'
import { skippedOf } from './skipped.ts'

export interface View {
  /** How many events of the log this covers. */
  readonly eventCount: number
  /** Ascending. They include every tombstone, and our own turns with their copies. */
  readonly hidden: readonly SeqSpan[]
  /** The parts of `hidden` that a page need not fetch. */
  readonly skipped: readonly SeqSpan[]
  /** A notice stands only until the next prompt, so there is one at most. */
  readonly notices: readonly ViewNotice[]
  /** For each visible prompt that has other attempts: the ids of them all, oldest first. */
  readonly attempts: readonly { readonly messageId: string; readonly siblings: readonly string[] }[]
  /** What is dropped in the conversation of now. A dropped turn's events are among the hidden ones too. */
  readonly dropped: readonly DropMark[]
  /** The turns and steps that DSH counts, and that are hidden. */
  readonly uncounted: { readonly turns: number; readonly steps: number }
  /** For each visible turn whose later part is hidden, the seq of its start. */
  readonly shortened: readonly number[]
  /** The to-do list that DSH shows was written by a recalled turn. Our release 0.1.0 did not reset it. */
  readonly todosRecalled: boolean
}

export interface ViewNotice extends RecallNotice {
  /** A new message has been sent but has not reached the conversation yet, as in the middle of an edit. */
  readonly isEnding?: true
}

export function viewOf(history: History): View {
  const { visibility, events, eventCount, settings } = history
  const whole = [{ from: 0, to: eventCount }]
  const shown = history.eventsIn(whole).filter(({ seq }) => visibility.isVisible(seq))
  // `events` leaves out stream chunks, so each span runs up to the next event and takes in the chunks between.
  const spanOf = ({ seq }: TypedEvent): SeqSpan => ({
    from: seq,
    to: events[countBelow(events, seq + 1)]?.seq ?? eventCount,
  })
  const hidden = subtractSpans(whole, joinSpans(shown.map(spanOf)))
  const attempts = [...attemptsOf(visibility).values()]
    .filter(({ current, siblings }) => current && siblings.length > 1)
    .map(({ id, siblings }) => ({ messageId: id, siblings: siblings.map((other) => other.id) }))
  const notice = noticeOf(visibility)
  const dropped = dropMarksOf(history)
  const marked = [...(notice ? [notice] : []), ...dropped].map(({ seq }) => seq)
  return {
    eventCount,
    hidden,
    skipped: skippedOf(history, shown, hidden, marked),
    notices: notice ? [{ ...notice, ...(isSentAfter(history, notice.seq) && { isEnding: true }) }] : [],
    attempts,
    dropped,
    ...hiddenOfTurns(history, shown),
    todosRecalled: settings.showsRecalledTodos,
  }
}

/** Whether a person's message has joined the inbox since `seq`, and has been neither withdrawn nor lost with its turn. */
function isSentAfter({ events, visibility }: History, seq: number): boolean {
  let isSent = false
  for (const event of events.slice(countBelow(events, seq + 1))) {
    if (event.type === 'turn/end' && !visibility.isOwn(event.seq)) isSent = false
    if (event.type !== 'agent/inbox/spliced') continue
    if (event.data.outcome === 'canceled') isSent = false
    if (event.data.inserted.some(({ source }) => source.kind === 'user')) isSent = true
  }
  return isSent
}

function hiddenOfTurns(
  { visibility, frames }: History,
  shown: readonly TypedEvent[],
): Pick<View, 'uncounted' | 'shortened'> {
  const shownTurns = new Set<number>()
  const shortened: number[] = []
  let shownSteps = 0
  let turnStart = 0
  let stepStart = 0
  for (const { type, seq } of frames.around(shown)) {
    if (type === 'turn/start') turnStart = seq
    if (type === 'step/start') stepStart = seq
    if (type === 'step/end' && visibility.isVisible(stepStart)) shownSteps++
    if (type === 'step/end' && visibility.isVisible(turnStart)) shownTurns.add(turnStart)
    if (type === 'turn/end' && visibility.isVisible(turnStart) && !visibility.isVisible(seq))
      shortened.push(turnStart)
  }
  const { turns, steps } = frames.totals
  return { uncounted: { turns: turns - shownTurns.size, steps: steps - shownSteps }, shortened }
}
