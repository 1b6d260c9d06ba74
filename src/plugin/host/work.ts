/** The background work that some turns started, and that is still under way. */
import type { SeqSpan } from '../../recall/tree/spans.ts'
import { dsh } from './dsh/seams.ts'
import type { Agent, Context } from './dsh/types.ts'
import { liveHistory } from './histories.ts'
import { workBegunIn } from './origins.ts'

export interface Work {
  readonly isSubagent: boolean
  readonly label: string
  stop(): void
}

/** DSH is asked only if the log shows a reason to, so that a DSH without some kind of work is never found wanting. */
export function runningWork(ctx: Context, agent: Agent, spans: readonly SeqSpan[]): Work[] {
  const begun = workBegunIn(liveHistory(agent.session), spans)
  if ([...begun].every(isScheduleId)) return []
  const jobs = (dsh.jobs(ctx, agent) ?? [])
    .filter(({ id, status }) => begun.has(id) && status === 'running')
    .map(({ id, kind, label }) => ({
      isSubagent: kind === 'subagent',
      label,
      stop: () => void dsh.stopJob(ctx, agent, id),
    }))
  const subagents = childrenOf(ctx, agent)
    .filter((child) => begun.has(child.id) && runningUnder(ctx, child).length > 0)
    .map((child) => ({
      isSubagent: true,
      label: labelOf(child),
      stop: () => runningUnder(ctx, child).forEach((running) => dsh.cancel(running, { kind: 'parent' })),
    }))
  return [...jobs, ...subagents]
}

/** The titles of the schedules that are still to run. */
export async function activeSchedules(
  ctx: Context,
  agent: Agent,
  spans: readonly SeqSpan[],
): Promise<string[]> {
  const begun = workBegunIn(liveHistory(agent.session), spans)
  const schedules = [...begun].some(isScheduleId) ? await dsh.schedules(ctx) : undefined
  return (
    schedules?.filter(({ id, status }) => begun.has(id) && status === 'active').map(({ title }) => title) ??
    []
  )
}

const isScheduleId = (id: string): boolean => id.startsWith('schedule-')

function childrenOf(ctx: Context, parent: Agent): Agent[] {
  const isChild = ({ session: { header } }: Agent): boolean =>
    header.origin === 'subagent' && header.parentSession === parent.id
  return dsh.liveAgents(ctx)?.filter(isChild) ?? []
}

/** The agent and its subagents, at any depth, as far as they are in a turn. */
function runningUnder(ctx: Context, agent: Agent): Agent[] {
  const below = childrenOf(ctx, agent).flatMap((child) => runningUnder(ctx, child))
  return agent.status === 'running' ? [agent, ...below] : below
}

function labelOf({ session }: Agent): string {
  return liveHistory(session).latest('subagent/descriptor')?.data.label ?? session.id
}
