import type { LocatedLog } from '../home/locate.ts'
import { type SelectOptions, selectLogs } from '../home/select.ts'
import { type ThreadOptions, inThreads } from '../pool/pool.ts'
import type { Query, SearchResult, SearchedFile } from './search-file.ts'

export type { Match, SearchResult } from './search-file.ts'

export interface SearchOptions extends SelectOptions, ThreadOptions, Omit<Query, 'words' | 'phrase'> {
  /** The logs to search. The default is every session of the home, the one that changed last first. */
  readonly logs?: readonly string[]
  /** For a string: a message matches if it has all the words, wherever they stand. */
  readonly anyOrder?: boolean
  /** For a string. A regular expression has its own flags. */
  readonly caseSensitive?: boolean
}

/**
 * Finds the messages that hold a text, in any case, or that match a regular expression. Gives a result for each log
 * that has a match or could not be read. Throws a `LocateError`, before any result, for a name that fits no log.
 */
export async function* searchLogs(
  text: string | RegExp,
  options: SearchOptions = {},
): AsyncGenerator<SearchResult> {
  const { logs } = await selectLogs(options.logs ?? [], options)
  for (const { sessionId, file, title, matches, problem } of await searchEach(text, logs, options)) {
    if (matches.length === 0 && !problem) continue
    const masked = [...new Set(matches.flatMap((match) => match.masked))]
    yield {
      sessionId,
      file,
      title,
      matches: matches.map(({ masked: _masked, ...match }) => match),
      ...(masked.length > 0 && { masked }),
      ...(problem && { problem }),
    }
  }
}

/** A result for every log: in their order if they were named, and else the one that changed last first. */
export async function searchEach(
  text: string | RegExp,
  logs: readonly LocatedLog[],
  options: SearchOptions,
): Promise<SearchedFile[]> {
  const { since, role, includeRecalled, showSecrets } = options
  const query = { ...patternsOf(text, options), since, role, includeRecalled, showSecrets }
  const results = await Array.fromAsync(inThreads('searchFile', logs, query, options))
  return options.logs?.length ? results : results.sort((a, b) => b.updatedAt - a.updatedAt)
}

export function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [text]
}

function patternsOf(
  text: string | RegExp,
  { anyOrder, caseSensitive }: SearchOptions,
): Pick<Query, 'words' | 'phrase'> {
  if (typeof text !== 'string') return { words: [new RegExp(text, text.flags.replace(/[gy]/g, ''))] }
  const literal = (word: string): RegExp =>
    new RegExp(word.normalize().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), caseSensitive ? '' : 'i')
  return { words: wordsOf(text).map(literal), phrase: anyOrder ? undefined : literal(text) }
}
