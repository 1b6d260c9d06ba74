import { type HomeOptions, type LocatedLog, locateSessions } from './locate.ts'
import { type SessionSummary, summarise } from '../read/summary.ts'
import type { ThreadOptions } from '../pool/pool.ts'

export interface ListOptions extends HomeOptions, ThreadOptions {
  /** Also verify each log, which takes several times as long. */
  readonly health?: boolean
}

/** Most of the work is decompression, which Node does on other threads, so these keep every core busy. */
const LOGS_AT_ONCE = 6

/** Every session of the home, the one that changed last first. */
export async function listSessions(options: ListOptions = {}): Promise<SessionSummary[]> {
  const logs = locateSessions(options)
  const sessions = await summariseAll(logs, options.health ? undefined : options.onProgress)
  if (options.health) {
    const { verifyLocated } = await import('../verify/verify-all.ts')
    let index = 0
    for await (const { ok, problems } of verifyLocated(logs, options)) {
      Object.assign(sessions[index++] as SessionSummary, { ok, problems })
    }
  }
  return sessions.sort((a, b) => b.updatedAt - a.updatedAt)
}

async function summariseAll(
  logs: readonly LocatedLog[],
  onProgress: ThreadOptions['onProgress'],
): Promise<SessionSummary[]> {
  const sessions: SessionSummary[] = []
  const waiting = logs.entries()
  let done = 0
  const work = async (): Promise<void> => {
    for (const [index, log] of waiting) {
      sessions[index] = await summarise(log)
      onProgress?.(++done, logs.length)
    }
  }
  await Promise.all(Array.from({ length: LOGS_AT_ONCE }, work))
  return sessions
}
