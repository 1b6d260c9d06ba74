/** Some plugins open a turn or step of their own around a marker, and DSH's loop never learns of it. */
import type { SessionEvent } from '../../log/events.ts'
import { replacedRange } from '../../log/formats.ts'
import { asNumber, members } from '../../log/json.ts'
import { messageOf } from '../../log/messages.ts'
import type { Harm, Remedy } from '../harm.ts'

const FRAME_TYPES = new Set(['turn/start', 'turn/end', 'step/start', 'step/end'])

/** A change to the input queue that changes nothing. Every format knows it, and no page shows it. */
const NOTHING = Object.freeze({ target: 'next-step', start: 0, inserted: Object.freeze([]) })

/** Whether this repair has freed the event's seq. */
export function isCleared({ data }: SessionEvent): boolean {
  return data === NOTHING
}

/** Clears a marker's turn whose number collides, and any step outside a turn. The seqs stay taken. */
const mend: Remedy = ({ header, events }, note) => {
  let lastTurn = 0
  let isTurnOpen = false
  let clearUntil = -1

  const healed = events.map((event): SessionEvent => {
    const { type, seq, time } = event
    if (!FRAME_TYPES.has(type)) return event
    const data = members(event.data)
    const end = type === 'turn/start' ? endOfMarkerTurn(events, seq) : undefined
    if (
      end !== undefined &&
      (isTurnOpen || data.turn !== lastTurn + 1 || nextRealTurn(events, end) <= lastTurn + 1)
    )
      clearUntil = end

    if (seq <= clearUntil || (!isTurnOpen && type.startsWith('step/'))) {
      const name = type === 'turn/start' ? "a marker's turn whose number collides" : 'a step outside any turn'
      if (type === 'turn/start' || (type === 'step/start' && seq > clearUntil))
        note({ kind: 'turn-frame', seq, message: `clear the start and end of ${name}` })
      return { type: 'agent/inbox/spliced', seq, time, data: NOTHING }
    }
    if (type === 'turn/start') lastTurn = asNumber(data.turn)
    if (type.startsWith('turn/')) isTurnOpen = type === 'turn/start'
    if (type !== 'turn/end' || data.reason !== undefined) return event
    note({ kind: 'turn-frame', seq, message: 'give the end of the turn the reason that it lacks' })
    return { ...event, data: { ...data, reason: { kind: 'completed' } } }
  })
  return { header, events: healed }
}

/** Where the turn that starts at `start` ends, if it holds an empty replacement and nothing else. */
function endOfMarkerTurn(events: readonly SessionEvent[], start: number): number | undefined {
  let hasMarker = false
  for (let seq = start + 1; seq < events.length; seq++) {
    const event = events[seq] as SessionEvent
    if (event.type === 'turn/end') return hasMarker ? seq : undefined
    if (replacedRange(event) && messageOf(event)?.content.length === 0) hasMarker = true
    else if (!event.type.startsWith('step/') && event.type !== 'compaction/prune') return undefined
  }
  return undefined
}

function nextRealTurn(events: readonly SessionEvent[], from: number): number {
  for (let seq = from; seq < events.length; seq++) {
    const { type, data } = events[seq] as SessionEvent
    if (type === 'turn/start' && endOfMarkerTurn(events, seq) === undefined)
      return asNumber(members(data).turn)
  }
  return Infinity
}

export const markerFrames: Harm = { mend }
