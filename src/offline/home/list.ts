import { type ThreadOptions, inThreads } from '../pool/pool.ts'
import type { SessionSummary } from '../read/summary.ts'
import { type SelectOptions, type Selection, selectLogs } from './select.ts'

export interface ListOptions extends SelectOptions, ThreadOptions {
  /** Also verify each log, which takes several times as long. */
  readonly health?: boolean
}

/** Every session of the home, the one that changed last first. */
export async function listSessions(options: ListOptions = {}): Promise<SessionSummary[]> {
  return listSelected(await selectLogs([], options), options)
}

export async function listSelected(
  { logs, listing }: Selection,
  options: ListOptions,
): Promise<SessionSummary[]> {
  const { health, threads } = options
  const sessions = await Array.fromAsync(
    inThreads('summarise', logs, undefined, health ? { threads } : options),
  )
  if (health) {
    const { RootProblems, verifyLocated } = await import('../verify/verify-all.ts')
    let index = 0
    for await (const { ok, problems } of verifyLocated(logs, options, new RootProblems(listing))) {
      Object.assign(sessions[index++] as SessionSummary, { ok, problems })
    }
  }
  return sessions.sort((a, b) => b.updatedAt - a.updatedAt)
}
