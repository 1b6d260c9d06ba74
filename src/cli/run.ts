import { Command, CommanderError } from 'commander'
import manifest from '../../package.json' with { type: 'json' }
import { LocateError } from '../offline/home/locate.ts'
import { addErase } from './commands/erase.ts'
import { addExport } from './commands/export.ts'
import { addHistory } from './commands/history.ts'
import { addList } from './commands/list.ts'
import { addRecall } from './commands/recall.ts'
import { addRelocate } from './commands/relocate.ts'
import { addRepair } from './commands/repair.ts'
import { addReplay } from './commands/replay.ts'
import { addRestore } from './commands/restore.ts'
import { addScan } from './commands/scan.ts'
import { addSearch } from './commands/search.ts'
import { addUndo } from './commands/undo.ts'
import { addUsage } from './commands/usage.ts'
import { addDiff } from './commands/diff.ts'
import { addDrop, addPutBack } from './commands/drop.ts'
import { addVerify } from './commands/verify.ts'
import { failureOf } from './failure.ts'
import { EXIT, type Host, Shell, UsageError } from './shell.ts'
import { safe } from './text.ts'

/** In the order of the help. Each loads what is slow to load only when it runs. */
const COMMANDS: readonly ((program: Command, shell: Shell) => void)[] = [
  addList,
  addSearch,
  addVerify,
  addReplay,
  addHistory,
  addUsage,
  addDiff,
  addExport,
  addRecall,
  addUndo,
  addDrop,
  addPutBack,
  addScan,
  addErase,
  addRepair,
  addRelocate,
  addRestore,
]

const AFTER_HELP = `
A log is a file (plain or zstd), a session folder, DSH's export zip, or the
start of a session's id.

Examples:
  dsh-recall list                  find a session
  dsh-recall search checkout       find a message
  dsh-recall usage --since 7d      what did this week cost?
  dsh-recall verify                would DSH open every session?
  dsh-recall replay 3b66           what the model sees
  dsh-recall help export           more about one command

Exit status: 0 fine; 1 a log or the request is refused; 2 wrong usage.`

/** Runs `dsh-recall` with these arguments, and gives its exit status. Only a bug makes it throw. */
export async function run(args: readonly string[], host: Host): Promise<number> {
  const shell = new Shell(host)
  const program = new Command('dsh-recall')
    .description('Read, check and repair the session logs of DeepSeek Harness (DSH).')
    .version(manifest.version)
    .addHelpText('after', AFTER_HELP)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => host.stdout.write(text),
      writeErr: (text) => host.stderr.write(safe(shell.masker.text(text))),
    })
  for (const add of COMMANDS) add(program, shell)
  await program.parseAsync(args, { from: 'user' }).catch((error: unknown) => explain(error, shell))
  await shell.reportMasked()
  return shell.status
}

async function explain(error: unknown, shell: Shell): Promise<void> {
  if (error instanceof CommanderError) shell.status = error.exitCode === 0 ? EXIT.fine : EXIT.usage
  else if (error instanceof UsageError || error instanceof LocateError)
    await shell.fail(error.message, EXIT.usage)
  else await shell.fail(failureOf(error).advice)
}
