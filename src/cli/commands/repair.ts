import { type Command, Option } from 'commander'
import { LogError, describeProblem } from '../../log/problem.ts'
import { locateLogs, rootFrom } from '../../offline/home/locate.ts'
import type { FailedRepair } from '../../offline/mend/repair-all.ts'
import type { Repair } from '../../offline/mend/repair.ts'
import { opens } from '../../offline/verify/verdict.ts'
import { count } from '../../offline/words.ts'
import {
  commandLine,
  firstOfEach,
  foreignTypeFlags,
  problemLines,
  recallAdvice,
  unknownTypeAdvice,
  writeFlagsFor,
} from '../advice.ts'
import { failureOf } from '../failure.ts'
import { Progress } from '../progress.ts'
import { EXIT, type Shell, UsageError } from '../shell.ts'
import { oneLine } from '../text.ts'
import { type WriteFlags, addWriteFlags, writeOptions } from '../write-options.ts'

interface Options extends WriteFlags {
  readonly all?: true
  readonly out?: string
  readonly foreignType?: string[]
}

/** DSH keeps a copy of the cache in memory. */
const RESTART = 'If DSH is running, restart it before you open a repaired session.'

export function addRepair(program: Command, shell: Shell): void {
  const command = shell
    .command(program, 'repair [logs...]', 'repair logs so that DSH 0.2 opens them', [
      'repair --all',
      'repair --all --write',
      'repair 3b66 --write',
      'repair session.jsonl.zstd --out repaired.jsonl.zstd',
    ])
    .option('--all', 'every session of the home')
    .option(
      '--foreign-type <type>',
      "take this unknown event type for a plugin's; may be repeated",
      (type, earlier?: string[]) => [...(earlier ?? []), type],
    )
  addWriteFlags(command)
    .addOption(
      new Option('--out <file>', 'write the result to a new file instead').conflicts(['write', 'all']),
    )
    .option('--json', 'print a line of JSON for each log')
    .action((names: string[], options: Options) => {
      if (names.length > 0 === !!options.all)
        throw new UsageError('name the logs to repair, or else pass --all')
      if (options.out !== undefined && names.length > 1) throw new UsageError('--out takes one log')
      return options.all ? repairAll(shell, options) : repairNamed(shell, names, options)
    })
}

async function repairNamed(shell: Shell, names: readonly string[], options: Options): Promise<void> {
  const { repairLog } = await import('../../offline/mend/repair.ts')
  const { home, root, json, out, write, foreignType: foreignTypes } = options
  const logs = (await Promise.all(names.map((name) => locateLogs(name, options)))).flat()
  const onPlan = json ? undefined : (plan: Repair) => shell.out.print(describePlan(shell, plan, options))
  const settings = {
    home,
    root,
    foreignTypes,
    onPlan,
    ...writeOptions(shell, options),
    ...(out === undefined ? { write } : { out }),
  }
  for (const log of out === undefined ? logs : logs.slice(0, 1)) {
    try {
      const result = await repairLog(log, settings)
      if (!opens(result)) shell.status = EXIT.refused
      await (json ? shell.out.printJson(result) : shell.out.print(describeOutcome(result).map(oneLine)))
    } catch (error) {
      // One log's failure does not keep the others from their repair.
      await giveUp(shell, log.file, error, options)
    }
  }
}

async function repairAll(shell: Shell, options: Options): Promise<void> {
  const { repairHome } = await import('../../offline/mend/repair-all.ts')
  const { home, root, json, write, foreignType: foreignTypes } = options
  const progress = new Progress(shell.err)
  const tally: Tally = { mended: 0, sound: 0, refused: 0, failed: 0, unconfirmed: 0 }
  const formats: number[] = []
  const onPlan = async (plan: Repair): Promise<void> => {
    if (plan.fixes.length > 0) formats.push(plan.format)
    if (json || plan.fixes.length + plan.problems.length === 0) return
    await progress.above(() => shell.out.print(describePlan(shell, plan, options)))
  }
  const access = writeOptions(shell, options, progress)
  const settings = { home, root, write, foreignTypes, onPlan, onProgress: progress.update, ...access }
  try {
    for await (const result of repairHome(settings)) {
      const outcome = outcomeOf(result)
      tally[outcome]++
      if (outcome !== 'mended' && outcome !== 'sound') shell.status = EXIT.refused
      await progress.above(async () => {
        if (!('error' in result)) return json && shell.out.printJson(result)
        // The summary says it once for all that wait for --dsh-stopped.
        if (json || outcome === 'failed') await giveUp(shell, result.file, result.error, options)
      })
    }
  } finally {
    progress.end()
  }
  const again = commandLine(
    shell,
    options,
    'repair',
    '--all',
    ...foreignTypeFlags(foreignTypes),
    ...writeFlagsFor(formats),
  )
  if (Object.values(tally).every((amount) => amount === 0))
    await shell.warn(`there are no sessions in ${rootFrom(options)}`)
  else if (!json) await shell.out.print(['', ...summary(tally, options, again)])
}

