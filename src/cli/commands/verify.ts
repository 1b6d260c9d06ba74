import { basename, dirname } from 'node:path'
import type { Command } from 'commander'
import { rootFrom } from '../../offline/home/locate.ts'
import { type Verdict, isOfPlace, opens } from '../../offline/verify/verdict.ts'
import { count } from '../../offline/words.ts'
import { commandLine, problemLines, recallAdvice, unknownTypeAdvice, writeFlagsFor } from '../advice.ts'
import type { Output } from '../output.ts'
import { Progress } from '../progress.ts'
import { type CommonOptions, EXIT, type Shell } from '../shell.ts'
import { oneLine } from '../text.ts'

interface Options extends CommonOptions {
  readonly strict?: true
}

type CommandLine = (...words: string[]) => string

export const HEALTH_STYLES = { ok: 'green', warning: 'yellow', refused: 'red' } as const
type Health = keyof typeof HEALTH_STYLES

export function healthOf(verdict: Pick<Verdict, 'ok' | 'upgrades' | 'problems'>): Health {
  const { ok, problems } = verdict
  // A listing has the problems, but not `upgrades`.
  if (!opens(verdict) || problems.some(({ stage }) => stage)) return 'refused'
  return problems.length > 0 || !ok ? 'warning' : 'ok'
}

export function addVerify(program: Command, shell: Shell): void {
  shell
    .command(program, 'verify [logs...]', 'say whether DSH 0.2 would open each log, or every session', [
      'verify',
      'verify session.jsonl.zstd export.zip',
      "verify --json | jq 'select(.ok == false or .upgrades == false)'",
    ])
    .option('--strict', 'fail on warnings too')
    .option('--json', 'print a line of JSON for each log')
    .action((names: string[], options: Options) => verify(names, options, shell))
}

async function verify(names: string[], options: Options, shell: Shell): Promise<void> {
  const { verifyLogs } = await import('../../offline/verify/verify-all.ts')
  const { out } = shell
  const command: CommandLine = (...words) => commandLine(shell, options, ...words)
  const progress = new Progress(shell.err)
  const isHome = names.length === 0
  const tally: Tallied[] = []
  try {
    for await (const verdict of verifyLogs(names, { ...options, onProgress: progress.update })) {
      const health = healthOf(verdict)
      tally.push({
        health,
        prospect: prospectOf(verdict),
        format: verdict.format,
        mayBeLater: verdict.unknownTypes !== undefined,
      })
      if (health === 'refused' || (options.strict && health === 'warning')) shell.status = EXIT.refused
      await progress.above(() =>
        options.json ? out.printJson(verdict) : out.print(describe(verdict, out, isHome, command)),
      )
    }
  } finally {
    progress.end()
  }
  if (tally.length === 0) await shell.warn(`there are no sessions in ${rootFrom(options)}`)
  else if (!options.json && (isHome || tally.length > 1 || tally[0]?.prospect !== 'none'))
    await out.print(['', ...summary(tally, names, command)])
}

/** What a repair would do for the log. It is `untried` on one that is too large to try in passing. */
function prospectOf({ repairable, format, problems }: Verdict): 'mends' | 'untried' | 'none' {
  if (repairable !== undefined) return repairable ? 'mends' : 'none'
  return format === null || problems.every(isOfPlace) ? 'none' : 'untried'
}

function describe(verdict: Verdict, out: Output, isHome: boolean, command: CommandLine): string[] {
  const { file, format, ok, upgrades, events, problems, notes = [], checked, unknownTypes } = verdict
  const health = healthOf(verdict)
  const indent = ' '.repeat('refused '.length)
  // Someone who looks over a whole home needs a session's long path only if something is wrong with it.
  const name = isHome && out.isTerminal && health === 'ok' ? basename(dirname(file)) : file
  const split = upgrades === !ok ? `; ${ok ? 'only DSH 0.1' : 'only DSH 0.2'} opens it` : ''
  const facts = ok || upgrades ? ` (v${format}${ok ? `, ${count(events, 'event')}` : ''}${split})` : ''
  const fixable = new Set(problems.flatMap(({ rule, repairable }) => (repairable ? rule : [])))
  const isLost =
    health === 'refused' && verdict.repairable === false && !unknownTypes && !problems.some(isOfPlace)
  return [
    `${out.paint(HEALTH_STYLES[health], health)}${indent.slice(health.length)}${oneLine(name)}${out.tint('dim', facts)}`,
    ...[
      ...problemLines(problems),
      ...(fixable.size > 0 ? [`"dsh-recall repair" fixes ${[...fixable].join(', ')}`] : []),
      ...(ok && fixable.size === 0 ? recallAdvice(file, problems, command) : []),
      ...(unknownTypes ? unknownTypeAdvice(file, unknownTypes, command) : []),
      ...(isLost ? [`no repair opens it; to save what can be read: ${command('export', file)}`] : []),
      ...notes.map((note) => out.paint('dim', `note: ${note}`)),
      ...(checked ? [out.paint('dim', `checked: ${checked}`)] : []),
    ].map((line) => indent + line),
  ]
}

interface Tallied {
  readonly health: Health
  readonly prospect: ReturnType<typeof prospectOf>
  readonly format: number | null
  readonly mayBeLater: boolean
}

function summary(tally: readonly Tallied[], names: readonly string[], command: CommandLine): string[] {
  const of = (health: Health, prospect?: Tallied['prospect']): number =>
    tally.filter((log) => log.health === health && (prospect ?? log.prospect) === log.prospect).length
  const [refused, harmed] = [of('refused'), of('warning')]
  const untried = of('refused', 'untried')
  const later = tally.filter(({ mayBeLater }) => mayBeLater).length
  const toRepair = tally.filter(({ prospect }) => prospect !== 'none')
  const flags = writeFlagsFor(toRepair.flatMap(({ format }) => format ?? []))
  const repair = command('repair', ...(names.length > 0 ? names : ['--all']), ...flags)
  const lines = [
    `DSH 0.2 opens ${tally.length - refused} of ${count(tally.length, names.length > 0 ? 'log' : 'session')}.`,
    refused > 0 && `It refuses ${refused}, of which ${of('refused', 'mends')} can be mended.`,
    later > 0 && `A later DSH may open ${later} of those, whose event types we do not know.`,
    untried > 0 && `Only a repair can tell for ${untried}, which verify did not try to repair.`,
    harmed > 0 && `It opens ${harmed} with warnings, of which ${of('warning', 'mends')} can be mended.`,
    toRepair.length > 0 && `Stop DSH, then run: ${repair}`,
  ]
  return lines.filter((line) => line !== false)
}
