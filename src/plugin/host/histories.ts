/** One `History` for each live session that has needed one. Only the first use reads the whole log. */
import { History } from '../../recall/tree/history.ts'
import type { Reply } from '../protocol.ts'
import { SeamError } from './dsh/seam.ts'
import { dsh } from './dsh/seams.ts'
import type { Context, Session } from './dsh/types.ts'
import { fail, NO_SESSION, succeed } from './http/replies.ts'
import { warn } from './warn.ts'

const histories = new WeakMap<Session, History>()
const unreadable = new WeakSet<Session>()

export function liveHistory(session: Session): History {
  const history = histories.get(session) ?? new History(session.header)
  histories.set(session, history)
  if (history.eventCount < session.seq) {
    for (const event of dsh.eventsFrom(session, history.eventCount)) history.append(event)
  }
  return history
}

/** The history of any session, a subagent's too. A stored one is read afresh, and is not resumed. */
export async function readHistory(ctx: Context, sessionId: string): Promise<Reply<History>> {
  const live = dsh.liveSession(ctx, sessionId)
  if (live) return succeed(liveHistory(live))
  const stored = await dsh.storedSession(ctx, sessionId)
  if (stored === 'refused') return fail('log-unreadable', 'DSH cannot read the log of this session.')
  return stored ? succeed(new History(stored.header, stored.events)) : NO_SESSION
}

/** True if nothing was ever recalled or dropped here, or the log is one that we cannot read. Then DSH is left to itself. */
export function isUntouched(session: Session): boolean {
  if (unreadable.has(session)) return true
  try {
    const { copyProgress, drops } = liveHistory(session).visibility
    return copyProgress === undefined && drops.isUnused
  } catch (error) {
    // A seam may hold again at the next try, whereas a log stays as it is.
    if (error instanceof SeamError) throw error
    unreadable.add(session)
    warn(`session ${session.id} cannot be read, so what its recalled turns started is not held back`, error)
    return true
  }
}

/**
 * Adds each new event to its session's history as it happens. Otherwise `liveHistory` would have to fetch the missed
 * events, and for that DSH 0.1.0 copies its whole log.
 */
export function followHistories(ctx: Context): void {
  dsh.onEvent(ctx, (session, event) => {
    const history = histories.get(session)
    if (history?.eventCount === event.seq) history.append(event)
  })
}
