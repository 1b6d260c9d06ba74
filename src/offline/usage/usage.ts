import { type Usage, sumOf, tokensIn } from '../../conversation/turns.ts'
import type { Problem } from '../../log/problem.ts'
import { Family } from '../home/family.ts'
import { type LocatedLog, locateSessions } from '../home/locate.ts'
import { type SelectOptions, type Selection, selectLogs, withSubagents } from '../home/select.ts'
import { type ThreadOptions, inThreads } from '../pool/pool.ts'
import type { TalliedFile, Tally, UsageGrouping } from './tally-file.ts'

export interface UsageOptions extends SelectOptions, ThreadOptions {
  /** The sessions to count, each with its subagents. The default is every session of the home. */
  readonly logs?: readonly string[]
  /** What a row stands for. The default is `session`. */
  readonly by?: UsageGrouping
}

/** What some model calls cost. The last three are parts of `usage`, and may overlap. */
export interface Spending {
  readonly calls: number
  readonly usage: Usage
  /** On turns that were recalled, dropped or left for another attempt, and on the subagents that those turns started. */
  readonly setAside: Usage
  readonly subagents: Usage
  readonly compactions: Usage
}

export interface UsageRow extends Spending {
  /** The session's id, the model's name, or the day in local time, such as `2026-09-21`. Null if the log does not say. */
  readonly key: string | null
  /** Only for a session. Null if it has none, or only its subagents are left. */
  readonly title?: string | null
}

export interface UsageReport {
  /** The newest day first, or else the row with the most tokens. What made no call has no row. */
  readonly rows: readonly UsageRow[]
  readonly total: Spending
  /** The logs that could not be counted in full, and why. */
  readonly unread: readonly { readonly file: string; readonly problem: Problem }[]
}

type Counted = Tally & { readonly isSubagent: boolean }

/**
 * The tokens that providers reported, each counted once: a fork adds nothing for the turns that it inherited. Throws a
 * `LocateError` for a name that fits no log.
 */
export async function usageOf(options: UsageOptions = {}): Promise<UsageReport> {
  return usageOfSelected(await selectLogs(options.logs ?? [], options), options)
}

export async function usageOfSelected(selection: Selection, options: UsageOptions): Promise<UsageReport> {
  const { by = 'session', since } = options
  const logs = selection.listing ? selection.logs : await withStoredSubagents(selection.logs, options)
  const files = await Array.fromAsync(inThreads('tallyFile', logs, { by, since }, options))
  // A session may be there twice, as when it is named with an older export of it. The copy with more calls counts.
  const callsIn = ({ tallies }: TalliedFile): number => tallies.reduce((sum, { calls }) => sum + calls, 0)
  const byId = new Map(files.toSorted((a, b) => callsIn(a) - callsIn(b)).map((file) => [file.id, file]))
  const family = new Family([...byId.values()])
  const sessions = family.groups.map(({ id, head, members }) => ({
    key: id,
    title: head?.title ?? null,
    counted: members.flatMap((member) => countedOf(member, family)),
  }))
  const all = sessions.flatMap(({ counted }) => counted)
  const rows: UsageRow[] =
    by === 'session'
      ? sessions.map(({ counted, ...session }) => ({ ...session, ...spendingOf(counted) }))
      : [...Map.groupBy(all, ({ key }) => key)].map(([key, counted]) => ({ key, ...spendingOf(counted) }))
  const order = (a: UsageRow, b: UsageRow): number =>
    by === 'day' ? ((a.key ?? '') < (b.key ?? '') ? 1 : -1) : tokensIn(b.usage) - tokensIn(a.usage)
  return {
    rows: rows.filter(({ calls }) => calls > 0).sort(order),
    total: spendingOf(all),
    unread: files.flatMap(({ file, problem }) => (problem ? { file, problem } : [])),
  }
}

/** An export brings its subagents along, but those of a session in the home have to be looked for. */
async function withStoredSubagents(
  named: readonly LocatedLog[],
  options: UsageOptions,
): Promise<readonly LocatedLog[]> {
  if (named.every(({ session }) => session?.root === undefined)) return named
  const folders = new Set(named.map(({ session }) => session?.folder))
  const others = locateSessions(options).filter(({ session }) => !folders.has(session?.folder))
  const wanted = new Set(named)
  return withSubagents([...named, ...others], ({ log }) => wanted.has(log))
}

/** A subagent is set aside with the turn that was running when it was created. */
function countedOf(session: TalliedFile, family: Family<TalliedFile>): Counted[] {
  const line = family.lineOf(session)
  const isSetAside = line.some(({ createdAt }, index) =>
    line[index + 1]?.setAsideTurns.some(({ from, to }) => from <= createdAt && createdAt <= to),
  )
  const { isSubagent } = session
  return session.tallies.map((tally) => ({ ...tally, stands: tally.stands && !isSetAside, isSubagent }))
}

function spendingOf(counted: readonly Counted[]): Spending {
  const sum = (fits: (tally: Counted) => boolean): Usage =>
    sumOf(counted.filter(fits).map(({ usage }) => usage))
  return {
    calls: counted.reduce((total, { calls }) => total + calls, 0),
    usage: sum(() => true),
    setAside: sum(({ stands }) => !stands),
    subagents: sum(({ isSubagent }) => isSubagent),
    compactions: sum(({ kind }) => kind === 'compaction'),
  }
}
