import type { Fix, WholeLog } from './harm.ts'
import { HARMS } from './harms.ts'

export interface RepairPlan extends WholeLog {
  /** Empty if the events are the ones that were given. */
  readonly fixes: readonly Fix[]
}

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
  const healed = HARMS.reduce((before, { mend }) => mend?.(before, (fix) => fixes.push(fix)) ?? before, log)
  return { ...healed, fixes }
}
