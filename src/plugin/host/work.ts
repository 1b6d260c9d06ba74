/**
 * The background work that some turns started, and that is still under way. DSH is asked only about a kind of work
 * that the log shows, so that a DSH without that kind is never found wanting.
 */
import type { SeqSpan } from '../../recall/tree/spans.ts'
import { dsh } from './dsh/seams.ts'
import type { Agent, Context } from './dsh/types.ts'
import { liveHistory } from './histories.ts'
import { beganIn, isBelow, workIds } from './origins.ts'

export interface Work {
  readonly isSubagent: boolean
  readonly label: string
  stop(): void
}

export function runningWork(ctx: Context, agent: Agent, spans: readonly SeqSpan[]): Work[] {
  const history = liveHistory(agent.session)
  const isMeant = (id: unknown): boolean => beganIn(history, spans, id)
  const jobs = (workIds(history, 'job').some(isMeant) && dsh.jobs(ctx, agent)) || []
  const agents = (workIds(history, 'subagent').some(isMeant) && dsh.liveAgents(ctx)) || []
  return [
    ...jobs
      .filter(({ id, status }) => status === 'running' && isMeant(id))
      .map(({ id, kind, label }) => ({
        isSubagent: kind === 'subagent',
        label,
        stop: () => void dsh.stopJob(ctx, agent, id),
      })),
    ...agents
      .filter(({ id, status }) => status === 'running' && isBelow(id, agent.id) && isMeant(id))
      .map((subagent) => ({
        isSubagent: true,
        label: labelOf(subagent),
        stop: () => void dsh.cancel(subagent, { kind: 'parent' }),
      })),
  ]
}

/** The titles of the schedules that are still to run. */
export async function activeSchedules(
  ctx: Context,
  agent: Agent,
  spans: readonly SeqSpan[],
): Promise<string[]> {
  const history = liveHistory(agent.session)
  const ids = workIds(history, 'schedule').filter((id) => beganIn(history, spans, id))
  const schedules = (ids.length > 0 && (await dsh.schedules(ctx))) || []
  return schedules
    .filter(({ id, status }) => status === 'active' && ids.includes(id))
    .map(({ title }) => title)
}

function labelOf({ session }: Agent): string {
  return liveHistory(session).latest('subagent/descriptor')?.data.label ?? session.id
}
