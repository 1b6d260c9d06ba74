/** A recall or an undo on a live agent: keep turns out, append, flush. */
import { members } from '../../log/json.ts'
import type { Reply, WriteBody, Written } from '../protocol.ts'
import { commit } from './commit.ts'
import { type Agent, type Context, need } from './dsh/types.ts'
import { preview, queuedPrompts } from './preview.ts'
import { busy, succeed } from './http/replies.ts'
import { warn } from './warn.ts'

const lastWrites = new WeakMap<Agent, Promise<unknown>>()

/** Writes to one session take turns, so that a repeated request is told "already recalled" and not "busy". */
export function write(ctx: Context, agent: Agent, body: WriteBody): Promise<Reply<Written>> {
  const next = (): Promise<Reply<Written>> =>
    body.stop && agent.status === 'running' ? stopAndWrite(ctx, agent, body) : writeIfIdle(ctx, agent, body)
  const written = (lastWrites.get(agent) ?? Promise.resolve()).then(next, next)
  lastWrites.set(agent, written)
  return written
}

async function stopAndWrite(ctx: Context, agent: Agent, body: WriteBody): Promise<Reply<Written>> {
  // A stop cannot be taken back, so first rule out every refusal that is known already.
  const seen = preview(ctx, agent, body)
  if (!seen.ok) return seen
  if (isHeldByQueue(agent, body)) return busy('queued')
  agent.cancel({ kind: 'user' }, { keepInbox: true })
  await agent.whenIdle()
  // A prompt that came in during the stop has had its turn by now, and nobody agreed to lose that one.
  return writeIfIdle(ctx, agent, { ...body, expectLast: seen.value.last })
}

async function writeIfIdle(ctx: Context, agent: Agent, body: WriteBody): Promise<Reply<Written>> {
  try {
    // Not awaited: only the refusal to start is thrown here, and a failure of the job is no sign of being busy.
    return agent.runMaintenance(() => appendAndFlush(ctx, agent, body))
  } catch (error) {
    if (members(error).code === 'AGENT_CLOSED') return busy('closing')
    return busy(agent.status === 'running' ? 'running' : 'compacting')
  }
}

async function appendAndFlush(ctx: Context, agent: Agent, body: WriteBody): Promise<Reply<Written>> {
  const sessions = need(ctx, 'sessions')
  if (isHeldByQueue(agent, body)) return busy('queued')
  const plan = commit(ctx, agent.session, body)
  if (!plan.ok) return plan
  // After the tombstone, because a fork on DSH 0.2 stops copying at the first inbox event.
  for (const { id } of queuedPrompts(agent)) agent.inbox.remove(id)

  const saved = await sessions.flush(agent.session).catch((error: unknown) => {
    warn(`a recall in session ${agent.id} is in force, but not saved yet`, error)
    return false
  })
  return succeed({ boundary: plan.value.boundary, seq: plan.value.seq, saved })
}

function isHeldByQueue(agent: Agent, { discardQueued }: WriteBody): boolean {
  return !discardQueued && queuedPrompts(agent).length > 0
}
