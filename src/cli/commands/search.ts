import { type Command, Option } from 'commander'
import { describeProblem } from '../../log/problem.ts'
import { LocateError, type LocatedLog } from '../../offline/home/locate.ts'
import type { Match, SearchedFile } from '../../offline/search/search-file.ts'
import type { SearchOptions } from '../../offline/search/search.ts'
import { count, dayOf, timeOf } from '../../offline/words.ts'
import { Progress } from '../progress.ts'
import { type SelectionFlags, addSelectionFlags, namerFor, printLimited, select } from '../selection.ts'
import { type Shell, UsageError } from '../shell.ts'
import type { Column } from '../table.ts'

type Options = SelectionFlags & SearchOptions & { readonly regex?: true }

/** A message, or a session by its first matching message. */
type Row = SearchedFile['matches'][number] &
  Pick<SearchedFile, 'sessionId' | 'file' | 'title'> & { readonly hits?: number }

type Find = (logs: readonly LocatedLog[], more?: SearchOptions) => Promise<SearchedFile[]>

export function addSearch(program: Command, shell: Shell): void {
  addSelectionFlags(
    shell.command(program, 'search <text> [logs...]', 'find a message in any session', [
      'search checkout',
      'search "cart empty" --any-order --since 7d',
      'search --regex "port [0-9]+" --role user',
      'search 超时 3b66 --include-recalled --json',
    ]),
  )
    .addOption(
      new Option('--any-order', 'find the words wherever they stand in a message').conflicts('regex'),
    )
    .option('-E, --regex', 'take the text as a regular expression')
    .option('--case-sensitive', 'tell upper from lower case')
    .addOption(
      new Option('--role <role>', 'only messages of this role').choices([
        'user',
        'assistant',
        'tool',
        'context',
      ]),
    )
    .option('--include-recalled', 'search recalled text too')
    .option('--json', 'print a line of JSON for each message')
    .action((text: string, logs: string[], options: Options) => search(text, { ...options, logs }, shell))
}

async function search(text: string, options: Options, shell: Shell): Promise<void> {
  if (text === '') throw new UsageError('the text to search for is empty')
  const { searchEach, wordsOf } = await import('../../offline/search/search.ts')
  const { logs: names = [], json, regex, anyOrder } = options
  const sought = regex ? parsePattern(text, options.caseSensitive ? '' : 'i') : text
  const selection = await select(shell, names, options, 'was not searched').catch((error: unknown) => {
    if (!(error instanceof LocateError) || names.length === 0) throw error
    throw new UsageError(`${error.message}. To search for several words, put them all in one pair of quotes`)
  })
  const find: Find = (logs, more) => {
    const progress = new Progress(shell.err)
    return searchEach(sought, logs, { ...options, ...more, onProgress: progress.update }).finally(() =>
      progress.end(),
    )
  }
  const exact = await find(selection.logs)
  for (const { file, problem } of exact)
    if (problem) await shell.warn(`${file} was not searched in full: ${describeProblem(problem)}`)

  const isPhrase = !regex && !anyOrder && wordsOf(text).length > 1
  const isFound = matchCount(exact) > 0
  const findAgain = (more: SearchOptions): Promise<SearchedFile[]> => {
    const promising = exact.filter(({ hasWords, mayHide }) => hasWords && (mayHide || !more.includeRecalled))
    const files = new Set(promising.map(({ file }) => file))
    // A pipe cannot be read again.
    return find(
      selection.logs.filter(({ file, isFile, zip }) => files.has(file) && (isFile || zip)),
      more,
    )
  }
  const results = isFound ? exact : await lookFurther(shell, findAgain, isPhrase, options)
  if (matchCount(results) === 0) return

  const bySession = !json && names.length === 0
  const rows = results.flatMap(({ sessionId, file, title, matches }): Row[] =>
    (bySession ? matches.slice(0, 1) : matches).map((match) => ({
      sessionId,
      file,
      title,
      ...match,
      ...(bySession && { hits: matches.length }),
    })),
  )
  const nameOf = namerFor(shell, selection)
  const session: Column<Row> = {
    title: 'SESSION',
    text: ({ sessionId }) => nameOf(sessionId),
    style: () => 'cyan',
  }
  const columns = [
    ...(bySession || selection.logs.length > 1 ? [session] : []),
    ...(bySession ? OF_SESSION : OF_MESSAGE),
  ]
  await printLimited(shell, rows, options, (shown) => {
    for (const id of shown.flatMap(({ masked }) => masked)) shell.masker.ids.add(id)
    return json
      ? shell.out.printJsonLines(shown.map(({ masked: _masked, ...row }) => row))
      : shell.out.printTable(columns, shown)
  })
  if (!shell.out.isTerminal || json) return
  const hints = [
    ...(rows.some(({ hits = 1 }) => hits > 1)
      ? ["To see each message, put a session's id after the text."]
      : []),
    ...(isFound && isPhrase ? ['--any-order also finds these words where they stand apart.'] : []),
  ]
  await shell.err.print(hints.map((hint) => shell.err.paint('dim', hint)))
}

