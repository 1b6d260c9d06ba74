/** How `repair` tells of one log. */
import { LogError, describeProblem } from '../log/problem.ts'
import type { Repair } from '../offline/mend/repair.ts'
import { opens } from '../offline/verify/verdict.ts'
import { commandLine, firstOfEach, problemLines, unknownTypeAdvice } from './advice.ts'
import { failureOf } from './failure.ts'
import type { Shell } from './shell.ts'
import { oneLine } from './text.ts'
import type { WriteFlags } from './write-options.ts'

export interface RepairFlags extends WriteFlags {
  readonly all?: true
  readonly out?: string
  readonly foreignType?: string[]
  readonly verbose?: true
}

/** DSH keeps a copy of the cache in memory. */
export const RESTART = 'If DSH is running, restart it before you open a repaired session.'

/** `stage` says how far the fixes have got, if there are any. */
export function describeRepair(
  shell: Shell,
  repair: Repair,
  options: RepairFlags,
  stage: 'to repair' | 'repairing' | 'repaired',
): string[] {
  const { file, fixes } = repair
  const word =
    fixes.length > 0
      ? shell.out.paint(stage === 'repaired' ? 'green' : 'yellow', stage)
      : opens(repair)
        ? shell.out.paint('green', 'nothing to repair in')
        : shell.out.paint('red', 'cannot repair')
  const fixLines = firstOfEach(
    fixes,
    ({ kind, message }) => kind + message.replace(/\d+/g, ''),
    ({ kind, ...fix }) => `fix: ${describeProblem({ rule: kind, ...fix })}`,
  )
  const lines = [...fixLines, ...whatIsLeft(shell, repair, file, options)]
  return [`${word} ${oneLine(file)}`, ...lines.map((line) => `  ${line}`)]
}

/** The problems that a repair leaves, and what to do about them. `name` is what the commands call the log. */
export function whatIsLeft(shell: Shell, repair: Repair, name: string, options: RepairFlags): string[] {
  const { fixes, problems, obstacle, unknownTypes } = repair
  const command = (...words: string[]): string => commandLine(shell, options, ...words)
  const when = fixes.length > 0 ? 'afterwards, ' : ''
  return [
    ...problemLines(problems).map((line) => `stays: ${line}`),
    ...(obstacle
      ? [`${fixes.length > 0 ? 'only for DSH 0.1' : 'left untouched'}: ${oneLine(obstacle)}`]
      : []),
    ...(opens(repair) && problems.length > 0
      ? [`${when}to see what else would help: ${command('verify', name)}`]
      : []),
    ...(unknownTypes ? unknownTypeAdvice(name, unknownTypes, command) : []),
    ...(obstacle && !opens(repair) ? [`to save what can be read: ${command('export', name)}`] : []),
  ]
}

/** Reports a log that could not be read or written, and fails the command. */
export async function giveUp(
  shell: Shell,
  file: string,
  error: unknown,
  { json }: WriteFlags,
): Promise<void> {
  const { code, message, advice } = failureOf(error)
  if (json) await shell.out.printJson({ file, ok: false, error: { code, message } })
  await shell.fail(error instanceof LogError ? `${file}: ${advice}` : advice)
}
