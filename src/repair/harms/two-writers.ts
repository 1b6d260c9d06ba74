/** DSH 0.1 has no lock, so two processes could append to one log, each counting seqs on its own. */
import { type SessionEvent, isInheritedMarker } from '../../log/events.ts'
import { formatOf, replacedRange } from '../../log/formats.ts'
import { asString, members, sameJson } from '../../log/json.ts'
import { messageOf } from '../../log/messages.ts'
import { LogError } from '../../log/problem.ts'
import { renumber } from '../../log/renumber.ts'
import { INTERRUPTED_ID_PREFIX } from '../../log/rules/closers.ts'
import type { Harm, Remedy } from '../harm.ts'

/** The log as one process believed it to be. */
interface View {
  /** For each seq that it knew, the seq in the merged log. */
  readonly places: number[]
  /** From this merged seq on, it wrote every event itself. It may not have seen those before. */
  aloneFrom: number
}

const mend: Remedy = ({ header, events }, note) => {
  const format = formatOf(header)
  const merged: SessionEvent[] = []
  let view: View = { places: [], aloneFrom: 0 }
  const views = [view]

  for (let index = 0; index < events.length; index++) {
    const event = events[index] as SessionEvent
    const { seq } = event
    const { places } = view
    if (seq !== places.length) {
      const from = places[seq] ?? Infinity
      const idleCount = countIdle(events, index, (seq) => merged[places[seq] ?? -1], places.length)
      if (idleCount > 0) {
        note({ kind: 'two-writers', seq, message: DROP_IDLE })
        index += idleCount - 1
        continue
      }
      if (from < merged.length && merged.slice(from).every(isResumption)) {
        note({ kind: 'two-writers', seq, message: DROP_IDLE })
        merged.length = from
        places.length = seq
      } else {
        view = switchWriter(views, view, event, merged)
        const message = `keep the turns of both writers, and count this one's events on from seq ${merged.length}`
        note({ kind: 'two-writers', seq, message })
      }
    }
    // Where two processes have counted to the same seq, either of them may be the one that goes on.
    const hasRival = views.some((other) => other !== view && other.places.length === seq)
    if (hasRival && !endsInTurn(merged)) view.aloneFrom = merged.length
    view.places.push(merged.length)
    merged.push(views.length === 1 ? event : renumber(event, placeIn(view, event), format))
  }
  return { header, events: merged }
}

const DROP_IDLE = 'drop what a second process wrote on opening the session, which holds nothing new'

/** What DSH writes on opening a session: the end of a turn that it takes for interrupted, and a marker. */
function isResumption(event: SessionEvent): boolean {
  switch (event.type) {
    case 'session/end-seed':
      return !isInheritedMarker(event)
    case 'tool/result':
      return asString(messageOf(event)?.id).startsWith(INTERRUPTED_ID_PREFIX)
    case 'turn/end':
      return members(members(event.data).reason).kind === 'interrupted'
    default:
      return event.type === 'step/end'
  }
}

/** How many rows from `start` add nothing and stand in the way of `nextSeq`; 0 if a second history begins there. */
function countIdle(
  events: readonly SessionEvent[],
  start: number,
  keptAt: (seq: number) => SessionEvent | undefined,
  nextSeq: number,
): number {
  let end = start
  for (let event = events[end]; event && event.seq < nextSeq; event = events[++end]) {
    if (!isResumption(event) && !sameJson(event, keptAt(event.seq))) break
  }
  return (events[end]?.seq ?? nextSeq) === nextSeq ? end - start : 0
}

function switchWriter(views: View[], current: View, { seq }: SessionEvent, merged: SessionEvent[]): View {
  const known = views.find(({ places }) => places.length === seq)
  const { length } = current.places
  if (!known && seq > length)
    throw new LogError('D5', `the events from seq ${length} to ${seq - 1} are missing`, { seq })
  if (endsInTurn(merged))
    throw new LogError('D5', 'two processes wrote into one turn, and its order cannot be told', { seq })
  const view = known ?? { places: current.places.slice(0, seq), aloneFrom: 0 }
  if (!known) views.push(view)
  view.aloneFrom = merged.length
  return view
}

function endsInTurn(events: readonly SessionEvent[]): boolean {
  return events.findLast(({ type }) => type === 'turn/start' || type === 'turn/end')?.type === 'turn/start'
}

/** A tombstone hides all from its target on, so it must not reach back over what another process wrote. */
function placeIn({ places, aloneFrom }: View, event: SessionEvent): (seq: number) => number {
  const place = (seq: number): number => places[seq] ?? seq
  const range = event.type === 'user/message' ? replacedRange(event) : undefined
  if (range && place(range.start) < aloneFrom) {
    throw new LogError('D5', "one process replaced messages without having seen the other's", {
      seq: event.seq,
    })
  }
  return place
}

export const twoWriters: Harm = { mend }
