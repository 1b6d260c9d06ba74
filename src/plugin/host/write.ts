/** A recall, an undo or a switch on a live agent: stop its turn, append, tidy what waits, and save. */
import type { Message } from '../../log/content.ts'
import { producerOf } from '../../log/messages.ts'
import type { Plan } from '../../recall/plan/plan.ts'
import { previewRecall } from '../../recall/plan/preview.ts'
import type { Reply, WriteBody, Written } from '../protocol.ts'
import { commitLine, commitTurn } from './commit.ts'
import { queuedPrompts, turnEnded, whileIdle } from './dsh/loop.ts'
import { type Agent, type Context, need } from './dsh/types.ts'
import { keepPlanMode } from './follow/plan-mode.ts'
import { holdReports, sortReports } from './follow/reports.ts'
import { liveHistory } from './histories.ts'
import { busy, succeed } from './http/replies.ts'
import { draftResend } from './resend.ts'
import { warn } from './warn.ts'
import { runningWork } from './work.ts'

interface Writes {
  last: Promise<unknown>
  /** By `requestId`. */
  readonly done: Map<string | undefined, Reply<Written>>
}

/** Who queues a note for the next step about a tool call of this one. If the turn is stopped, the note stays behind. */
const TOOL_NOTES = new Set(['working-directory', 'agent-instructions', 'repeat-tool-reminder', 'ptc-mode'])

const writesByAgent = new WeakMap<Agent, Writes>()

/** Writes to one session take turns, so that a repeated request is told what became of the first, and not "busy". */
export function write(ctx: Context, agent: Agent, body: WriteBody): Promise<Reply<Written>> {
  const writes: Writes = writesByAgent.get(agent) ?? { last: Promise.resolve(), done: new Map() }
  writesByAgent.set(agent, writes)
  const next = async (): Promise<Reply<Written>> => {
    const reply = writes.done.get(body.requestId) ?? (await writeOnce(ctx, agent, body))
    if (reply.ok && body.requestId !== undefined) writes.done.set(body.requestId, reply)
    return reply
  }
  const written = writes.last.then(next, next)
  writes.last = written
  return written
}

async function writeOnce(ctx: Context, agent: Agent, body: WriteBody): Promise<Reply<Written>> {
  const sessions = need(ctx, 'sessions')
  // A stop cannot be taken back, so first rule out every refusal that is known already.
  const preview = previewRecall(liveHistory(agent.session), body)
  if (!preview.ok) return preview
  const resent = body.resend && (await draftResend(ctx, agent.session, preview.value.boundary, body.resend))
  if (resent?.ok === false) return resent

  // A prompt that comes in from here on has a turn of its own, and nobody agreed to lose that one.
  const change = {
    ...body,
    expectLast: preview.value.last,
    target: preview.value.boundary,
    resent: resent?.value,
  }
  const plan = await stopAndCommit(ctx, agent, change).finally(() => sortReports(agent))
  if (!plan.ok) return plan

  await turnEnded(ctx, agent)
  const saved = await sessions.flush(agent.session).catch((error: unknown) => {
    warn(`a recall in session ${agent.id} is in force, but not saved yet`, error)
    return false
  })
  // DSH lists a stored session under the title in this cache, and would otherwise write it some time later.
  if (plan.value.events.some(({ type }) => type === 'session/title'))
    await ctx
      .get('sessionProjectionCache')
      ?.write(agent.session)
      .catch(() => 'DSH tries again by itself')
  return succeed({ boundary: plan.value.boundary, seq: plan.value.seq, saved, sent: change.resent?.id })
}

type Change = WriteBody & { readonly target: number; readonly resent: Message | undefined }

async function stopAndCommit(ctx: Context, agent: Agent, change: Change): Promise<Reply<Plan>> {
  if (change.stop && agent.status === 'running' && !isHeldByQueue(agent, change)) {
    holdReports(agent)
    agent.cancel({ kind: 'user' }, { keepInbox: true })
    await agent.whenIdle()
  }
  // Only maintenance shows whether `/compact` runs, but no turn can open inside it.
  const idle = await whileIdle(agent, () => succeed(null))
  if (!idle.ok) return change.stop && isHeldByQueue(agent, change) ? busy('queued') : idle
  if (agent.status === 'running') return busy('running')

  const inTurn = commitWith(ctx, agent, change, () => commitTurn(ctx, agent, change))
  if (inTurn) return inTurn
  await turnEnded(ctx, agent)
  return whileIdle(agent, () => commitWith(ctx, agent, change, () => commitLine(ctx, agent.session, change)))
}

/** Does in the commit's own tick all that must be done before the next turn can start. */
function commitWith<Result extends Reply<Plan> | undefined>(
  ctx: Context,
  agent: Agent,
  change: Change,
  commit: () => Result,
): Result | Reply<never> {
  if (isHeldByQueue(agent, change)) return busy('queued')
  const { leaving } = liveHistory(agent.session).visibility.effect(change.target)
  const plan = commit()
  if (!plan?.ok) return plan

  for (const { id } of [...queuedPrompts(agent), ...outdatedNotes(agent, plan.value)]) agent.inbox.remove(id)
  keepPlanMode(ctx, agent)
  sortReports(agent)
  if (change.stopWork) for (const work of runningWork(ctx, agent, leaving)) work.stop()
  if (change.resent) agent.send(change.resent, 'next-turn', true)
  return plan
}

function outdatedNotes({ inbox }: Agent, { events }: Plan): Message[] {
  const changesMode = events.some(({ type }) => type === 'plan/mode')
  return inbox.nextStep.filter((note) =>
    producerOf(note) === 'plan-mode' ? changesMode : TOOL_NOTES.has(producerOf(note)),
  )
}

function isHeldByQueue(agent: Agent, { discardQueued }: WriteBody): boolean {
  return !discardQueued && queuedPrompts(agent).length > 0
}
