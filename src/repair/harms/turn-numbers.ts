import type { SessionEvent } from '../../log/events.ts'
import { formatOf, replacedRange } from '../../log/formats.ts'
import { asNumber, members } from '../../log/json.ts'
import { show } from '../../log/problem.ts'
import type { Harm, Remedy } from '../harm.ts'

/** Makes turns count 1, 2, 3. An event that names a turn means the latest one that started under that number. */
const mend: Remedy = ({ header, events }, note) => {
  const { knownTypes } = formatOf(header)
  const numbers = new Map<unknown, number>()
  const counted: SessionEvent[] = []
  let turnCount = 0
  let shift = 0

  for (const event of events) {
    const { type, seq } = event
    const data = members(event.data)
    if (type === 'turn/start') {
      numbers.set(data.turn, ++turnCount)
      if (data.turn !== turnCount && data.turn !== turnCount - shift) {
        const message = `make turn ${show(data.turn)} turn ${turnCount}, and count the later ones on from there`
        note({ kind: 'turn-numbers', seq, message })
      }
      shift = turnCount - asNumber(data.turn)
    }
    // A rewritten tool result has to repeat the turn of the one that it replaces.
    const replaced = type === 'tool/result' ? counted[replacedRange(event)?.start ?? -1] : undefined
    const turn = replaced ? members(replaced.data).turn : numbers.get(data.turn)
    const stays = turn === undefined || turn === data.turn || !knownTypes.has(type)
    counted.push(stays ? event : { ...event, data: { ...data, turn } })
  }
  return { header, events: counted }
}

export const turnNumbers: Harm = { mend }
