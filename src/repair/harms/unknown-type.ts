import { RETIRED_EARLY_TYPES } from '../../log/event-types.ts'
import { formatOf } from '../../log/formats.ts'
import { show } from '../../log/problem.ts'
import type { Harm, Remedy } from '../harm.ts'

const mend: Remedy = ({ header, events }, note) => {
  const { knownTypes } = formatOf(header)
  const marked = events.map((event) => {
    const { type, seq, ignorable, surfaceOp } = event
    if (ignorable || knownTypes.has(type) || RETIRED_EARLY_TYPES.has(type)) return event
    // One that changes the surface cannot be passed over without changing what the model sees.
    if (surfaceOp !== undefined) return event
    note({
      kind: 'foreign-type',
      seq,
      message: `mark the event of the unknown type ${show(type)} as ignorable`,
    })
    return { ...event, ignorable: true as const }
  })
  return { header, events: marked }
}

export const unknownType: Harm = { mend }
