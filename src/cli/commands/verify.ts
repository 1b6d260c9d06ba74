import { basename, dirname } from 'node:path'
import type { Command } from 'commander'
import { describeProblem } from '../../log/problem.ts'
import { rootFrom } from '../../offline/locate.ts'
import type { Verdict } from '../../offline/verdict.ts'
import { count } from '../../offline/words.ts'
import type { Output } from '../output.ts'
import { Progress } from '../progress.ts'
import { type CommonOptions, EXIT, type Shell } from '../shell.ts'
import { oneLine } from '../text.ts'

interface Options extends CommonOptions {
  readonly strict?: true
}

export const HEALTH_STYLES = { ok: 'green', warning: 'yellow', refused: 'red' } as const
type Health = keyof typeof HEALTH_STYLES

export function healthOf({ ok, problems }: Pick<Verdict, 'ok' | 'problems'>): Health {
  if (!ok) return 'refused'
  return problems.length > 0 ? 'warning' : 'ok'
}

export function addVerify(program: Command, shell: Shell): void {
  shell
    .command(program, 'verify [logs...]', 'say whether DSH would open each log, or every session', [
      'verify',
      'verify session.jsonl.zstd export.zip',
      "verify --json | jq 'select(.ok | not)'",
    ])
    .option('--strict', 'fail on warnings too')
    .option('--json', 'print a line of JSON for each log')
    .action((names: string[], options: Options) => verify(names, options, shell))
}

async function verify(names: string[], options: Options, shell: Shell): Promise<void> {
  const { verifyLogs } = await import('../../offline/verify-all.ts')
  const { out } = shell
  const progress = new Progress(shell.err)
  const tally = { ok: 0, warning: 0, refused: 0 }
  try {
    for await (const verdict of verifyLogs(names, { ...options, onProgress: progress.update })) {
      const health = healthOf(verdict)
      tally[health]++
      if (health === 'refused' || (options.strict && health === 'warning')) shell.status = EXIT.refused
      await progress.above(() =>
        options.json
          ? out.printJson(verdict)
          : out.print(describe(verdict, out, names.length === 0 && out.isTerminal)),
      )
    }
  } finally {
    progress.end()
  }
  const total = tally.ok + tally.warning + tally.refused
  if (total === 0) await shell.warn(`there are no sessions in ${rootFrom(options)}`)
  if (total > 1 && !options.json)
    await out.print([
      '',
      `${count(total, 'log')}: ${tally.ok} ok, ${tally.warning} with warnings, ${tally.refused} refused`,
    ])
}

/** Someone who looks over a whole home needs a session's long path only if something is wrong with it. */
function describe(verdict: Verdict, out: Output, isOverview: boolean): string[] {
  const { file, format, ok, events, problems, checked } = verdict
  const health = healthOf(verdict)
  const indent = ' '.repeat('refused '.length)
  const name = isOverview && health === 'ok' ? basename(dirname(file)) : file
  const facts = ok ? ` ${out.paint('dim', `(v${format}, ${count(events, 'event')})`)}` : ''
  const healed = new Set(problems.flatMap(({ rule, repairable }) => (repairable ? rule : [])))
  return [
    `${out.paint(HEALTH_STYLES[health], health)}${indent.slice(health.length)}${oneLine(name)}${facts}`,
    ...problems.map((problem) => indent + oneLine(describeProblem(problem))),
    ...(healed.size > 0 ? [`${indent}"dsh-recall repair" heals ${[...healed].join(', ')}`] : []),
    ...(checked ? [indent + out.paint('dim', `checked: ${checked}`)] : []),
  ]
}
