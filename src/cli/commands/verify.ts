import type { Command } from 'commander'
import type { Problem } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import { TROUBLES, troubleOf } from '../../log/rules/troubles.ts'
import { rootFrom } from '../../offline/home/locate.ts'
import { type Verdict, isOfPlace } from '../../offline/verify/verdict.ts'
import { count } from '../../offline/words.ts'
import {
  commandLine,
  cureAdvice,
  foreignTypeFlags,
  problemLines,
  relocateAdvice,
  unknownTypeAdvice,
  writeFlagsFor,
} from '../advice.ts'
import { HEALTH_STYLES, type Health, healthOf, prospectOf } from '../health.ts'
import type { Output } from '../output.ts'
import type { Mention } from '../overview.ts'
import { Progress } from '../progress.ts'
import { type CommonOptions, EXIT, type Shell } from '../shell.ts'
import { oneLine } from '../text.ts'

interface Options extends CommonOptions {
  readonly strict?: true
  readonly verbose?: true
}

const isFromWindows = ({ rule }: Problem): boolean => rule === Rule.ownSystem

type CommandLine = (...words: string[]) => string

export function addVerify(program: Command, shell: Shell): void {
  shell
    .command(program, 'verify [logs...]', 'say whether DSH 0.2 would open each log, or every session', [
      'verify',
      'verify session.jsonl.zstd export.zip',
      'verify --json',
    ])
    .option('--strict', 'fail on warnings too')
    .option('--verbose', 'list every session of the home, with each of its problems')
    .option('--json', 'print a line of JSON for each log')
    .action((names: string[], options: Options) => verify(names, options, shell))
}

async function verify(names: string[], options: Options, shell: Shell): Promise<void> {
  const { verifyLogs } = await import('../../offline/verify/verify-all.ts')
  const { out } = shell
  const command: CommandLine = (...words) => commandLine(shell, options, ...words)
  const progress = new Progress(shell.err)
  const isOverview = names.length === 0 && !options.verbose
  const verdicts: Verdict[] = []
  try {
    for await (const verdict of verifyLogs(names, { ...options, onProgress: progress.update })) {
      verdicts.push(verdict)
      const health = healthOf(verdict)
      if (health === 'refused' || (options.strict && health === 'warning')) shell.status = EXIT.refused
      if (options.json) await progress.above(() => out.printJson(verdict))
      else if (!isOverview) await progress.above(() => out.print(describe(verdict, out, command)))
    }
  } finally {
    progress.end()
  }
  const [first] = verdicts
  if (!first) return shell.warn(`there are no sessions in ${rootFrom(options)}`)
  if (options.json) return
  if (isOverview)
    await out.print([
      ...summary(verdicts, names, command),
      ...(await overview(verdicts, out, options, command)),
    ])
  else if (
    names.length === 0 ||
    verdicts.length > 1 ||
    prospectOf(first) !== 'none' ||
    first.problems.some(isFromWindows)
  )
    await out.print(['', ...summary(verdicts, names, command)])
}

function describe(verdict: Verdict, out: Output, command: CommandLine): string[] {
  const {
    file,
    format,
    ok,
    upgrades,
    events,
    problems,
    notes = [],
    checked,
    unknownTypes,
    windowsFolder,
  } = verdict
  const health = healthOf(verdict)
  const indent = ' '.repeat('refused '.length)
  const split = upgrades === !ok ? `; ${ok ? 'only DSH 0.1' : 'only DSH 0.2'} opens it` : ''
  const facts = ok || upgrades ? ` (v${format}${ok ? `, ${count(events, 'event')}` : ''}${split})` : ''
  const fixable = new Set(problems.flatMap(({ rule, repairable }) => (repairable ? rule : [])))
  return [
    `${out.paint(HEALTH_STYLES[health], health)}${indent.slice(health.length)}${oneLine(file)}${out.tint('dim', facts)}`,
    ...[
      ...problemLines(problems),
      ...(fixable.size > 0 ? [`"dsh-recall repair" fixes ${[...fixable].join(', ')}`] : []),
      ...(unknownTypes ? unknownTypeAdvice(file, unknownTypes, command) : []),
      ...adviceBeyondRepair(verdict, file, command),
      ...(windowsFolder !== undefined && !problems.some(isFromWindows)
        ? [oneLine(`only DSH on Windows opens this log, because its working directory is ${windowsFolder}`)]
        : []),
      ...notes.map((note) => out.paint('dim', `note: ${note}`)),
      ...(checked ? [out.paint('dim', `checked: ${checked}`)] : []),
    ].map((line) => indent + line),
  ]
}

