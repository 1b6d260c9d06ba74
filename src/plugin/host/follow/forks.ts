/** Gives a new fork, a subagent's or the user's, the recall and the drops that its seed was cut too early to hold. */
import type { SessionEvent } from '../../../log/events.ts'
import { sameJson } from '../../../log/json.ts'
import { type Fork, missedDiscards, missedDrops, missedRecall } from '../../../recall/plan/fork.ts'
import type { Catchup, Request } from '../../../recall/plan/request.ts'
import type { Reply } from '../../protocol.ts'
import { commitLine, commitTurn } from '../commit.ts'
import { whileIdle } from '../dsh/loop.ts'
import { dsh } from '../dsh/seams.ts'
import type { Agent, Context, Session } from '../dsh/types.ts'
import { liveHistory } from '../histories.ts'
import { succeed } from '../http/replies.ts'
import { warn } from '../warn.ts'

export function followForks(ctx: Context): void {
  dsh.onAgent(ctx, ({ agent }) => catchUp(ctx, agent).catch(warnAbout(agent)))
}

const warnAbout = (fork: Agent) => (cause: unknown) =>
  warn(`fork ${fork.id} may hold recalled messages`, cause)

async function catchUp(ctx: Context, agent: Agent): Promise<void> {
  const { session } = agent
  const { parentSession } = session.header
  const seedLength = seedLengthOf(session)
  // Agents are also created when a session is resumed. One with a prompt or tombstone of its own is no longer new.
  if (seedLength === 0 || dsh.eventsFrom(session, seedLength).some(({ surfaceOp }) => surfaceOp)) return
  // After 0.2.1-rc.3 a user's fork names no parent. A guess may cost a stale queue entry, but must not cost a turn.
  if (parentSession === undefined) {
    const tails = tailsOfRelatives(ctx, session)
    discardQueued(agent, () => tails)
    return followInTurns(ctx, agent, [missedDrops(liveHistory(session), forkOf(session), tails)])
  }

  const parent = dsh.liveSession(ctx, parentSession)
  if (parent) return follow(ctx, agent, dsh.eventsFrom(parent, seedLength))
  const followStored = async (): Promise<Reply<unknown>> => {
    const stored = await dsh.storedSession(ctx, parentSession)
    if (typeof stored === 'object') follow(ctx, agent, stored.events.slice(seedLength))
    return succeed(null)
  }
  // DSH 0.1 does not wait for the listener, so turns have to be kept out. DSH 0.2 does that itself, and so reads as busy.
  if (!(await whileIdle(agent, followStored)).ok) await followStored()
}

function follow(ctx: Context, agent: Agent, parentTail: readonly SessionEvent[]): void {
  const { session } = agent
  const fork = forkOf(session)
  const request = missedRecall(liveHistory(session), fork, parentTail)
  const plan = request && commitLine(ctx, agent, request)
  discardQueued(agent, () => [parentTail])
  const drops = missedDrops(liveHistory(session), fork, [parentTail])
  followInTurns(ctx, agent, [plan?.ok ? undefined : request, drops])
}

/** A drop needs a turn, and so does a recall that reaches into a compaction. None opens until the fork has been made. */
function followInTurns(
  ctx: Context,
  agent: Agent,
  requests: readonly (Catchup | Request | undefined)[],
): void {
  const commitAll = async (): Promise<void> => {
    for (const request of requests) {
      if (!request) continue
      await dsh.whenIdle(agent)
      const plan = commitTurn(ctx, agent, request)
      if (!plan?.ok) throw new Error(plan?.error.message ?? 'DSH opened no turn for the write.')
    }
  }
  commitAll().catch(warnAbout(agent))
}

const forkOf = (session: Session): Fork => ({
  seedLength: seedLengthOf(session),
  createdAt: session.header.createdAt,
})

/** From DSH 0.1.5 a fork inherits the prompts that were queued at the cut, and runs them before its own. */
function discardQueued(agent: Agent, tails: () => (readonly SessionEvent[])[]): void {
  const { session } = agent
  for (const id of missedDiscards(session.header, seedOf(session), tails)) dsh.unqueue(agent, id)
}

const seedLengthOf = (fork: Session): number => dsh.inheritedCount(fork) ?? fork.header.seedLength ?? 0

const seedOf = (fork: Session): SessionEvent[] => dsh.eventsFrom(fork, 0).slice(0, seedLengthOf(fork))

/** What follows the cut in each other live session that has the fork's last inherited event. */
function tailsOfRelatives(ctx: Context, fork: Session): SessionEvent[][] {
  const lastSeq = seedLengthOf(fork) - 1
  const [last] = dsh.eventsFrom(fork, lastSeq)
  return (dsh.liveAgents(ctx) ?? [])
    .filter(({ id }) => id !== fork.id)
    .map(({ session }) => dsh.eventsFrom(session, lastSeq))
    .filter(([first]) => sameJson(first, last))
    .map((events) => events.slice(1))
}
