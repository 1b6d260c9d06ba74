/** Gives a new fork, a subagent's or the user's, the recalls that its seed was cut too early to hold. */
import { missedRecalls } from '../../recall/fork.ts'
import { commit } from './commit.ts'
import type { Context, Session } from './dsh.ts'
import { eventsFrom, seedLengthOf, storedEvents } from './seams.ts'
import { warn } from './warn.ts'

export function followForks(ctx: Context): void {
  // A listener that throws or rejects would fail the creation of the agent.
  ctx.on('agent/created', ({ agent: { session } }) =>
    catchUp(ctx, session).catch((error: unknown) =>
      warn(`fork ${session.id} may hold recalled messages`, error),
    ),
  )
}

/** DSH 0.1 does not wait for the listener, so with a live parent nothing here may yield. */
async function catchUp(ctx: Context, session: Session): Promise<void> {
  const { parentSession, createdAt } = session.header
  const seedLength = seedLengthOf(session)
  if (parentSession === undefined || seedLength === 0) return
  // Agents are also created when a session is resumed. One with a prompt or tombstone of its own is no longer new.
  if (eventsFrom(session, seedLength).some(({ type }) => type === 'user/message')) return

  const parent = ctx.get('sessions')?.get(parentSession)
  const tail = parent
    ? eventsFrom(parent, seedLength)
    : (await storedEvents(ctx, parentSession)).slice(seedLength)
  for (const request of missedRecalls({ seedLength, createdAt }, tail)) {
    // The parent had room for the carry, and a refusal would leave the recalled messages in.
    const plan = commit(ctx, session, request, { tokenLimit: Infinity })
    if (!plan.ok) throw new Error(plan.error.message)
  }
}
