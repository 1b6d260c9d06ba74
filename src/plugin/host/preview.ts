import type { Message } from '../../log/events.ts'
import { isText, members } from '../../log/json.ts'
import { textOf } from '../../log/messages.ts'
import { previewRecall } from '../../recall/preview.ts'
import type { Request } from '../../recall/request.ts'
import type { LivePreview, Reply } from '../protocol.ts'
import type { Agent, Context } from './dsh/types.ts'
import { historyOf } from './histories.ts'
import { succeed } from './http/replies.ts'
import { eventsFrom, jobsOf, seedLengthOf } from './dsh/seams.ts'

export function preview(ctx: Context, agent: Agent, request: Request): Reply<LivePreview> {
  const logged = previewRecall(historyOf(agent.session), request)
  if (!logged.ok) return logged
  const jobs = jobsOf(ctx, agent).filter(({ status }) => status === 'running')
  const delegated = jobs.filter(({ kind }) => kind === 'subagent').map(({ label }) => label)
  return succeed({
    ...logged.value,
    running: agent.status === 'running',
    queued: queuedPrompts(agent).map(({ id, content }) => ({ id, content, text: textOf(content) })),
    schedules: [],
    changedFiles: [],
    jobs: jobs.filter(({ kind }) => kind !== 'subagent').map(({ label }) => label),
    // A subagent may be a job, a live agent, or both.
    subagents: [...new Set([...runningSubagents(ctx, agent).map(labelOf), ...delegated])],
  })
}

/** The inbox also holds notices from jobs, subagents and plan mode. Those are not ours to drop. */
export function queuedPrompts({ inbox }: Agent): Message[] {
  return [...inbox.nextStep, ...inbox.nextTurn].filter(({ source }) => source.kind === 'user')
}

function runningSubagents(ctx: Context, parent: Agent): Agent[] {
  const isRunningChild = ({ status, session: { header } }: Agent): boolean =>
    status === 'running' && header.origin === 'subagent' && header.parentSession === parent.id
  return ctx.get('agents')?.list().filter(isRunningChild) ?? []
}

function labelOf({ session }: Agent): string {
  const descriptor = eventsFrom(session, seedLengthOf(session)).find(
    ({ type }) => type === 'subagent/descriptor',
  )
  const { label } = members(descriptor?.data)
  return isText(label) ? label : session.id
}
