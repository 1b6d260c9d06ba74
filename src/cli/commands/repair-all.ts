/** `repair --all`: it goes through the whole home, and then sums up what it did. */
import { rootFrom } from '../../offline/home/locate.ts'
import type { FailedRepair } from '../../offline/mend/repair-all.ts'
import type { Repair } from '../../offline/mend/repair.ts'
import { opens } from '../../offline/verify/verdict.ts'
import { count } from '../../offline/words.ts'
import { commandLine, foreignTypeFlags, relocateAdvice, writeFlagsFor } from '../advice.ts'
import { failureOf } from '../failure.ts'
import { type Mention, overviewLines } from '../overview.ts'
import { Progress } from '../progress.ts'
import { RESTART, type RepairFlags, describeRepair, giveUp, whatIsLeft } from '../repair-report.ts'
import { EXIT, type Shell } from '../shell.ts'
import { oneLine } from '../text.ts'
import { writeOptions } from '../write-options.ts'

type Outcome = 'repaired' | 'sound' | 'refused' | 'failed' | 'unconfirmed'
type Tally = Record<Outcome, number>

export async function repairAll(shell: Shell, options: RepairFlags): Promise<void> {
  const { repairHome } = await import('../../offline/mend/repair-all.ts')
  const { home, root, json, write, verbose, foreignType: foreignTypes } = options
  const progress = new Progress(shell.err)
  const tally: Tally = { repaired: 0, sound: 0, refused: 0, failed: 0, unconfirmed: 0 }
  const formats: number[] = []
  const results: Repair[] = []
  const fromWindows: Repair[] = []
  const onPlan = (plan: Repair): void => {
    if (plan.fixes.length > 0) formats.push(plan.format)
    if (plan.windowsFolder !== undefined) fromWindows.push(plan)
  }
  const access = writeOptions(shell, options, progress)
  try {
    for await (const result of repairHome({
      home,
      root,
      write,
      foreignTypes,
      onPlan,
      onProgress: progress.update,
      ...access,
    })) {
      const outcome = outcomeOf(result)
      tally[outcome]++
      if (outcome !== 'repaired' && outcome !== 'sound') shell.status = EXIT.refused
      await progress.above(async () => {
        // The summary says it once for all that wait for --dsh-stopped.
        if ('error' in result)
          return json || outcome === 'failed' ? giveUp(shell, result.file, result.error, options) : undefined
        if (json) return shell.out.printJson(result)
        if (result.fixes.length + result.problems.length === 0) return
        if (verbose)
          return shell.out.print(describeRepair(shell, result, options, write ? 'repaired' : 'to repair'))
        results.push(result)
      })
    }
  } finally {
    progress.end()
  }
  if (Object.values(tally).every((amount) => amount === 0))
    return shell.warn(`there are no sessions in ${rootFrom(options)}`)
  if (json) return
  const again = commandLine(
    shell,
    options,
    'repair',
    '--all',
    ...foreignTypeFlags(foreignTypes),
    ...writeFlagsFor(formats),
  )
  await shell.out.print([
    ...(verbose ? [''] : []),
    ...summary(tally, options, again),
    ...relocateAdvice(fromWindows, (...words) => commandLine(shell, options, ...words)),
    ...(await overview(shell, results, options)),
  ])
}

function outcomeOf(result: Repair | FailedRepair): Outcome {
  if ('error' in result)
    return failureOf(result.error).code === 'dsh-may-be-running' ? 'unconfirmed' : 'failed'
  return !opens(result) ? 'refused' : result.fixes.length > 0 ? 'repaired' : 'sound'
}

function summary(
  { repaired, sound, refused, failed, unconfirmed }: Tally,
  { write }: RepairFlags,
  again: string,
): string[] {
  const parts = [
    [repaired, write ? 'repaired' : 'to repair'],
    [unconfirmed, 'not written, since no lock shows whether DSH is running'],
    [sound, 'with nothing to repair'],
    [refused, 'that DSH 0.2 will still refuse'],
    [failed, 'that could not be read or written'],
  ] as const
  const total = repaired + sound + refused + failed + unconfirmed
  const said = parts.flatMap(([amount, words]) => (amount > 0 ? `${amount} ${words}` : []))
  const lines = [`${count(total, 'session')}: ${said.join('; ')}.`]
  if (repaired > 0 && write)
    lines.push(
      'Each old log is kept beside the new one, and "dsh-recall restore --all" puts them back.',
      RESTART,
    )
  if (write ? unconfirmed > 0 : repaired > 0)
    lines.push(`${write ? '' : 'Nothing was written. '}Stop DSH, then run: ${again}`)
  return lines
}

/** The repaired sessions, each kind of fix once, and then the sessions that still have something wrong. */
async function overview(shell: Shell, results: readonly Repair[], options: RepairFlags): Promise<string[]> {
  const fixed = results.filter((result) => opens(result) && result.fixes.length > 0)
  const done = fixed.map(({ file }): Mention => {
    return options.write
      ? { file, status: 'Repaired', style: 'green' }
      : { file, status: 'To repair', style: 'yellow' }
  })
  const firstOfEachKind = fixed.flatMap(({ fixes }) =>
    [...Map.groupBy(fixes, ({ kind }) => kind).values()].flatMap(([fix]) => fix ?? []),
  )
  const fixLines = [...Map.groupBy(firstOfEachKind, ({ kind }) => kind)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([kind, alike]) =>
      oneLine(`${kind} in ${count(alike.length, 'session')}, such as: ${alike[0]?.message}`),
    )
  const left = results
    .filter(({ problems }) => problems.length > 0)
    .sort((a, b) => Number(opens(a)) - Number(opens(b)))
    .map((result): Mention => ({
      file: result.file,
      ...(opens(result)
        ? { status: 'Still harmed', style: 'yellow' }
        : { status: 'Still refused', style: 'red' }),
      details: (name) => whatIsLeft(shell, result, name, options),
    }))
  return [
    ...(await overviewLines(shell.out, done, options)),
    ...(fixLines.length > 0 ? ['', 'The fixes:', ...fixLines.map((line) => `  ${line}`)] : []),
    ...(await overviewLines(shell.out, left, options)),
  ]
}
