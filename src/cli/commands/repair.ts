import { type Command, Option } from 'commander'
import { LogError, describeProblem } from '../../log/problem.ts'
import { type LocatedLog, locateLogs } from '../../offline/locate.ts'
import type { Repair } from '../../offline/repair.ts'
import { count } from '../../offline/words.ts'
import type { WriteOptions } from '../../offline/write-access.ts'
import { failureOf } from '../failure.ts'
import type { Output } from '../output.ts'
import { EXIT, type Shell, UsageError } from '../shell.ts'
import { oneLine } from '../text.ts'
import { type WriteFlags, addWriteFlags, writeOptions } from '../write-options.ts'

interface Options extends WriteFlags {
  readonly out?: string
}

const MOST_FIXES_SHOWN = 20

export function addRepair(program: Command, shell: Shell): void {
  const command = shell.command(program, 'repair <logs...>', 'heal what plugins and crashes did', [
    'repair 3b66',
    'repair 3b66 --write',
    'repair session.jsonl.zstd --out healed.jsonl.zstd',
  ])
  addWriteFlags(command)
    .addOption(new Option('--out <file>', 'write the result to a new file instead').conflicts('write'))
    .option('--json', 'print a line of JSON for each log')
    .action(async (names: string[], options: Options) => {
      if (options.out !== undefined && names.length > 1) throw new UsageError('--out takes one log')
      const logs = (await Promise.all(names.map((name) => locateLogs(name, options)))).flat()
      const access = writeOptions(shell, options)
      for (const log of options.out === undefined ? logs : logs.slice(0, 1)) {
        await repair(shell, log, options, access).catch((error: unknown) =>
          giveUp(shell, log, error, options),
        )
      }
    })
}

async function repair(shell: Shell, log: LocatedLog, options: Options, access: WriteOptions): Promise<void> {
  const { repairLog } = await import('../../offline/repair.ts')
  const { json, out, write } = options
  const onPlan = json ? undefined : (plan: Repair) => shell.out.print(describePlan(plan, shell.out))
  const result = await repairLog(log, {
    ...access,
    home: options.home,
    root: options.root,
    onPlan,
    ...(out === undefined ? { write } : { out }),
  })
  if (!result.ok || result.obstacle) shell.status = EXIT.refused
  await (json ? shell.out.printJson(result) : shell.out.print(describeOutcome(result).map(oneLine)))
}

/** One log's failure does not keep the others from their repair. */
async function giveUp(shell: Shell, { file }: LocatedLog, error: unknown, { json }: Options): Promise<void> {
  const { code, message, advice } = failureOf(error)
  if (json) await shell.out.printJson({ file, ok: false, error: { code, message } })
  await shell.fail(error instanceof LogError ? `${file}: ${advice}` : advice)
}

function describePlan({ file, fixes, problems, obstacle }: Repair, out: Output): string[] {
  const word =
    fixes.length > 0
      ? out.paint('yellow', 'to repair')
      : problems.length > 0
        ? out.paint('red', 'cannot repair')
        : out.paint('green', 'nothing to repair in')
  const hidden = fixes.length - MOST_FIXES_SHOWN
  return [
    `${word} ${oneLine(file)}`,
    ...fixes
      .slice(0, MOST_FIXES_SHOWN)
      .map(({ kind, ...fix }) => `  fix: ${oneLine(describeProblem({ rule: kind, ...fix }))}`),
    ...(hidden > 0 ? [`  and ${count(hidden, 'more change')}; --json lists them all`] : []),
    ...problems.map((problem) => `  stays: ${oneLine(describeProblem(problem))}`),
    ...(obstacle ? [`  left untouched: ${oneLine(obstacle)}`] : []),
  ]
}

function describeOutcome({ fixes, written, backup }: Repair): string[] {
  if (backup) return [`Repaired. The old log is kept as ${backup}`]
  if (written) return [`Written to ${written}`]
  return fixes.length > 0
    ? ['Nothing was written. Pass --write to repair it in place, or --out for a copy.']
    : []
}
