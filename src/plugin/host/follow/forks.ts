/** Gives a new fork, a subagent's or the user's, the recall that its seed was cut too early to hold. */
import type { SessionEvent } from '../../../log/events.ts'
import { sameJson } from '../../../log/json.ts'
import { missedDiscards, missedRecall } from '../../../recall/fork.ts'
import { commitLine } from '../commit.ts'
import { eventsFrom, readStored, seedLengthOf } from '../dsh/seams.ts'
import type { Agent, Context, Session } from '../dsh/types.ts'
import { historyOf } from '../histories.ts'
import { warn } from '../warn.ts'

export function followForks(ctx: Context): void {
  // A listener that throws or rejects would fail the creation of the agent.
  ctx.on('agent/created', ({ agent }) =>
    catchUp(ctx, agent).catch((error: unknown) => warn(`fork ${agent.id} may hold recalled messages`, error)),
  )
}

/** DSH 0.1 does not wait for the listener, so turns are kept out for as long as this yields. */
async function catchUp(ctx: Context, agent: Agent): Promise<void> {
  const { session } = agent
  const { parentSession } = session.header
  const seedLength = seedLengthOf(session)
  // Agents are also created when a session is resumed. One with a prompt or tombstone of its own is no longer new.
  if (seedLength === 0 || eventsFrom(session, seedLength).some(({ surfaceOp }) => surfaceOp)) return
  // After 0.2.1-rc.3 a user's fork names no parent. A guess may cost a stale queue entry, but must not cost a turn.
  if (parentSession === undefined) return discardQueued(agent, () => tailsOfRelatives(ctx, session))

  const parent = ctx.get('sessions')?.get(parentSession)
  if (parent) return follow(ctx, agent, eventsFrom(parent, seedLength))
  await agent.runMaintenance(async () => {
    const stored = await readStored(ctx, parentSession)
    if (stored.ok) follow(ctx, agent, stored.value.events.slice(seedLength))
  })
}

function follow(ctx: Context, agent: Agent, parentTail: readonly SessionEvent[]): void {
  const { session } = agent
  const fork = { seedLength: seedLengthOf(session), createdAt: session.header.createdAt }
  const request = missedRecall(historyOf(session), fork, parentTail)
  const plan = request && commitLine(ctx, session, request)
  discardQueued(agent, () => [parentTail])
  if (plan?.ok === false) throw new Error(plan.error.message)
}

/** From DSH 0.1.5 a fork inherits the prompts that were queued at the cut, and runs them before its own. */
function discardQueued({ session, inbox }: Agent, tails: () => (readonly SessionEvent[])[]): void {
  for (const id of missedDiscards(session.header, seedOf(session), tails)) inbox.remove(id)
}

const seedOf = (fork: Session): SessionEvent[] => eventsFrom(fork, 0).slice(0, seedLengthOf(fork))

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
