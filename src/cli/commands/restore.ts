import { type Command, Option } from 'commander'
import { EXIT, type Shell } from '../shell.ts'
import { oneLine } from '../text.ts'
import { DSH_STOPPED, type WriteFlags, writeOptions } from '../write-options.ts'

interface Options extends WriteFlags {
  readonly dryRun?: true
}

export function addRestore(program: Command, shell: Shell): void {
  shell
    .command(program, 'restore <log>', 'put back what the last repair replaced', [
      'restore 3b66',
      'restore 3b66 --dry-run',
    ])
    .option('--dry-run', 'only say what would happen')
    // It loses nothing, so it needs no --write. Whoever passes one from habit means the same.
    .addOption(new Option('--write').hideHelp().conflicts('dryRun'))
    .option(...DSH_STOPPED)
    .option('--json', 'print the result as JSON')
    .action(async (name: string, options: Options) => {
      const { restoreLog } = await import('../../offline/mend/restore.ts')
      const { home, root, json, dryRun } = options
      const result = await restoreLog(name, { home, root, write: !dryRun, ...writeOptions(shell, options) })
      if (json) await shell.out.printJson(result.ok ? { ok: true, ...result.value } : result)
      if (!result.ok) return shell.fail(result.error.message, EXIT.refused)
      const { file, backup, restored } = result.value
      if (!json)
        await shell.out.print(oneLine(`${restored ? 'Restored' : 'Would restore'} ${file} from ${backup}`))
    })
}