/** What to do about a log that a repair does not help. `name` is what the commands call it. */
function adviceBeyondRepair(verdict: Verdict, name: string, command: CommandLine): string[] {
  const { ok, problems, repairable, unknownTypes } = verdict
  const isLost =
    healthOf(verdict) === 'refused' && repairable === false && !unknownTypes && !problems.some(isOfPlace)
  return [
    ...(ok && !problems.some((problem) => problem.repairable) ? cureAdvice(name, problems, command) : []),
    ...(isLost ? [`no repair opens it; to save what can be read: ${command('export', name)}`] : []),
  ]
}

const STATUSES = {
  refused: { repairs: 'Refused, and a repair helps', untried: 'Refused', none: 'Refused' },
  warning: { repairs: 'Harmed, and a repair helps', untried: 'Harmed', none: 'Harmed' },
}

/** The sessions that have something wrong, by their first problem, the refused ones first. Then each kind of note. */
async function overview(
  verdicts: readonly Verdict[],
  out: Output,
  options: Options,
  command: CommandLine,
): Promise<string[]> {
  const mentions = (['refused', 'warning'] as const).flatMap((health) =>
    verdicts
      .filter((verdict) => healthOf(verdict) === health)
      .map((verdict): Mention => {
        const { file, problems } = verdict
        const prospect = prospectOf(verdict)
        return {
          file,
          status: STATUSES[health][prospect],
          style: HEALTH_STYLES[health],
          cause: problems[0] && TROUBLES[troubleOf(problems[0])],
          details: (name) =>
            prospect === 'repairs' || problems.some(isFromWindows)
              ? []
              : [...problemLines(problems).slice(0, 1), ...adviceBeyondRepair(verdict, name, command)],
        }
      }),
  )
  const notes = Map.groupBy(
    verdicts.flatMap((verdict) => verdict.notes ?? []),
    (note) => note.replace(/".*"|\S*[\d/]\S*/g, ''),
  )
  const hint = '"dsh-recall verify ID" gives all the problems of one session, and --verbose those of all.'
  return [
    ...(mentions.length > 0
      ? [
          ...(await (await import('../overview.ts')).overviewLines(out, mentions, options)),
          '',
          out.paint('dim', hint),
        ]
      : []),
    ...[...notes.values()].map((alike) =>
      out.paint('dim', `A note on ${count(alike.length, 'session')}: ${alike[0]}`),
    ),
  ]
}

function summary(verdicts: readonly Verdict[], names: readonly string[], command: CommandLine): string[] {
  const of = (health: Health, prospect?: ReturnType<typeof prospectOf>): number =>
    verdicts.filter((log) => healthOf(log) === health && (!prospect || prospectOf(log) === prospect)).length
  const [refused, harmed] = [of('refused'), of('warning')]
  const untried = of('refused', 'untried')
  const later = verdicts.filter(({ unknownTypes }) => unknownTypes)
  const types = [...new Set(later.flatMap(({ unknownTypes = [] }) => unknownTypes))]
  const toRepair = verdicts.filter((verdict) => prospectOf(verdict) !== 'none')
  const flags = writeFlagsFor(toRepair.flatMap(({ format }) => format ?? []))
  const isHome = names.length === 0
  // Whether a repair opens these shows only once they are relocated.
  const toRelocate = verdicts.filter(({ problems }) => problems.some(isFromWindows))
  const onWindows = verdicts.filter((verdict) => verdict.windowsFolder && healthOf(verdict) !== 'refused')
  const lines = [
    `DSH 0.2 opens ${verdicts.length - refused} of ${count(verdicts.length, isHome ? 'session' : 'log')}.`,
    onWindows.length > 0 && `It opens ${onWindows.length} of those only on Windows.`,
    ...relocateAdvice(toRelocate, command),
    toRelocate.some(({ problems }) => problems.some(({ repairable }) => repairable)) &&
      'Some need a repair too, so verify them again afterwards.',
    refused > toRelocate.length &&
      `It refuses ${refused}, of which ${of('refused', 'repairs')} can be repaired.`,
    later.length > 0 && `A later DSH may open ${later.length} of those, whose event types we do not know.`,
    later.length > 0 &&
      isHome &&
      `If your DSH refuses them too, a plugin wrote those events: ${command('repair', '--all', ...foreignTypeFlags(types), ...flags)}`,
    untried > 0 && `Only a repair can tell for ${untried}, which verify did not try to repair.`,
    harmed > 0 && `It opens ${harmed} with warnings, of which ${of('warning', 'repairs')} can be repaired.`,
    toRepair.length > 0 &&
      `Stop DSH, then run: ${command('repair', ...(isHome ? ['--all'] : names), ...flags)}`,
  ]
  return lines.filter((line) => line !== false)
}
