/** One `History` for each live session that has needed one. Only the first use reads the whole log. */
import { History } from '../../recall/history.ts'
import type { Context, Session } from './dsh/types.ts'
import { eventsFrom } from './dsh/seams.ts'

const histories = new WeakMap<Session, History>()

export function historyOf(session: Session): History {
  const history = histories.get(session) ?? new History(session.header)
  histories.set(session, history)
  if (history.eventCount < session.seq) {
    for (const event of eventsFrom(session, history.eventCount)) history.append(event)
  }
  return history
}

/** Spares `historyOf` from catching up, for which DSH 0.1 copies its whole log. */
export function followHistories(ctx: Context): void {
  ctx.on('session/event', (session, event) => {
    const history = histories.get(session)
    if (history?.eventCount === event.seq) history.append(event)
  })
}
