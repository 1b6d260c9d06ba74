/** Some plugins open a turn or step of their own around a marker, and DSH's loop never learns of it. */
import type { SessionEvent } from '../../log/events.ts'
import { replacedRange } from '../../log/formats.ts'
import { asNumber, members } from '../../log/json.ts'
import { messageOf } from '../../log/messages.ts'
import { Turns } from '../../log/rules/turns.ts'
import { isOurs } from '../../recall/format/tombstone.ts'
import { cleared } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

const FRAME = /^(?:turn|step)\/(?:start|end)$/

/** Clears a marker's turn whose number collides, and its step outside any turn. */
const remedy: Remedy = ({ events }, note) => {
  const open = new Turns()
  let clearUntil = -1
  return events.map((event) => {
    const { type, seq } = event
    if (!FRAME.test(type)) return event
    const end = seq > clearUntil && type.endsWith('/start') ? endOfMarkerFrame(events, seq) : undefined
    if (
      end !== undefined &&
      (type === 'step/start' ? open.turn === undefined : collides(open, events, seq, end))
    ) {
      clearUntil = end
      const name = type === 'turn/start' ? "a marker's turn whose number collides" : 'a step outside any turn'
      note({ kind: 'turn-frame', seq, message: `clear the start and end of ${name}` })
    }
    if (seq <= clearUntil) return cleared(event)
    open.accept(event)
    return event
  })
}

/** Where the turn or step that starts at `start` ends, if it holds another plugin's empty replacement and no more. */
function endOfMarkerFrame(events: readonly SessionEvent[], start: number): number | undefined {
  const endType = events[start]?.type.replace('start', 'end')
  let hasMarker = false
  for (let seq = start + 1; seq < events.length; seq++) {
    const event = events[seq] as SessionEvent
    if (event.type === endType) return hasMarker ? seq : undefined
    const message = replacedRange(event) && messageOf(event)
    if (message?.content.length === 0 && !isOurs(message)) hasMarker = true
    else if (!event.type.startsWith('step/') && event.type !== 'compaction/prune') return undefined
  }
  return undefined
}

function collides(open: Turns, events: readonly SessionEvent[], start: number, end: number): boolean {
  const numberAt = (seq: number): number => asNumber(members(events[seq]?.data).turn)
  if (open.turn !== undefined || numberAt(start) !== open.lastTurn + 1) return true
  for (let seq = end; seq < events.length; seq++) {
    if (events[seq]?.type === 'turn/start' && endOfMarkerFrame(events, seq) === undefined)
      return numberAt(seq) <= numberAt(start)
  }
  return false
}

export const markerFrames: Harm = { remedy }
