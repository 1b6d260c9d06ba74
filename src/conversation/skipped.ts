/** Which hidden events a page can do without. It needs a few, in order to make sense of the visible ones. */
import { members } from '../log/json.ts'
import type { TypedEvent } from '../log/typed.ts'
import type { History } from '../recall/tree/history.ts'
import { type SeqSpan, spansOfSeqs, subtractSpans } from '../recall/tree/spans.ts'

/** `marked` are the seqs in whose place the page draws a row of ours. */
export function skippedOf(
  history: History,
  shown: readonly TypedEvent[],
  hidden: readonly SeqSpan[],
  marked: readonly number[],
): SeqSpan[] {
  if (hidden.length === 0) return []
  const needed = [
    ...framesOf(history, shown),
    ...inboxChangesOf(history),
    ...hidden.flatMap((span) => lastingIn(history, span)),
  ]
  return subtractSpans(hidden, spansOfSeqs([...marked, ...needed.map(({ seq }) => seq)]))
}

/** The start and the end of each turn of which something is shown, and the end of each such step. */
function framesOf({ frames }: History, shown: readonly TypedEvent[]): TypedEvent[] {
  const placeOf = ({ data }: TypedEvent): string => JSON.stringify([members(data).turn, members(data).step])
  const shownSteps = new Set(shown.map(placeOf))
  return frames
    .around(shown)
    .filter(
      (event) => event.type !== 'step/start' && (event.type !== 'step/end' || shownSteps.has(placeOf(event))),
    )
}

/**
 * A change to a queue names positions that are right only after every earlier change. So changes are left out only in
 * whole runs, from an empty queue to an empty queue, of which nothing is shown.
 */
function inboxChangesOf({ inboxChanges, visibility }: History): TypedEvent[] {
  const needed: TypedEvent[][] = []
  const openRuns = new Map<string, { changes: TypedEvent[]; queueLength: number }>()
  for (const event of inboxChanges) {
    const { target, inserted, removedCount = 0 } = event.data
    const run = openRuns.get(target) ?? { changes: [], queueLength: 0 }
    openRuns.set(target, run)
    run.changes.push(event)
    run.queueLength += inserted.length - removedCount
    if (run.queueLength > 0) continue
    openRuns.delete(target)
    if (run.changes.some(({ seq }) => visibility.isVisible(seq))) needed.push(run.changes)
  }
  return [...needed, ...[...openRuns.values()].map(({ changes }) => changes)].flat()
}

/** What in a hidden span still matters after it. */
function lastingIn(history: History, span: SeqSpan): TypedEvent[] {
  const events = history.eventsIn([span])
  // These are logged only when they change, so the last of each describes later requests too.
  const settings = ['system/message', 'request/header'].flatMap(
    (type) => events.findLast((event) => event.type === type) ?? [],
  )
  // The page finds by this call that a plan which is open in its sidebar is hidden.
  return [...settings, ...events.filter(({ data }) => members(data).name === 'exit_plan_mode')]
}
