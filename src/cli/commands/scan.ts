import type { Command } from 'commander'
import type { ScannedSecret } from '../../offline/erase/scan.ts'
import { count } from '../../offline/words.ts'
import { Progress } from '../progress.ts'
import type { CommonOptions, Shell } from '../shell.ts'
import type { Column } from '../table.ts'

const MOST_SESSIONS_SHOWN = 3

export function addScan(program: Command, shell: Shell): void {
  shell
    .secretCommand(program, 'scan [logs...]', 'find keys and passwords in the logs, without showing them', [
      'scan',
      'scan 3b66 --json',
    ])
    .option('--json', 'print a line of JSON for each credential, with all its places')
    .action((logs: string[], options: CommonOptions) => scan(logs, options, shell))
}

async function scan(logs: string[], options: CommonOptions, shell: Shell): Promise<void> {
  const { scanLogs } = await import('../../offline/erase/scan.ts')
  const progress = new Progress(shell.err)
  const { secrets, unread } = await scanLogs({ ...options, logs, onProgress: progress.update }).finally(() =>
    progress.end(),
  )
  for (const { file, reason } of unread) await shell.warn(`${file} was not searched in full: ${reason}`)
  const [first] = secrets
  if (!first) return shell.err.print('No credential was found.')
  if (options.json) return shell.out.printJsonLines(secrets)
  await shell.out.printTable(COLUMNS, secrets)
  await shell.err.print([
    '',
    `Found ${count(secrets.length, 'credential')}. Change each one that is real, since a model's provider has seen it.`,
    `To see what erasing one would change: dsh-recall erase --id ${first.id}`,
  ])
}

const COLUMNS: readonly Column<ScannedSecret>[] = [
  { title: 'ID', text: ({ id }) => id, style: () => 'cyan' },
  { title: 'KIND', text: ({ kind }) => kind },
  { title: 'CREDENTIAL', text: ({ masked }) => masked, least: 20 },
  { title: 'ROWS', text: ({ places }) => String(places.length), isNumber: true, leaves: 1 },
  { title: 'FIRST SEEN IN EACH SESSION', text: describePlaces, least: 20 },
]

function describePlaces({ places }: ScannedSecret): string {
  const bySession = Map.groupBy(places, ({ sessionId, file }) => sessionId ?? file)
  const shown = [...bySession].slice(0, MOST_SESSIONS_SHOWN).map(([name, [first]]) => {
    const session = name.replace(/^session-([\da-f]{8})-[\da-f-]{27}$/, '$1')
    return first?.seq === undefined ? session : `${session} seq ${first.seq}`
  })
  const more = bySession.size - shown.length
  return [...shown, ...(more > 0 ? [`and ${more} more`] : [])].join(', ')
}
