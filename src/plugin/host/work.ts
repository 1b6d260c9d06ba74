/** The background work that some turns started, and that is still under way. */
import type { SeqSpan } from '../../recall/tree/spans.ts'
import { runningJobs } from './dsh/seams.ts'
import type { Agent, Context } from './dsh/types.ts'
import { liveHistory } from './histories.ts'
import { originOf } from './origins.ts'

export interface Work {
  readonly isSubagent: boolean
  readonly label: string
  stop(): void
}

export function runningWork(ctx: Context, agent: Agent, spans: readonly SeqSpan[]): Work[] {
  const jobs = runningJobs(ctx, agent)
    .filter(({ id }) => beganIn(spans, agent, id))
    .map((job) => ({ ...job, isSubagent: job.kind === 'subagent' }))
  const subagents = childrenOf(ctx, agent)
    .filter((child) => beganIn(spans, agent, child.id) && runningUnder(ctx, child).length > 0)
    .map((child) => ({
      isSubagent: true,
      label: labelOf(child),
      stop: () => runningUnder(ctx, child).forEach((running) => running.cancel({ kind: 'parent' })),
    }))
  return [...jobs, ...subagents]
}

/** The titles of the schedules that are still to run. */
export async function activeSchedules(
  ctx: Context,
  agent: Agent,
  spans: readonly SeqSpan[],
): Promise<string[]> {
  const schedules = (await ctx.get('schedule')?.list({ sessionId: agent.id })) ?? []
  return schedules.filter(({ id }) => beganIn(spans, agent, id)).map(({ title }) => title)
}

function beganIn(spans: readonly SeqSpan[], { session }: Agent, workId: string): boolean {
  const origin = originOf(liveHistory(session), workId) ?? -1
  return spans.some(({ from, to }) => from <= origin && origin < to)
}

function childrenOf(ctx: Context, parent: Agent): Agent[] {
  const isChild = ({ session: { header } }: Agent): boolean =>
    header.origin === 'subagent' && header.parentSession === parent.id
  return ctx.get('agents')?.list().filter(isChild) ?? []
}

/** The agent and its subagents, at any depth, as far as they are in a turn. */
function runningUnder(ctx: Context, agent: Agent): Agent[] {
  const below = childrenOf(ctx, agent).flatMap((child) => runningUnder(ctx, child))
  return agent.status === 'running' ? [agent, ...below] : below
}

function labelOf({ session }: Agent): string {
  return liveHistory(session).latest('subagent/descriptor')?.data.label ?? session.id
}
