import { type Command, Option } from 'commander'
import { locateLogs } from '../../offline/home/locate.ts'
import type { Repair } from '../../offline/mend/repair.ts'
import { opens } from '../../offline/verify/verdict.ts'
import { RESTART, type RepairFlags, describeRepair, giveUp } from '../repair-report.ts'
import { EXIT, type Shell, UsageError } from '../shell.ts'
import { oneLine } from '../text.ts'
import { addWriteFlags, writeOptions } from '../write-options.ts'

export function addRepair(program: Command, shell: Shell): void {
  const command = shell
    .command(program, 'repair [logs...]', 'repair logs so that DSH 0.2 opens them', [
      'repair --all',
      'repair --all --write',
      'repair 3b66 --write',
      'repair session.jsonl.zstd --out repaired.jsonl.zstd',
    ])
    .option('--all', 'every session of the home')
    .option('--verbose', 'with --all, list every session with each of its fixes')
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
    .action(async (names: string[], options: RepairFlags) => {
      if (names.length > 0 === !!options.all)
        throw new UsageError('name the logs to repair, or else pass --all')
      if (options.out !== undefined && names.length > 1) throw new UsageError('--out takes one log')
      if (options.all) await (await import('./repair-all.ts')).repairAll(shell, options)
      else await repairNamed(shell, names, options)
    })
}

async function repairNamed(shell: Shell, names: readonly string[], options: RepairFlags): Promise<void> {
  const { repairLog } = await import('../../offline/mend/repair.ts')
  const { home, root, json, out, write, foreignType: foreignTypes } = options
  const logs = (await Promise.all(names.map((name) => locateLogs(name, options)))).flat()
  const stage = write || out !== undefined ? 'repairing' : 'to repair'
  const onPlan = json
    ? undefined
    : (plan: Repair) => shell.out.print(describeRepair(shell, plan, options, stage))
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

function describeOutcome({ fixes, written, backup }: Repair): string[] {
  if (backup) return [`Repaired. The old log is kept as ${backup}`, RESTART]
  if (written) return [`Written to ${written}`]
  return fixes.length > 0
    ? ['Nothing was written. Pass --write to repair it in place, or --out for a copy.']
    : []
}
