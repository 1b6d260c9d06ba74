/** Where the lines of DSH differ, apart from the request check. Each seam is told by its shape, never by a version. */
import type { SessionEvent, SessionHeader } from '../../../log/events.ts'
import { members } from '../../../log/json.ts'
import type { Reply } from '../../protocol.ts'
import { type Agent, type Context, type Job, type Model, need, type Session } from './types.ts'
import { busy, fail, succeed } from '../http/replies.ts'
import { reasonOf } from '../warn.ts'

const NOT_FOUND = fail('session-not-found', 'There is no such session.')
const SUBAGENT = fail('subagent-owned', "A subagent's session cannot be changed.")

/** The resolver's refusals, by their codes in 0.1 and in 0.2. Its `agent-busy` means a subagent. */
const LOOKUP_REFUSALS = new Map<unknown, Reply<never>>([
  ['session-not-found', NOT_FOUND],
  ['session/not-found', NOT_FOUND],
  ['agent-busy', SUBAGENT],
  ['session/agent-busy', SUBAGENT],
  ['session/writer-held', busy('writer-held')],
])

/** The session's live agent. DSH's own resolver resumes a stored session, with its preset and model. */
export async function findAgent(ctx: Context, sessionId: string): Promise<Reply<Agent>> {
  const resolver = need(ctx, 'typert').lookups.get('agent')
  if (!resolver) throw new Error('This DSH has no resolver for agents.')
  try {
    const agent = await resolver.resolve(sessionId)
    return agent ? succeed(agent) : NOT_FOUND
  } catch (error) {
    // 0.1 wraps the failure that 0.2 throws.
    const { code, message } = members(members(error).failure ?? error)
    const refusal = LOOKUP_REFUSALS.get(code)
    if (refusal) return refusal
    throw new Error(`DSH cannot open the session: ${String(message)}`, { cause: error })
  }
}

export function eventsFrom(session: Session, fromSeq: number): readonly SessionEvent[] {
  const events = session.snapshotEvents?.(fromSeq) ?? session.events?.slice(fromSeq)
  if (!events) throw new Error("This DSH gives plugins no way to read a session's events.")
  return events
}

/** How many events the session copied from its parent. */
export function seedLengthOf(session: Session): number {
  return session.inheritedEventCount ?? session.header.seedLength ?? 0
}

/** Reads a session that is not live, and does not resume it. */
export async function readStored(
  ctx: Context,
  sessionId: string,
): Promise<Reply<{ meta: SessionHeader; events: readonly SessionEvent[] }>> {
  const store = ctx.get('sessionController') ?? need(ctx, 'sessionPersistence')
  try {
    return succeed(await store.inspect(sessionId))
  } catch (error) {
    // No line gives this failure a code.
    if (reasonOf(error).endsWith(' not found')) return NOT_FOUND
    throw error
  }
}

export function runningJobs(ctx: Context, agent: Agent): (Job & { stop(): void })[] {
  const jobs = ctx.get('jobs')
  if (!jobs) return []
  // The registry that publishes `events` names an owner by id.
  const owner = jobs.events ? agent.id : agent
  return jobs
    .list(owner)
    .filter(({ status }) => status === 'running')
    .map((job) => ({ ...job, stop: () => void jobs.kill(job.id, owner, 'stopped by the user') }))
}

/** The model of the next request. DSH 0.1.0 keeps a new choice to itself, so there it is that of the last one. */
export function selectedModel(ctx: Context, session: Session): Model | undefined {
  const selection = ctx.get('sessionProjections')?.stateOf?.(session, 'modelSelection')
  return selection?.pending ?? session.requestHeader()?.config
}

export function isArchived(ctx: Context, sessionId: string): boolean {
  return ctx.get('workspaceRegistry')?.archivedSessionIds?.includes(sessionId) ?? false
}
