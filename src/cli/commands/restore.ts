import { type Command, Option } from 'commander'
import { count } from '../../offline/words.ts'
import { commandLine } from '../advice.ts'
import { failureOf } from '../failure.ts'
import type { Mention } from '../overview.ts'
import { Progress } from '../progress.ts'
import { EXIT, type Shell, UsageError } from '../shell.ts'
import { oneLine } from '../text.ts'
import { DSH_STOPPED, type WriteFlags, writeOptions } from '../write-options.ts'

interface Options extends WriteFlags {
  readonly all?: true
  readonly dryRun?: true
}

export function addRestore(program: Command, shell: Shell): void {
  shell
    .command(program, 'restore [log]', 'put back what the last repair or relocation replaced', [
      'restore 3b66',
      'restore --all --dry-run',
    ])
    .option('--all', 'the last repair of every session of the home')
    .option('--dry-run', 'only say what would happen')
    // It loses nothing, so it needs no --write. Whoever passes one from habit means the same.
    .addOption(new Option('--write').hideHelp().conflicts('dryRun'))
    .option(...DSH_STOPPED)
    .option('--json', 'print the result as JSON')
    .action((name: string | undefined, options: Options) => {
      if ((name !== undefined) === !!options.all)
        throw new UsageError('name the log to restore, or else pass --all')
      return name === undefined ? restoreAll(shell, options) : restoreOne(shell, name, options)
    })
}

async function restoreOne(shell: Shell, name: string, options: Options): Promise<void> {
  const { restoreLog } = await import('../../offline/mend/restore.ts')
  const { home, root, json, dryRun } = options
  const result = await restoreLog(name, { home, root, write: !dryRun, ...writeOptions(shell, options) })
  if (json) await shell.out.printJson(result.ok ? { ok: true, ...result.value } : result)
  if (!result.ok) return shell.fail(result.error.message, EXIT.refused)
  const { file, backup, restored } = result.value
  if (!json)
    await shell.out.print(oneLine(`${restored ? 'Restored' : 'Would restore'} ${file} from ${backup}`))
}

const WHY_LEFT = new Map<string | undefined, string>([
  ['later-events', 'The session has gone on since its repair.'],
  ['upgraded', 'DSH has upgraded the session since its repair.'],
  ['writer-held', 'DSH has the session open.'],
  ['dsh-may-be-running', 'No lock shows whether DSH is running.'],
])

async function restoreAll(shell: Shell, options: Options): Promise<void> {
  const { restoreHome } = await import('../../offline/mend/restore-all.ts')
  const { overviewLines } = await import('../overview.ts')
  const { home, root, json, dryRun } = options
  const progress = new Progress(shell.err)
  const settings = {
    home,
    root,
    write: !dryRun,
    onProgress: progress.update,
    ...writeOptions(shell, options, progress),
  }
  const status = dryRun ? 'Would restore' : 'Restored'
  const restored: Mention[] = []
  const left: (Mention & { code?: string })[] = []
  try {
    for await (const result of restoreHome(settings)) {
      const { file } = result
      if (result.ok) {
        restored.push({ file, status, style: 'green' })
        if (json) await progress.above(() => shell.out.printJson({ ok: true, ...result.value }))
        continue
      }
      const { code, message } = result.error instanceof Error ? failureOf(result.error) : result.error
      const cause = WHY_LEFT.get(code)
      left.push({
        file,
        status: 'Not restored',
        style: 'yellow',
        code,
        cause,
        details: () => (cause ? [] : [message]),
      })
      shell.status = EXIT.refused
      if (json) await progress.above(() => shell.out.printJson({ file, ok: false, error: { code, message } }))
    }
  } finally {
    progress.end()
  }
  const total = restored.length + left.length
  if (total === 0) return shell.warn('no session has a repair to take back')
  if (json) return
  const again = commandLine(shell, options, 'restore', '--all', '--dsh-stopped')
  await shell.out.print([
    `${status} ${restored.length} of ${count(total, 'repaired session')}.`,
    ...(left.some(({ code }) => code === 'dsh-may-be-running') ? [`Stop DSH, then run: ${again}`] : []),
    ...(await overviewLines(shell.out, [...restored, ...left], options)),
  ])
}