type Outcome = 'mended' | 'sound' | 'refused' | 'failed' | 'unconfirmed'
type Tally = Record<Outcome, number>

function outcomeOf(result: Repair | FailedRepair): Outcome {
  if ('error' in result)
    return failureOf(result.error).code === 'dsh-may-be-running' ? 'unconfirmed' : 'failed'
  return !opens(result) ? 'refused' : result.fixes.length > 0 ? 'mended' : 'sound'
}

function summary(
  { mended, sound, refused, failed, unconfirmed }: Tally,
  { write }: Options,
  again: string,
): string[] {
  const parts = [
    [mended, write ? 'repaired' : 'to repair'],
    [unconfirmed, 'not written, since no lock shows whether DSH is running'],
    [sound, 'with nothing to repair'],
    [refused, 'that DSH 0.2 will still refuse'],
    [failed, 'that could not be read or written'],
  ] as const
  const total = mended + sound + refused + failed + unconfirmed
  const said = parts.flatMap(([amount, words]) => (amount > 0 ? `${amount} ${words}` : []))
  const lines = [`${count(total, 'session')}: ${said.join('; ')}.`]
  if (mended > 0 && write)
    lines.push('Each old log is kept beside the new one, and "dsh-recall restore" puts it back.', RESTART)
  if (write ? unconfirmed > 0 : mended > 0)
    lines.push(`${write ? '' : 'Nothing was written. '}Stop DSH, then run: ${again}`)
  return lines
}

async function giveUp(shell: Shell, file: string, error: unknown, { json }: Options): Promise<void> {
  const { code, message, advice } = failureOf(error)
  if (json) await shell.out.printJson({ file, ok: false, error: { code, message } })
  await shell.fail(error instanceof LogError ? `${file}: ${advice}` : advice)
}

function describePlan(shell: Shell, plan: Repair, options: Options): string[] {
  const { file, fixes, problems, obstacle, unknownTypes } = plan
  const command = (...words: string[]): string => commandLine(shell, options, ...words)
  const word =
    fixes.length > 0
      ? shell.out.paint('yellow', 'to repair')
      : opens(plan)
        ? shell.out.paint('green', 'nothing to repair in')
        : shell.out.paint('red', 'cannot repair')
  const fixLines = firstOfEach(
    fixes,
    ({ kind, message }) => kind + message.replace(/\d+/g, ''),
    ({ kind, ...fix }) => describeProblem({ rule: kind, ...fix }),
  )
  return [
    `${word} ${oneLine(file)}`,
    ...[
      ...fixLines.map((line) => `fix: ${line}`),
      ...problemLines(problems).map((line) => `stays: ${line}`),
      ...(obstacle
        ? [`${fixes.length > 0 ? 'only for DSH 0.1' : 'left untouched'}: ${oneLine(obstacle)}`]
        : []),
      ...(opens(plan)
        ? recallAdvice(file, problems, command).map((line) =>
            fixes.length > 0 ? `afterwards, ${line}` : line,
          )
        : []),
      ...(unknownTypes ? unknownTypeAdvice(file, unknownTypes, command) : []),
      ...(obstacle && !opens(plan) ? [`to save what can be read: ${command('export', file)}`] : []),
    ].map((line) => `  ${line}`),
  ]
}

function describeOutcome({ fixes, written, backup }: Repair): string[] {
  if (backup) return [`Repaired. The old log is kept as ${backup}`, RESTART]
  if (written) return [`Written to ${written}`]
  return fixes.length > 0
    ? ['Nothing was written. Pass --write to repair it in place, or --out for a copy.']
    : []
}
