import type { Command } from 'commander'
import { Family } from '../../offline/home/family.ts'
import { rootFrom } from '../../offline/home/locate.ts'
import type { SessionSummary } from '../../offline/read/summary.ts'
import { sizeOf, timeOf } from '../../offline/words.ts'
import { HEALTH_STYLES, type Health, healthOf } from '../health.ts'
import { Progress } from '../progress.ts'
import { type SelectionFlags, addSelectionFlags, namerFor, printLimited, select } from '../selection.ts'
import type { Shell } from '../shell.ts'
import type { Column } from '../table.ts'

interface Options extends SelectionFlags {
  readonly health?: true
  readonly subagents?: true
  readonly ids?: true
}

interface Row extends Partial<SessionSummary> {
  readonly id: string
  readonly updatedAt: number
  /** How many subagents it has at any depth, if it heads them. */
  readonly subagentCount: number
  /** It is a subagent, and stands under its session. */
  readonly isUnder: boolean
}

export function addList(program: Command, shell: Shell): void {
  addSelectionFlags(
    shell.command(program, 'list', 'list the sessions, the newest first', [
      'list',
      'list --since 7d --folder . --subagents',
      'list --health --json',
    ]),
  )
    .option('--subagents', "list each session's subagents under it")
    .option('--ids', 'print whole ids, as the HTTP API takes them')
    .option('--health', 'verify each session too')
    .option('--json', 'print a line of JSON for each session and subagent')
    .action((options: Options) => list(options, shell))
}

async function list(options: Options, shell: Shell): Promise<void> {
  const { listSelected } = await import('../../offline/home/list.ts')
  const { out } = shell
  const selection = await select(shell, [], options, 'is not listed')
  const progress = new Progress(shell.err)
  const sessions = await listSelected(selection, { ...options, onProgress: progress.update }).finally(() =>
    progress.end(),
  )
  if (selection.listing?.sessions.length === 0)
    return shell.warn(`there are no sessions in ${rootFrom(options)}`)
  if (sessions.length === 0) return shell.err.print('No session matches.')
  if (options.json) return printLimited(shell, sessions, options, (shown) => out.printJsonLines(shown))
  const columns = columnsFor(options.ids ? (id) => id : namerFor(shell, selection))
  await printLimited(shell, rowsOf(sessions, options), options, (shown) => out.printTable(columns, shown))
}

/** A subagent that has something wrong is listed even if the others are not. */
function rowsOf(sessions: readonly SessionSummary[], options: Options): Row[] {
  const isListed = (session: SessionSummary): boolean => options.subagents ?? healthIn(session) !== 'ok'
  return new Family(sessions).groups.flatMap(({ id, head, members }) => {
    const subagents = members.filter((member) => member !== head)
    // A subagent may work on after its parent's last event, and the newest member comes first.
    const { updatedAt, cwd } = members[0] as SessionSummary
    const missing = { id, title: '(only its subagents)', cwd, isSubagent: false }
    return [
      { ...(head ?? missing), updatedAt, subagentCount: subagents.length, isUnder: false },
      ...subagents.filter(isListed).map((subagent) => ({ ...subagent, subagentCount: 0, isUnder: true })),
    ]
  })
}

function healthIn({ ok = true, problems = [] }: Partial<SessionSummary>): Health {
  return healthOf({ ok, problems })
}

function titleOf({ title, isSubagent, isUnder }: Row): string {
  return `${isUnder ? '└ ' : isSubagent ? '(subagent) ' : ''}${title ?? '-'}`
}

/** A count of 0 is left blank, so that a column with nothing to say takes no room. */
function columnsFor(nameOf: (id: string) => string): Column<Row>[] {
  return [
    { title: 'ID', text: ({ id }) => nameOf(id), style: () => 'cyan' },
    { title: 'TITLE', text: titleOf, least: 20 },
    { title: 'FOLDER', text: ({ cwd }) => cwd ?? '-', least: 14, position: 'start', leaves: 3 },
    { title: 'UPDATED', text: ({ updatedAt }) => timeOf(updatedAt, 'local'), leaves: 5 },
    {
      title: 'SIZE',
      text: ({ bytes }) => (bytes === undefined ? '' : sizeOf(bytes)),
      isNumber: true,
      leaves: 1,
    },
    {
      title: 'SUBAGENTS',
      text: ({ subagentCount }) => String(subagentCount || ''),
      isNumber: true,
      leaves: 4,
    },
    { title: 'RECALLS', text: ({ recalls }) => String(recalls || ''), isNumber: true, leaves: 2 },
    {
      title: 'HEALTH',
      text: (row) => (row.ok === undefined ? '' : `${healthIn(row)} ${row.problems?.[0]?.rule ?? ''}`),
      style: (row) => HEALTH_STYLES[healthIn(row)],
      leaves: 6,
    },
  ]
}