/**
 * Says that the text was not found, and what a wider search finds. Gives the results to show in its place: for a
 * person, those with the words in any order. A program gets only what it asked for.
 */
async function lookFurther(
  { err }: Shell,
  find: (more: SearchOptions) => Promise<SearchedFile[]>,
  isPhrase: boolean,
  { json, includeRecalled, anyOrder }: Options,
): Promise<SearchedFile[]> {
  const apart = isPhrase ? await find({ anyOrder: true }) : []
  const isApart = matchCount(apart) > 0
  const wider = { includeRecalled: true, anyOrder: anyOrder || (isPhrase && !isApart) }
  const recalled = includeRecalled ? 0 : matchCount(await find(wider))
  await err.print([
    isApart ? 'No message has that text as you typed it.' : 'No message matches.',
    ...(recalled > 0
      ? [
          `It is in ${count(recalled, 'recalled message')}. Add --include-recalled to see ${recalled > 1 ? 'them' : 'it'}.`,
        ]
      : []),
    ...(isApart
      ? [json ? 'Add --any-order to find its words apart.' : 'These have its words in any order:']
      : []),
  ])
  return json ? [] : apart
}

function matchCount(results: readonly SearchedFile[]): number {
  return results.reduce((sum, { matches }) => sum + matches.length, 0)
}

/** The flag `u` refuses escapes that people are used to, such as `\-`, so only a pattern that needs it gets it. */
function parsePattern(text: string, flags: string): RegExp {
  const needsUnicode = /\\[pPu]\{|[\u{10000}-\u{10FFFF}]/u.test(text)
  try {
    return new RegExp(text.normalize(), `m${needsUnicode ? 'u' : ''}${flags}`)
  } catch (error) {
    throw new UsageError((error as SyntaxError).message)
  }
}

const snippetOf = ({ snippet, recalled }: Match): string => (recalled ? `(recalled) ${snippet}` : snippet)

const OF_SESSION: readonly Column<Row>[] = [
  { title: 'TITLE', text: ({ title }) => title ?? '-', least: 18 },
  { title: 'DATE', text: ({ time }) => dayOf(time), style: () => 'dim', leaves: 1 },
  { title: 'HITS', text: ({ hits }) => String(hits), isNumber: true, leaves: 2 },
  { title: 'FIRST MATCH', text: snippetOf, least: 32 },
]

const OF_MESSAGE: readonly Column<Row>[] = [
  { title: 'SEQ', text: ({ seq }) => String(seq), isNumber: true, style: () => 'cyan' },
  { title: 'TIME', text: ({ time }) => timeOf(time, 'local'), style: () => 'dim', leaves: 1 },
  { title: 'ROLE', text: ({ role }) => role, leaves: 2 },
  { title: 'TEXT', text: snippetOf, least: 40 },
]
