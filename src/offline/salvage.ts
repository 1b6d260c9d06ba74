import { type LoadOptions, type LoadedLog, loadLog } from '../surface-fold/load.ts'
import { type HomeOptions, type LocatedLog, locateLog, openLog } from './locate.ts'
import type { Reading } from './reading.ts'

/** How every reading call loads a log: it gets what there is to get, and reports what was wrong. */
export async function salvageLog(
  name: string | LocatedLog,
  { at, observe, ...where }: HomeOptions & Pick<LoadOptions, 'at' | 'observe'>,
): Promise<{ loaded: LoadedLog; reading: Reading }> {
  const log = await locateLog(name, where)
  const loaded = await loadLog(await openLog(log), {
    salvage: true,
    resume: true,
    skipStreams: true,
    at,
    observe,
  })
  return { loaded, reading: { log, ok: loaded.ok, problems: loaded.problems } }
}
