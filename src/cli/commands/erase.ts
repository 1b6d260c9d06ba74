import type { Command } from 'commander'
import type { ErasedFile } from '../../offline/erase/erase.ts'
import { count } from '../../offline/words.ts'
import type { Output } from '../output.ts'
import { Progress } from '../progress.ts'
import { EXIT, type Shell, UsageError } from '../shell.ts'
import { oneLine } from '../text.ts'
import { type WriteFlags, addWriteFlags, canAsk, confirm, writeOptions } from '../write-options.ts'

interface Options extends WriteFlags {
  readonly all?: true
  readonly id?: string[]
}

const KINDS: Record<ErasedFile['kind'], string> = {
  log: 'a log',
  copy: 'a backup or an older log',
  cache: "DSH's stored state",
  output: "a tool's long output",
  other: 'another file',
}
const MOST_TRACES_SHOWN = 5

const CHANGE_THE_KEY =
  "Change the key all the same. It was sent to the model's provider, and it may still be in images, in your " +
  "project's files, in exports and backups, in the browser, and in the memory of a DSH that is running."

export function addErase(program: Command, shell: Shell): void {
  const command = shell
    .secretCommand(
      program,
      'erase [logs...]',
      'overwrite a secret that scan found, or that you give unseen',
      ['erase --id 5d41402a', 'erase --all', 'erase --all --write', 'erase 3b66 --write'],
    )
    .option('--all', 'in every session of the home')
    .option('--id <id>', 'a credential that scan listed; may be repeated', (id, ids?: string[]) => [
      ...(ids ?? []),
      id,
    ])
    .option('--json', 'print a line of JSON for each file')
    // The usual complaint would repeat the option, and that may be the secret.
    .allowUnknownOption()
  addWriteFlags(command).action((names: string[], options: Options) => erase(names, options, shell))
}

async function erase(names: string[], flags: Options, shell: Shell): Promise<void> {
  // An id says what to erase, and whoever has one wants it gone from everywhere.
  const options = flags.id && names.length === 0 ? { ...flags, all: true as const } : flags
  if (Boolean(options.all) === names.length > 0 || names.some((name) => name.startsWith('-')))
    throw new UsageError(
      'name some logs, or pass --all or --id. The secret is never an argument; see "dsh-recall help erase"',
    )
  const { readSecret } = await import('../read-secret.ts')
  const { eraseSecret } = await import('../../offline/erase/erase.ts')
  const progress = new Progress(shell.err)
  let isDeclined = false
  const ask = async (files: readonly ErasedFile[]): Promise<boolean> => {
    await shell.err.print([...files.flatMap((file) => describe(file, shell.err)), ''])
    isDeclined = !(await confirm(
      shell,
      `Erase it from ${count(erasable(files), 'file')}? No backup is kept.`,
    ))
    return !isDeclined
  }
  const secret = options.id ? { ids: options.id } : await readSecret(shell)
  const outcome = await eraseSecret(secret, options.all ? 'all' : names, {
    ...options,
    ...writeOptions(shell, options),
    write: options.write && canAsk(shell) ? ask : options.write,
    tempFolder: shell.host.env.TMPDIR || undefined,
    onProgress: (done, total) => (done < total ? progress.update(done, total) : progress.end()),
  })
  if (!outcome.ok) throw new UsageError(outcome.error.message)
  if (isDeclined) return shell.fail('nothing was changed')

  const files = outcome.value
  if (options.write && files.some(({ stays, unread }) => stays ?? unread)) shell.status = EXIT.refused
  if (!options.json)
    return shell.out.print([...files.flatMap((file) => describe(file, shell.out)), ...sumUp(files, options)])
  await shell.out.printJsonLines(files)
  await shell.warn(CHANGE_THE_KEY)
}

function erasable(files: readonly ErasedFile[]): number {
  return files.filter(({ stays, unread }) => !stays && !unread).length
}

function describe({ file, kind, traces, erased, stays, unread }: ErasedFile, out: Output): string[] {
  if (unread) return [`${out.paint('yellow', 'not searched in full:')} ${oneLine(`${file}: ${unread}`)}`]
  const verb = stays
    ? out.paint('red', 'stays in')
    : erased
      ? out.paint('green', 'erased from')
      : out.paint('yellow', 'found in')
  const hidden = traces.length - MOST_TRACES_SHOWN
  return [
    `${verb} ${KINDS[kind]}: ${oneLine(file)}`,
    ...(stays ? [`  because ${oneLine(stays)}`] : []),
    ...(kind === 'other' ? [] : traces.slice(0, MOST_TRACES_SHOWN)).map(
      ({ seq, type, snippet }) =>
        `  ${seq === undefined ? '' : `${out.paint('dim', `seq ${seq} ${type}:`)} `}${oneLine(snippet)}`,
    ),
    ...(hidden > 0 ? [`  and ${count(hidden, 'more row')}; --json lists them all`] : []),
  ]
}

function sumUp(files: readonly ErasedFile[], { all, write }: Options): string[] {
  const found = files.filter(({ unread }) => !unread)
  const unsearched = files.length - found.length
  const staying = found.filter(({ stays }) => stays).length
  const cleaned = count(erasable(files), 'file')
  const result = write
    ? `Erased from ${cleaned}.`
    : `Nothing was changed. Add --write to erase it from ${cleaned}; no backup is kept.`
  return [
    ...(files.length > 0 ? [''] : []),
    found.length === 0 ? 'The secret was not found.' : result,
    ...(staying > 0 ? [`It stays in ${count(staying, 'file')}.`] : []),
    ...(unsearched > 0 ? [`It may be in ${count(unsearched, 'file')} that could not be searched.`] : []),
    ...(all
      ? []
      : ['Only these sessions, their forks and their subagents were searched. --all searches every one.']),
    CHANGE_THE_KEY,
  ]
}
