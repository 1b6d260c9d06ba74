/** Gives a new fork, a subagent's or the user's, the recalls that its seed was cut too early to hold. */
import type { SessionEvent } from '../../log/events.ts'
import { sameJson } from '../../log/json.ts'
import { missedDiscards, missedRecall } from '../../recall/fork.ts'
import { commit } from './commit.ts'
import type { Agent, Context, Session } from './dsh/types.ts'
import { eventsFrom, seedLengthOf, storedEvents } from './dsh/seams.ts'
import { historyOf } from './histories.ts'
import { warn } from './warn.ts'

export function followForks(ctx: Context): void {
  // A listener that throws or rejects would fail the creation of the agent.
  ctx.on('agent/created', ({ agent }) =>
    catchUp(ctx, agent).catch((error: unknown) => warn(`fork ${agent.id} may hold recalled messages`, error)),
  )
}

/** DSH 0.1 does not wait for the listener, so with a live parent nothing here may yield. */
async function catchUp(ctx: Context, agent: Agent): Promise<void> {
  const { session } = agent
  const { parentSession, createdAt } = session.header
  const seedLength = seedLengthOf(session)
  if (seedLength === 0) return
  // Agents are also created when a session is resumed. One with a prompt or tombstone of its own is no longer new.
  if (eventsFrom(session, seedLength).some(({ type }) => type === 'user/message')) return
  // After 0.2.1-rc.3 a user's fork names no parent. A guess may cost a stale queue entry, but must not cost a turn.
  if (parentSession === undefined) return discardQueued(agent, () => tailsOfRelatives(ctx, session))

  const parent = ctx.get('sessions')?.get(parentSession)
  const tail = parent
    ? eventsFrom(parent, seedLength)
    : (await storedEvents(ctx, parentSession)).slice(seedLength)
  const request = missedRecall(historyOf(session), { seedLength, createdAt }, tail)
  const plan = request && commit(ctx, session, request)
  if (plan?.ok === false) throw new Error(plan.error.message)
  discardQueued(agent, () => [tail])
}

/** On DSH 0.2 a fork inherits the prompts that were queued at the cut, and runs them before its own. */
function discardQueued({ session, inbox }: Agent, tails: () => (readonly SessionEvent[])[]): void {
  const seed = eventsFrom(session, 0).slice(0, seedLengthOf(session))
  for (const id of missedDiscards(session.header, seed, tails)) inbox.remove(id)
}

/** What follows the cut in each other live session that has the fork's last inherited event. */
function tailsOfRelatives(ctx: Context, fork: Session): SessionEvent[][] {
  const lastSeq = seedLengthOf(fork) - 1
  const [last] = eventsFrom(fork, lastSeq)
  return (ctx.get('agents')?.list() ?? [])
    .filter(({ id }) => id !== fork.id)
    .map(({ session }) => eventsFrom(session, lastSeq))
    .filter(([first]) => sameJson(first, last))
    .map((events) => events.slice(1))
}
