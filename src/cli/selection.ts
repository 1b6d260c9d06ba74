/** What `list`, `search` and `usage` share: the options that narrow them down, and a table that may be cut short. */
import { type Command, InvalidArgumentError } from 'commander'
import type { SelectOptions, Selection } from '../offline/home/select.ts'
import { grouped, timeOf } from '../offline/words.ts'
import type { CommonOptions, Shell } from './shell.ts'
import { shortIds } from './short-ids.ts'

export interface SelectionFlags extends CommonOptions, SelectOptions {
  readonly limit?: number
}

const HOUR_MS = 3_600_000
const UNIT_MS = new Map([
  ['h', HOUR_MS],
  ['d', 24 * HOUR_MS],
  ['w', 7 * 24 * HOUR_MS],
])

export function addSelectionFlags(command: Command): Command {
  return command
    .option('--since <when>', 'such as today, 12h, 7d, 2w or 2026-09-21', (text) => parseSince(text))
    .option('--folder <folder>', 'only sessions that work in this folder or below it')
    .option('--limit <count>', 'print at most this many rows', parseLimit)
}

/** Epoch milliseconds. A day begins at midnight in local time, as the tables show it. */
export function parseSince(text: string, now = Date.now()): number {
  const [, amount, unit = ''] = /^(\d+)([a-z])$/.exec(text) ?? []
  const unitMs = UNIT_MS.get(unit)
  if (unitMs) return now - Number(amount) * unitMs
  const midnight = new Date(new Date(now).setHours(0, 0, 0, 0))
  if (text === 'today') return midnight.getTime()
  if (text === 'yesterday') return midnight.setDate(midnight.getDate() - 1)

  const [, day, clock = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d))?$/.exec(text) ?? []
  const time = Date.parse(`${day}T${clock}`)
  // JavaScript takes 30 February for a day in March.
  if (day && timeOf(time, 'local').startsWith(day)) return time
  throw new InvalidArgumentError('Write today, yesterday, 12h, 7d, 2w, 2026-09-21 or "2026-09-21 14:00".')
}

function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('A limit is a whole number from 1.')
  return Number(text)
}

/** Finds the logs, and warns of what in the home cannot be read. `outcome` ends that warning's "PATH …". */
export async function select(
  shell: Shell,
  names: readonly string[],
  flags: SelectionFlags,
  outcome: string,
): Promise<Selection> {
  const { selectLogs } = await import('../offline/home/select.ts')
  const selection = await selectLogs(names, flags)
  for (const { path, message } of selection.listing?.unreadable ?? [])
    await shell.warn(`${path} ${outcome}: ${message}`)
  return selection
}

/** What to call a session in a table. On a terminal that is the start of its id, which no other in the home shares. */
export function namerFor({ out }: Shell, { listing }: Selection): (id: string) => string {
  if (!out.isTerminal) return (id) => id
  const names = shortIds((listing?.sessions ?? []).map(({ id }) => id))
  return (id) => names.get(id) ?? shortIds([id]).get(id) ?? id
}

/** Prints as many of the rows as `--limit` allows, and then says how many are left out. */
export async function printLimited<Row>(
  { err }: Shell,
  rows: readonly Row[],
  { limit = Infinity }: SelectionFlags,
  print: (rows: readonly Row[]) => Promise<void>,
): Promise<void> {
  await print(rows.slice(0, limit))
  if (rows.length > limit) await err.print(err.paint('dim', `and ${grouped(rows.length - limit)} more`))
}
