import { type HomeOptions, type LocatedLog, locateLogs, locateSessions } from '../home/locate.ts'
import { updatedAtOf } from '../home/updated.ts'
import type { Query, SearchResult } from './search-file.ts'
import { type ThreadOptions, inThreads } from '../pool/pool.ts'

export type { Match, SearchResult } from './search-file.ts'

export interface SearchOptions extends HomeOptions, ThreadOptions, Omit<Query, 'pattern'> {
  /** The logs to search. The default is every session of the home, the one that changed last first. */
  readonly logs?: readonly string[]
}

/**
 * Finds the messages that hold a text, in any case, or that match a regular expression. Gives a result for each log
 * that has a match or could not be read. Throws a `LocateError`, before any result, for a name that fits no log.
 */
export async function* searchLogs(
  text: string | RegExp,
  options: SearchOptions = {},
): AsyncGenerator<SearchResult> {
  const { logs: names = [], role, includeRecalled, showSecrets } = options
  const pattern =
    typeof text === 'string' ? literal(text, 'i') : new RegExp(text, text.flags.replace(/[gy]/g, ''))
  const named = (await Promise.all(names.map((name) => locateLogs(name, options)))).flat()
  const logs = names.length > 0 ? named : await newestFirst(locateSessions(options))
  for await (const result of inThreads(
    'searchFile',
    logs,
    { pattern, role, includeRecalled, showSecrets },
    options,
  ))
    if (result.matches.length > 0 || result.problem) yield result
}

export function literal(text: string, flags: string): RegExp {
  return new RegExp(text.normalize().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), flags)
}

async function newestFirst(logs: readonly LocatedLog[]): Promise<LocatedLog[]> {
  const dated = []
  for (const log of logs) dated.push({ log, time: await updatedAtOf(log) })
  return dated.sort((a, b) => b.time - a.time).map(({ log }) => log)
}
