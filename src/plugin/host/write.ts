/** A recall, an undo, a switch or a drop on a live agent: stop its turn, append, tidy what waits, and save. */
import type { Message } from '../../log/content.ts'
import { producerOf } from '../../log/messages.ts'
import type { Plan } from '../../recall/plan/plan.ts'
import { previewRecall } from '../../recall/plan/preview.ts'
import { isDropRequest } from '../../recall/plan/request.ts'
import type { ListedPrompt, Reply, WriteBody, Written } from '../protocol.ts'
import { commitLine, commitTurn } from './commit.ts'
import { holdsUnloggedMessages, liveQueuedPrompts, turnEnded, whileIdle } from './dsh/loop.ts'
import { noting, spare } from './dsh/seam.ts'
import { dsh } from './dsh/seams.ts'
import type { Agent, Context } from './dsh/types.ts'
import { keepPlanMode } from './follow/plan-mode.ts'
import { holdReports, sortReports } from './follow/reports.ts'
import { awaySchedules, followSchedules } from './follow/schedules.ts'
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

/**
 * The parts of DSH that react to a tool call by queueing a note for the next step. If the turn is stopped first, the
 * note stays in the queue.
 */
const TOOL_NOTES = new Set(['working-directory', 'agent-instructions', 'repeat-tool-reminder', 'ptc-mode'])

const writesByAgent = new WeakMap<Agent, Writes>()

/** Writes to one session take turns, so that a repeated request is told what became of the first, and not "busy". */
export function write(ctx: Context, agent: Agent, body: WriteBody): Promise<Reply<Written>> {
  const writes: Writes = writesByAgent.get(agent) ?? { last: Promise.resolve(), done: new Map() }
  writesByAgent.set(agent, writes)
  const next = async (): Promise<Reply<Written>> => {
    const reply = writes.done.get(body.requestId) ?? (await writeNoting(ctx, agent, body))
    if (reply.ok && body.requestId !== undefined) writes.done.set(body.requestId, reply)
    return reply
  }
  const written = writes.last.then(next, next)
  writes.last = written
  return written
}

async function writeNoting(ctx: Context, agent: Agent, body: WriteBody): Promise<Reply<Written>> {
  const [reply, unchecked] = await noting(() => writeOnce(ctx, agent, body))
  return reply.ok && unchecked.length > 0 ? succeed({ ...reply.value, unchecked }) : reply
}

async function writeOnce(ctx: Context, agent: Agent, body: WriteBody): Promise<Reply<Written>> {
  // A stop cannot be taken back, so first rule out every refusal that is known already.
  const preview = previewRecall(liveHistory(agent.session), body)
  if (!preview.ok) return preview
  const resent = body.resend && (await draftResend(ctx, agent, preview.value.boundary, body.resend))
  if (resent?.ok === false) return resent

  // A prompt that arrives while we stop the turn would start a new one, which the user has not agreed to lose.
  // `expectLast` refuses the write in that case.
  const change = {
    ...body,
    expectLast: preview.value.last,
    resent: resent?.value,
  }
  const wasAway = awaySchedules(agent)
  const committed = await stopAndCommit(ctx, agent, change).finally(() =>
    spare('other', () => sortReports(agent)),
  )
  if (!committed.ok) return committed

  // The write is in force, so from here on nothing may make it look as if it had failed.
  const { plan, sent, discarded } = committed.value
  await turnEnded(ctx, agent)
  await spare('schedules', () => followSchedules(ctx, agent, wasAway))
  const saved = (await spare('other', () => dsh.flush(ctx, agent.session))) ?? false
  if (!saved) warn(`a recall in session ${agent.id} is in force, but not saved yet`)
  if (plan.events.some(({ type }) => type === 'session/title')) await dsh.saveListing(ctx, agent.session)
  return succeed({
    boundary: plan.boundary,
    seq: plan.seq,
    saved,
    sent,
    ...(discarded.length > 0 && { discarded }),
  })
}

interface Committed {
  readonly plan: Plan
  /** The id of the message that was sent after it. */
  readonly sent: string | undefined
  readonly discarded: readonly ListedPrompt[]
}

type Change = WriteBody & { readonly resent: Message | undefined }

async function stopAndCommit(ctx: Context, agent: Agent, change: Change): Promise<Reply<Committed>> {
  if (change.stop && agent.status === 'running' && !isHeldByQueue(agent, change)) {
    // Such a message is neither in the queue nor in the log, so nothing could return it to the composer.
    if (holdsUnloggedMessages(agent)) return busy('running')
    holdReports(agent)
    dsh.cancel(agent, { kind: 'user' }, { keepInbox: true })
    await dsh.whenIdle(agent)
  }
  // The only way to learn whether `/compact` is running is to ask for the agent's maintenance slot. Our turn cannot
  // open while we hold that slot, so take it and give it back at once.
  const idle = await whileIdle(agent, () => succeed(null))
  if (!idle.ok) return change.stop && isHeldByQueue(agent, change) ? busy('queued') : idle
  if (agent.status === 'running') return busy('running')

  const inTurn = commitWith(ctx, agent, change, () => commitTurn(ctx, agent, change))
  if (inTurn) return inTurn
  await turnEnded(ctx, agent)
  return whileIdle(
    agent,
    () => commitWith(ctx, agent, change, () => commitLine(ctx, agent, change)) ?? busy('running'),
  )
}

/** Does in the commit's own tick all that must be done before the next turn can start. */
function commitWith(
  ctx: Context,
  agent: Agent,
  change: Change,
  commit: () => Reply<Plan> | undefined,
): Reply<Committed> | undefined {
  if (isHeldByQueue(agent, change)) return busy('queued')
  const discarded = liveQueuedPrompts(agent).map(({ id, content }) => ({ id, content }))
  const plan = commit()
  if (!plan?.ok) return plan

  // The write has been appended. Each step below may fail by itself, and the others are still taken.
  spare('other', () => {
    const notes = isDropRequest(change) ? [] : outdatedNotes(agent, plan.value)
    for (const { id } of [...discarded, ...notes]) dsh.unqueue(agent, id)
  })
  spare('plan-mode', () => keepPlanMode(ctx, agent))
  spare('other', () => sortReports(agent))
  if (change.stopWork)
    spare('jobs', () => runningWork(ctx, agent, plan.value.leaving).forEach((work) => work.stop()))
  return succeed({ plan: plan.value, discarded, sent: change.resent && deliver(agent, change.resent) })
}

/** A message that the agent will not take waits in its queue, where the page shows it. Gives its id unless that fails too. */
function deliver(agent: Agent, message: Message): string | undefined {
  const ways = [
    () => dsh.send(agent, message, 'next-turn', true),
    () => dsh.queueFirst(agent, 'next-turn', message),
  ]
  return ways.some((way) => spare('resend', () => ({ result: way() }))) ? message.id : undefined
}

function outdatedNotes(agent: Agent, { events }: Plan): Message[] {
  const changesMode = events.some(({ type }) => type === 'plan/mode')
  return dsh
    .nextStep(agent)
    .filter((note) => (producerOf(note) === 'plan-mode' ? changesMode : TOOL_NOTES.has(producerOf(note))))
}

function isHeldByQueue(agent: Agent, { discardQueued }: WriteBody): boolean {
  return !discardQueued && liveQueuedPrompts(agent).length > 0
}
