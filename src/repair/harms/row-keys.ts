/** DSH refuses a row with a key that it does not know, and drops the row and all behind it if no turn ends there. */
import { ENVELOPE_KEYS } from '../../log/codec/rows.ts'
import type { SessionEvent } from '../../log/events.ts'
import { show } from '../../log/problem.ts'
import type { Harm, Remedy } from '../harm.ts'

const remedy: Remedy = ({ events }, note) =>
  events.map((event) => {
    const unknown = Object.keys(event).find((key) => !ENVELOPE_KEYS.has(key))
    if (unknown === undefined) return event
    note({ kind: 'shape', seq: event.seq, message: `drop the row's unknown keys, such as ${show(unknown)}` })
    const known = Object.entries(event).filter(([key]) => ENVELOPE_KEYS.has(key))
    return Object.fromEntries(known) as SessionEvent
  })

export const rowKeys: Harm = { remedy }
