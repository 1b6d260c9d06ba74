import { existsSync } from 'node:fs'
import { type Command, Option } from 'commander'
import { describeProblem } from '../../log/problem.ts'
import { listRoot } from '../../log/store/home.ts'
import { rootFrom } from '../../offline/home/locate.ts'
import type { Match, SearchResult } from '../../offline/search/search.ts'
import { timeOf } from '../../offline/words.ts'
import { Progress } from '../progress.ts'
import { type CommonOptions, type Shell, UsageError } from '../shell.ts'
import { shortIds } from '../short-ids.ts'
import type { Column } from '../table.ts'

interface Options extends CommonOptions {
  readonly regex?: true
  readonly caseSensitive?: true
  readonly role?: Match['role']
  readonly includeRecalled?: true
}

type Row = Match & Pick<SearchResult, 'sessionId' | 'file' | 'title'>

export function addSearch(program: Command, shell: Shell): void {
  shell
    .command(program, 'search <text> [logs...]', 'find a message in any session', [
      'search checkout',
      'search --regex "port [0-9]+" --role user',
      'search 超时 3b66 --include-recalled --json',
    ])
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
    .action((text: string, logs: string[], options: Options) => search(text, logs, options, shell))
}

async function search(text: string, logs: string[], options: Options, shell: Shell): Promise<void> {
  if (text === '') throw new UsageError('the text to search for is empty')
  const { literal, searchLogs } = await import('../../offline/search/search.ts')
  const pattern = (options.regex ? parsePattern : literal)(text, options.caseSensitive ? '' : 'i')
  const progress = new Progress(shell.err)
  const rows: Row[] = []
  try {
    for await (const { matches, problem, masked = [], ...session } of searchLogs(pattern, {
      ...options,
      logs,
      onProgress: progress.update,
    })) {
      if (problem)
        await progress.above(() =>
          shell.warn(`${session.file} was not searched in full: ${describeProblem(problem)}`),
        )
      for (const id of masked) shell.masker.ids.add(id)
      for (const match of matches) rows.push({ ...session, ...match })
    }
  } finally {
    progress.end()
  }
  const root = rootFrom(options)
  const { sessions = [], unreadable = [] } = logs.length === 0 && existsSync(root) ? listRoot(root) : {}
  for (const { path, message } of unreadable) await shell.warn(`${path} was not searched: ${message}`)

  if (rows.length === 0) return shell.err.print('No message matches.')
  if (options.json) return shell.out.printJsonLines(rows)
  const names = shortIds(shell.out.isTerminal ? sessions.map(({ id }) => id) : [])
  await shell.out.printTable(columnsFor(names), rows)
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

function columnsFor(names: ReadonlyMap<string, string>): Column<Row>[] {
  return [
    { title: 'SESSION', text: ({ sessionId }) => names.get(sessionId) ?? sessionId, style: () => 'cyan' },
    { title: 'TITLE', text: ({ title }) => title ?? '', least: 20, leaves: 1 },
    { title: 'SEQ', text: ({ seq }) => String(seq), isNumber: true, style: () => 'cyan' },
    { title: 'TIME', text: ({ time }) => timeOf(time, 'local'), style: () => 'dim', leaves: 3 },
    { title: 'ROLE', text: ({ role }) => role, leaves: 2 },
    {
      title: 'TEXT',
      text: ({ snippet, recalled }) => (recalled ? `(recalled) ${snippet}` : snippet),
      least: 40,
    },
  ]
}
