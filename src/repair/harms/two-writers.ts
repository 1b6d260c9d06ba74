/** DSH 0.1 has no lock, so two processes could append to one log, each counting seqs on its own. */
import { type SessionEvent, isInheritedMarker } from '../../log/events.ts'
import { type Format, replacedRange } from '../../log/formats.ts'
import { asString, members, sameJson } from '../../log/json.ts'
import { messageOf } from '../../log/messages.ts'
import { LogError } from '../../log/problem.ts'
import { renumber } from '../../log/renumber.ts'
import { INTERRUPTED_ID_PREFIX } from '../../log/rules/closers.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { Fix, Harm, Remedy } from '../harm.ts'

/** The log as one process believed it to be. */
interface View {
  /** For each seq that it knew, the seq in the merged log. */
  readonly places: number[]
  /** From this merged seq on, it wrote every event itself. It may not have seen those before. */
  aloneFrom: number
}

/** A replacement that reaches back over turns which its writer never saw. */
class BlindReplacement extends LogError {
  constructor(seq: number) {
    super(
      Rule.seqOrder,
      'two processes wrote turns, and it cannot be told which of them this replacement removes',
      { seq },
    )
  }
}

const remedy: Remedy = ({ events, format }, note) => {
  if (events.every(({ seq }, index) => seq === index)) return events
  const attempt = (rows: readonly SessionEvent[]): [SessionEvent[], Fix[]] => {
    const fixes: Fix[] = []
    return [merge(rows, format, (fix) => fixes.push(fix)), fixes]
  }
  let result: [SessionEvent[], Fix[]]
  try {
    result = attempt(events)
  } catch (error) {
    const reordered = error instanceof BlindReplacement && withSecondWriterFirst(events)
    if (!reordered) throw error
    result = attempt(reordered)
  }
  result[1].forEach((fix) => note(fix))
  return result[0]
}

/**
 * Reorders the log so that the second process's events come first. Its replacement then covers only what it had seen.
 * This works only if each process wrote one unbroken run of events. It is also refused if the second run is between
 * turns at the seq where the first ended, because the rows from there on could be the first process's.
 */
function withSecondWriterFirst(events: readonly SessionEvent[]): SessionEvent[] | undefined {
  const start = events.findIndex(({ seq }, index) => seq !== index)
  const second = events.slice(start)
  const from = second[0]?.seq ?? start
  if (from > start || second.some(({ seq }, index) => seq !== from + index)) return undefined
  if (second.length > start - from && !endsInTurn(second.slice(0, start - from))) return undefined
  return [...events.slice(0, from), ...second, ...events.slice(from, start)]
}

function merge(events: readonly SessionEvent[], format: Format, note: (fix: Fix) => void): SessionEvent[] {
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
  return merged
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

/**
 * How many rows from `start` can be dropped because they only repeat kept events or open the session, after which the
 * log goes on at `nextSeq`. 0 if they are a second process's real work.
 */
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
    throw new LogError(Rule.seqOrder, `the events from seq ${length} to ${seq - 1} are missing`, { seq })
  if (endsInTurn(merged))
    throw new LogError(Rule.seqOrder, 'two processes wrote into one turn, and its order cannot be told', {
      seq,
    })
  const view = known ?? { places: current.places.slice(0, seq), aloneFrom: 0 }
  if (!known) views.push(view)
  view.aloneFrom = merged.length
  return view
}

function endsInTurn(events: readonly SessionEvent[]): boolean {
  return events.findLast(({ type }) => type === 'turn/start' || type === 'turn/end')?.type === 'turn/start'
}

/**
 * Maps the seqs that this writer used to those of the merged log. Throws for a replacement that reaches back over what
 * another process wrote, since it would hide turns that its writer never saw.
 */
function placeIn({ places, aloneFrom }: View, event: SessionEvent): (seq: number) => number {
  const place = (seq: number): number => places[seq] ?? seq
  const range = replacedRange(event)
  // A new version of one node stands in the place of the old one, wherever that is.
  const isRewrite =
    event.type === 'tool/result' ||
    (event.type === 'system/message' && range?.start === range?.end && messageOf(event)?.content.length !== 0)
  if (range && !isRewrite && place(range.start) < aloneFrom) throw new BlindReplacement(event.seq)
  return place
}

export const twoWriters: Harm = { remedy }
