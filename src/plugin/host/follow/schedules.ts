/**
 * From DSH 0.2.2 on, a schedule may deliver to another session, or to a new one each time. `reports.ts` cannot skip such
 * a prompt, since the session that gets it knows nothing of the recall. So the schedule is paused while its turn is away.
 */
import type { History } from '../../../recall/tree/history.ts'
import { dsh } from '../dsh/seams.ts'
import type { Agent, Context, Schedule } from '../dsh/types.ts'
import { liveHistory } from '../histories.ts'
import { isAway, workIds } from '../origins.ts'

/** A schedule that was paused within this time of one of our writes was paused by it, and not by a person. */
const OWN_PAUSE_MS = 10_000

export function awaySchedules({ session }: Agent): Set<unknown> {
  const history = liveHistory(session)
  return new Set(workIds(history, 'schedule').filter((id) => isAway(history, id)))
}

/** After a write: pauses the schedules that it took away, and resumes those that it brought back. */
export async function followSchedules(ctx: Context, agent: Agent, wasAway: Set<unknown>): Promise<void> {
  const away = awaySchedules(agent)
  const hasMoved = (id: unknown): boolean => away.has(id) !== wasAway.has(id)
  if (![...away, ...wasAway].some(hasMoved)) return
  for (const schedule of (await dsh.schedules(ctx)) ?? []) {
    const { id, status, target } = schedule
    if (!hasMoved(id) || !target || target.sessionId === agent.id) continue
    const isDue = away.has(id) ? status === 'active' : wasPausedByUs(liveHistory(agent.session), schedule)
    if (isDue) await dsh.setScheduleActive(ctx, agent, id, !away.has(id))
  }
}

/** This goes by the log, so that it still holds after a restart. */
function wasPausedByUs({ events, visibility }: History, { status, updatedAt }: Schedule): boolean {
  if (status !== 'paused' || updatedAt === undefined) return false
  const pausedAt = Date.parse(updatedAt)
  return events.some(
    ({ seq, time }) => time <= pausedAt && pausedAt < time + OWN_PAUSE_MS && visibility.isOwn(seq),
  )
}
