/** What the commands that change a log in place have in common. */
import { createInterface } from 'node:readline'
import type { Command } from 'commander'
import type { WriteOptions } from '../offline/home/write-access.ts'
import type { Progress } from './progress.ts'
import type { CommonOptions, Shell } from './shell.ts'

export interface WriteFlags extends CommonOptions {
  readonly write?: true
  readonly dshStopped?: true
}

export const DSH_STOPPED = ['--dsh-stopped', 'DSH is not running (needed where no lock can show it)'] as const

export function addWriteFlags(command: Command): Command {
  return command
    .option('--write', 'change the log; without it, only say what would happen')
    .option(...DSH_STOPPED)
}

/** At a terminal, the user is asked instead of having to pass `--dsh-stopped`; once, however many logs there are. */
export function writeOptions(shell: Shell, { dshStopped }: WriteFlags, progress?: Progress): WriteOptions {
  if (dshStopped || !canAsk(shell)) return { dshStopped }
  let answer: Promise<boolean> | undefined
  const ask = (): Promise<boolean> => {
    progress?.end()
    return confirm(shell, 'No lock can show whether DSH is running. Is it stopped?')
  }
  return { dshStopped: () => (answer ??= ask()) }
}

export function canAsk({ host: { stdin, stderr } }: Shell): boolean {
  return stdin.isTTY === true && stderr.isTTY === true
}

export async function confirm(shell: Shell, question: string): Promise<boolean> {
  await shell.err.write(`${question} [y/N] `)
  if (shell.host.stdin.readableEnded) return false
  const lines = createInterface({ input: shell.host.stdin })
  const { value = '' } = await lines[Symbol.asyncIterator]().next()
  lines.close()
  return /^y(?:es)?$/i.test(value.trim())
}
