import { type HomeOptions, locateSessions } from './locate.ts'
import type { SessionSummary } from './summary.ts'
import { type ThreadOptions, inThreads } from './threads.ts'

export interface ListOptions extends HomeOptions, ThreadOptions {
  /** Also verify each log, which takes several times as long. */
  readonly health?: boolean
}

/** Every session of the home, the one that changed last first. */
export async function listSessions(options: ListOptions = {}): Promise<SessionSummary[]> {
  const logs = locateSessions(options)
  const sessions: SessionSummary[] = []
  const skimming = options.health ? { threads: options.threads } : options
  for await (const summary of inThreads('summarise', logs, skimming)) sessions.push(summary)
  if (options.health) {
    const { verifyLocated } = await import('./verify-all.ts')
    let index = 0
    for await (const { ok, problems } of verifyLocated(logs, options))
      sessions[index] = { ...(sessions[index++] as SessionSummary), ok, problems }
  }
  return sessions.sort((a, b) => b.updatedAt - a.updatedAt)
}
