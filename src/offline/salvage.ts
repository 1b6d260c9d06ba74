/** How every reading call loads a log: it gets what there is to get, and reports what was wrong. */
import type { Problem } from '../log/problem.ts'
import { type LoadOptions, type LoadedLog, loadLog } from '../surface-fold/load.ts'
import { type HomeOptions, type LocatedLog, locateLog, openLog } from './locate.ts'

/** Where a result came from, and how far it can be trusted. */
export interface Reading {
  readonly log: LocatedLog
  /** DSH would open the log. */
  readonly ok: boolean
  readonly problems: readonly Problem[]
}

/** DSH refuses the log, and something in it had to be skipped. */
export function isIncomplete({ ok, problems }: Reading): boolean {
  return !ok && problems.some(({ lost }) => lost)
}

export async function salvageLog(
  name: string | LocatedLog,
  { at, observe, ...where }: HomeOptions & Pick<LoadOptions, 'at' | 'observe'>,
): Promise<{ loaded: LoadedLog; reading: Reading }> {
  const log = await locateLog(name, where)
  const loaded = await loadLog(await openLog(log), { salvage: true, at, observe })
  return { loaded, reading: { log, ok: loaded.ok, problems: loaded.problems } }
}
