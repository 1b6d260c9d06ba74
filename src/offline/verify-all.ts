import { hasSqliteStore, listRoot } from '../log/home.ts'
import { type HomeOptions, locateLogs, locateSession, rootFrom } from './locate.ts'
import { type Verdict, unreadable, verifyLog } from './verify.ts'

/** A verdict for each log that the names stand for, in their order. With no name, for every session of the home. */
export async function* verifyLogs(
  names: readonly string[],
  options: HomeOptions = {},
): AsyncGenerator<Verdict> {
  const root = rootFrom(options)
  if (names.length === 0)
    for (const session of listRoot(root).sessions)
      yield verifyLog(locateSession(session, root, hasSqliteStore(root)))
  for (const name of names) {
    try {
      for (const log of await locateLogs(name, options)) yield verifyLog(log)
    } catch (error) {
      yield unreadable(name, error)
    }
  }
}
