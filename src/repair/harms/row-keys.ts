/** DSH refuses a row with a key that it does not know, and drops the row and all behind it if no turn ends there. */
import { ENVELOPE_KEYS } from '../../log/codec/rows.ts'
import { show } from '../../log/problem.ts'
import { withValue } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

const mend: Remedy = ({ events }, note) =>
  events.map((event) =>
    Object.keys(event).reduce((mended, key) => {
      if (ENVELOPE_KEYS.has(key)) return mended
      note({ kind: 'shape', seq: event.seq, message: `drop the key ${show(key)} from the row` })
      return withValue(mended, [key], undefined)
    }, event),
  )

export const rowKeys: Harm = { mend }
