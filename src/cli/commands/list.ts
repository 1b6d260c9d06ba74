import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { listRoot } from '../../log/store/home.ts'
import { rootFrom } from '../../offline/home/locate.ts'
import type { SessionSummary } from '../../offline/read/summary.ts'
import { sizeOf, timeOf } from '../../offline/words.ts'
import { HEALTH_STYLES, healthOf } from '../health.ts'
import { Progress } from '../progress.ts'
import type { CommonOptions, Shell } from '../shell.ts'
import { shortIds } from '../short-ids.ts'
import type { Column } from '../table.ts'

interface Options extends CommonOptions {
  readonly health?: true
}

export function addList(program: Command, shell: Shell): void {
  shell
    .command(program, 'list', 'list the sessions, the newest first', ['list', 'list --health', 'list --json'])
    .option('--health', 'verify each session too')
    .option('--json', 'print a line of JSON for each session')
    .action(async (options: Options) => {
      const { listSessions } = await import('../../offline/home/list.ts')
      const progress = new Progress(shell.err)
      const sessions = await listSessions({ ...options, onProgress: progress.update }).finally(() =>
        progress.end(),
      )
      const root = rootFrom(options)
      for (const { path, message } of existsSync(root) ? listRoot(root).unreadable : [])
        await shell.warn(`${path} is not listed: ${message}`)
      if (sessions.length === 0) await shell.warn(`there are no sessions in ${root}`)
      else if (options.json) await shell.out.printJsonLines(sessions)
      else await shell.out.printTable(columnsFor(sessions, shell.out.isTerminal), sessions)
    })
}

function columnsFor(sessions: readonly SessionSummary[], isTerminal: boolean): Column<SessionSummary>[] {
  const names = isTerminal ? shortIds(sessions.map(({ id }) => id)) : undefined
  const health: Column<SessionSummary> = {
    title: 'HEALTH',
    text: ({ ok, problems = [] }) =>
      ok === undefined ? '' : `${healthOf({ ok, problems })} ${problems[0]?.rule ?? ''}`,
    style: ({ ok = true, problems = [] }) => HEALTH_STYLES[healthOf({ ok, problems })],
  }
  return [
    { title: 'ID', text: ({ id }) => names?.get(id) ?? id, style: () => 'cyan' },
    {
      title: 'TITLE',
      text: ({ title, isSubagent }) => `${isSubagent ? '(subagent) ' : ''}${title ?? '-'}`,
      least: 20,
    },
    { title: 'FOLDER', text: ({ cwd }) => cwd ?? '-', least: 14, position: 'start', leaves: 3 },
    { title: 'UPDATED', text: ({ updatedAt }) => timeOf(updatedAt, 'local'), leaves: 1 },
    { title: 'SIZE', text: ({ bytes }) => sizeOf(bytes), isNumber: true, leaves: 2 },
    { title: 'RECALLS', text: ({ recalls }) => String(recalls ?? '-'), isNumber: true, leaves: 4 },
    ...(sessions.some(({ ok }) => ok !== undefined) ? [health] : []),
  ]
}
