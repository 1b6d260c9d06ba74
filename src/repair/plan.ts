import { RETIRED_EARLY_TYPES } from '../log/event-types.ts'
import { formatOf } from '../log/formats.ts'
import { show } from '../log/problem.ts'
import type { Fix, Remedy, WholeLog } from './fix.ts'
import { clearFrames } from './frames.ts'
import { healMarkers } from './markers.ts'
import { houseStrays } from './strays.ts'
import { mendSurrogates } from './surrogates.ts'
import { countTurns } from './turns.ts'
import { mergeWriters } from './writers.ts'

export interface RepairPlan extends WholeLog {
  /** Empty if the events are the ones that were given. */
  readonly fixes: readonly Fix[]
}

const ignoreForeignTypes: Remedy = ({ header, events }, note) => {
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

const REMEDIES = [
  mergeWriters,
  ignoreForeignTypes,
  clearFrames,
  healMarkers,
  houseStrays,
  countTurns,
  mendSurrogates,
]

/**
 * Heals what other plugins and a second writer did to the events of a log, given in the order of the file.
 * 1. No message is dropped, and whatever was recalled, cut or edited stays so.
 * 2. An event keeps its seq unless events have to go in before it. DSH's projection cache, forks, upload receipts
 *    and other plugins' files all hold seqs, and we can follow only those inside the log.
 * 3. Planning again on the result finds nothing.
 *
 * The result is not checked: it may hold faults that no remedy fits. Throws a `LogError` for those that stop the plan.
 */
export function planRepair(log: WholeLog): RepairPlan {
  const fixes: Fix[] = []
  const healed = REMEDIES.reduce((before, remedy) => remedy(before, (fix) => fixes.push(fix)), log)
  return { ...healed, fixes }
}
