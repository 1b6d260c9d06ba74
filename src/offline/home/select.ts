/** Which logs `list`, `search` and `usage` go through. */
import { isAbsolute, resolve } from 'node:path'
import { readHeader } from '../../log/codec/read.ts'
import type { SessionHeader } from '../../log/events.ts'
import { isWindowsPath, liesIn } from '../../log/paths.ts'
import type { RootListing } from '../../log/store/home.ts'
import { Family, kinOf } from './family.ts'
import { type HomeOptions, type LocatedLog, locateHome, locateLogs, openLog } from './locate.ts'
import { updatedAtOf } from './updated.ts'

export interface SelectOptions extends HomeOptions {
  /** Leave out what happened before this time, in epoch milliseconds. */
  readonly since?: number
  /** Only the sessions that work in this folder or below it, with their subagents. */
  readonly folder?: string
}

export interface Selection {
  readonly logs: readonly LocatedLog[]
  /** Of the whole home. Absent if logs were named. */
  readonly listing?: RootListing
}

/** The logs that `names` stand for, or else every session. Throws a `LocateError` for a name that fits no log. */
export async function selectLogs(names: readonly string[], options: SelectOptions): Promise<Selection> {
  const { since, folder } = options
  const named = (await Promise.all(names.map((name) => locateLogs(name, options)))).flat()
  const found: Selection = names.length > 0 ? { logs: named } : locateHome(options)
  const placed = folder === undefined ? found.logs : await inFolder(found.logs, absoluteFolder(folder))
  const logs: LocatedLog[] = []
  // The end of a pipe or of a zip's entry cannot be read by itself.
  for (const log of placed)
    if (since === undefined || !log.isFile || (await updatedAtOf(log)) >= since) logs.push(log)
  return { ...found, logs }
}

/** A folder that the user has named. It may be one of another system, from which the home was brought. */
export function absoluteFolder(folder: string): string {
  return isWindowsPath(folder) || isAbsolute(folder) ? folder : resolve(folder)
}

async function inFolder(logs: readonly LocatedLog[], folder: string): Promise<LocatedLog[]> {
  return withSubagents(logs, ({ header }) => header?.cwd !== undefined && liesIn(folder, header.cwd))
}

interface Headed {
  readonly log: LocatedLog
  /** Absent if it cannot be read. Whoever goes on to read the log says why. */
  readonly header?: SessionHeader
}

export async function withHeaders(logs: readonly LocatedLog[]): Promise<Headed[]> {
  const headed: Headed[] = []
  for (const log of logs) {
    // A pipe can be read only once.
    const canReadAgain = log.isFile || log.zip !== undefined
    headed.push({
      log,
      header: canReadAgain
        ? await openLog(log)
            .then(readHeader)
            .catch(() => undefined)
        : undefined,
    })
  }
  return headed
}

/** The logs that fit, and those of their subagents at any depth. */
export async function withSubagents(
  logs: readonly LocatedLog[],
  fits: (session: Headed) => boolean,
): Promise<LocatedLog[]> {
  const sessions = (await withHeaders(logs)).map((session) => ({
    ...session,
    ...(session.header
      ? kinOf(session.header)
      : { id: session.log.file, parentSession: null, isSubagent: false }),
  }))
  const family = new Family(sessions)
  return sessions.filter((session) => family.lineOf(session).some(fits)).map(({ log }) => log)
}
