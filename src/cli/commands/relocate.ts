import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import type { Relocation } from '../../offline/mend/relocate.ts'
import { count } from '../../offline/words.ts'
import { failureOf } from '../failure.ts'
import { EXIT, type Shell, UsageError } from '../shell.ts'
import { oneLine } from '../text.ts'
import { type WriteFlags, addWriteFlags, writeOptions } from '../write-options.ts'

interface Options extends WriteFlags {
  readonly from?: string
  readonly to: string
}

export function addRelocate(program: Command, shell: Shell): void {
  const command = shell
    .command(program, 'relocate [logs...]', 'point sessions at another folder', [
      'relocate --from E:/work --to /home/me/work',
      'relocate --from old-name --to new-name --write',
      'relocate 3b66 --to . --write',
    ])
    .option('--from <folder>', 'every session that works in this folder or below it')
    .requiredOption('--to <folder>', 'the folder that takes its place, which must exist')
  addWriteFlags(command)
    .option('--json', 'print a line of JSON for each session')
    .action((names: string[], options: Options) => {
      if (names.length > 0 === (options.from !== undefined))
        throw new UsageError('name the sessions to relocate, or else pass --from')
      return relocate(shell, names, options)
    })
}

async function relocate(shell: Shell, logs: readonly string[], options: Options): Promise<void> {
  const { relocateSessions } = await import('../../offline/mend/relocate.ts')
  const { from, to, home, root, write, json } = options
  const settings = { home, root, write, ...writeOptions(shell, options) }
  const done: Relocation[] = []
  const said = new Set<string>()
  for await (const result of relocateSessions(from === undefined ? { logs, to } : { from, to }, settings)) {
    const { error, ...rest } = result
    if (!error) {
      done.push(result)
      if (json) await shell.out.printJson({ ...rest, ok: true })
      continue
    }
    const { code, message, advice } = failureOf(error)
    if (json) await shell.out.printJson({ ...rest, ok: false, error: { code, message } })
    // All sessions wait for --dsh-stopped alike, so that is said once.
    const line = code === 'dsh-may-be-running' ? advice : `${result.id}: ${advice}`
    if (!said.has(line)) await shell.fail(line, EXIT.refused)
    said.add(line)
  }
  if (!json && done.length > 0) await shell.out.print(summary(done, options))
}

function summary(done: readonly Relocation[], { write }: Options): string[] {
  const due = done.filter(({ from, to }) => from !== to)
  if (due.length === 0) return ['Nothing to do: that is the working directory already.']
  const byFolders = Map.groupBy(
    due,
    ({ from, to }) => `from ${from} to ${to}${existsSync(to) ? '' : ' (create that folder)'}`,
  )
  return [
    ...[...byFolders].map(([folders, { length }]) =>
      oneLine(`${write ? 'Relocated' : 'Would relocate'} ${count(length, 'session')} ${folders}`),
    ),
    write
      ? 'Each old log is kept beside the new one, and "dsh-recall restore ID" puts it back.'
      : 'Nothing was written. Stop DSH, then pass --write.',
  ]
}
