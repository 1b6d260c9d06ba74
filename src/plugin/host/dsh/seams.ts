/** Where DSH 0.1 and 0.2 differ, apart from the request check. Each seam is told by its shape, never by a version. */
import type { SessionEvent } from '../../../log/events.ts'
import { members } from '../../../log/json.ts'
import type { Reply } from '../../protocol.ts'
import { type Agent, type Context, type Job, need, type Session } from './types.ts'
import { busy, fail, succeed } from '../http/replies.ts'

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

/**
 * The events of a session that is not live. Only 0.2 is asked for them: 0.1 forks a stored session
 * with every tombstone that follows the turn, and does not wait for a listener to read one.
 */
export async function storedEvents(ctx: Context, sessionId: string): Promise<readonly SessionEvent[]> {
  return (await ctx.get('sessionController')?.inspect(sessionId))?.events ?? []
}

export function jobsOf(ctx: Context, agent: Agent): readonly Job[] {
  const jobs = ctx.get('jobs')
  // The registry that publishes `events` names an owner by id.
  return jobs?.list(jobs.events ? agent.id : agent) ?? []
}
