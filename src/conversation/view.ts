/** What a page needs in order to show a session, as plain JSON. */
import type { History } from '../recall/tree/history.ts'
import { type SeqSpan, countBelow, joinSpans } from '../recall/tree/spans.ts'
import type { Visibility } from '../recall/tree/visibility.ts'

export interface View {
  /** How many events of the log this covers. */
  readonly eventCount: number
  /** Ascending. They include every tombstone, and our own turns with their copies. */
  readonly hidden: readonly SeqSpan[]
  /** A notice stands only until the next prompt, so there is one at most. */
  readonly notices: readonly ViewNotice[]
  /** For each visible prompt that has other attempts: the ids of them all, oldest first. */
  readonly attempts: readonly { readonly messageId: string; readonly siblings: readonly string[] }[]
  /** The turns and steps that DSH counts, and that are hidden. */
  readonly uncounted: { readonly turns: number; readonly steps: number }
  /** For each visible turn whose later part is hidden, the seq of its start. */
  readonly shortened: readonly number[]
  /** DSH's to-do list is a recalled one. Our release 0.1.0 left that as it was. */
  readonly todosRecalled: boolean
}

export interface ViewNotice {
  /** The tombstone, in whose place the notice stands. */
  readonly seq: number
  /** What an undo takes as its `boundary`. */
  readonly boundary: number
  /** The recalled prompt; null if the recall began at a reply. */
  readonly messageId: string | null
  readonly turns: number
  /** A message has been sent there and is not in the conversation yet, as in the middle of an edit. */
  readonly isEnding?: true
}

export function viewOf(history: History): View {
  const { visibility, events, eventCount, settings } = history
  // Stream chunks are not among the events. They go with the one before them.
  const hidden = events.flatMap(({ seq }, index) =>
    visibility.isVisible(seq) ? [] : { from: seq, to: events[index + 1]?.seq ?? eventCount },
  )
  const attempts = visibility.allAttempts
    .filter(({ current }) => current)
    .map(({ seq, id }) => ({ messageId: id, siblings: visibility.attemptsAt(seq).map((other) => other.id) }))
  return {
    eventCount,
    hidden: joinSpans(hidden),
    notices: noticesOf(visibility).map((it) =>
      isSentAfter(history, it.seq) ? { ...it, isEnding: true } : it,
    ),
    attempts: attempts.filter(({ siblings }) => siblings.length > 1),
    ...hiddenOfTurns(history),
    todosRecalled: settings.showsRecalledTodos,
  }
}

function noticesOf(visibility: Visibility): ViewNotice[] {
  const torn = visibility.unfinished
  if (torn?.kind === 'undo') {
    // The notice offers what has not come back yet.
    const { restored } = visibility.effect(torn.target)
    return [
      { seq: torn.seq, boundary: torn.target, messageId: restored[0]?.id ?? null, turns: restored.length },
    ]
  }
  const [recall] = visibility.recalls(visibility.promptOver(Infinity)?.seq)
  if (!recall) return []
  const { seq, target } = recall
  const { removed } = visibility.effect(target, seq)
  return [
    {
      seq,
      boundary: seq,
      messageId: removed[0]?.seq === target ? removed[0].id : null,
      turns: removed.length,
    },
  ]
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

/** DSH counts each step that has ended, and each turn that has such a step. */
function hiddenOfTurns({ visibility, events }: History): Pick<View, 'uncounted' | 'shortened'> {
  const hiddenTurns = new Set<number>()
  const shortened: number[] = []
  let steps = 0
  let turnStart = 0
  let stepStart = 0
  for (const { type, seq } of events) {
    if (type === 'turn/start') turnStart = seq
    if (type === 'step/start') stepStart = seq
    if (type === 'step/end' && !visibility.isVisible(stepStart)) steps++
    if (type === 'step/end' && !visibility.isVisible(turnStart)) hiddenTurns.add(turnStart)
    if (type === 'turn/end' && visibility.isVisible(turnStart) && !visibility.isVisible(seq))
      shortened.push(turnStart)
  }
  return { uncounted: { turns: hiddenTurns.size, steps }, shortened }
}
