/** One `History` for each live session that has needed one. Only the first use reads the whole log. */
import { History } from '../../recall/tree/history.ts'
import type { Reply } from '../protocol.ts'
import { eventsFrom, readStored } from './dsh/seams.ts'
import { type Context, need, type Session } from './dsh/types.ts'
import { succeed } from './http/replies.ts'
import { warn } from './warn.ts'

const histories = new WeakMap<Session, History>()
const unreadable = new WeakSet<Session>()

export function liveHistory(session: Session): History {
  const history = histories.get(session) ?? new History(session.header)
  histories.set(session, history)
  if (history.eventCount < session.seq) {
    for (const event of eventsFrom(session, history.eventCount)) history.append(event)
  }
  return history
}

/** The history of any session, a subagent's too. A stored one is read afresh, and is not resumed. */
export async function readHistory(ctx: Context, sessionId: string): Promise<Reply<History>> {
  const live = need(ctx, 'sessions').get(sessionId)
  if (live) return succeed(liveHistory(live))
  const stored = await readStored(ctx, sessionId)
  return stored.ok ? succeed(new History(stored.value.meta, stored.value.events)) : stored
}

/** True if nothing was ever recalled here, or the log is one that we cannot read. Then DSH is left to itself. */
export function isUntouched(session: Session): boolean {
  if (unreadable.has(session)) return true
  try {
    return liveHistory(session).visibility.copyProgress === undefined
  } catch (error) {
    unreadable.add(session)
    warn(`session ${session.id} cannot be read, so what its recalled turns started is not held back`, error)
    return true
  }
}

/** Spares `liveHistory` from catching up, for which DSH 0.1.0 copies its whole log. */
export function followHistories(ctx: Context): void {
  ctx.on('session/event', (session, event) => {
    const history = histories.get(session)
    if (history?.eventCount === event.seq) history.append(event)
  })
}
