/** What the host half asks of an agent's loop: to stay idle, and to lend it a turn. */
import type { Message } from '../../../log/content.ts'
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import type { Reply } from '../../protocol.ts'
import { liveHistory } from '../histories.ts'
import { busy } from '../http/replies.ts'
import { spare } from './seam.ts'
import { dsh } from './seams.ts'
import type { Agent, Context, Queue } from './types.ts'

/** Runs `job` while no turn and no `/compact` can start, or says which of them is in the way. */
export async function whileIdle<Value>(
  agent: Agent,
  job: () => Reply<Value> | Promise<Reply<Value>>,
): Promise<Reply<Value>> {
  const wasRunning = agent.status === 'running'
  let reply: Promise<Reply<Value>> | undefined
  const outcome = await dsh.maintain(agent, async () => {
    reply = (async () => job())()
    // A failure of the job is for the caller, and must not be taken for one of DSH.
    await Promise.allSettled([reply])
    return 'done'
  })
  return reply ?? busy(outcome === 'closing' ? 'closing' : wasRunning ? 'running' : 'compacting')
}

/**
 * Has an idle agent open a turn, since only its loop can number one, and stops that turn before it calls a listener
 * or the model. The turn stays open for the rest of this tick, and then the loop ends it. DSH does not promise to
 * open it so soon, so the caller must look.
 *
 * Writing from an `agent/pre-step` listener instead would be fatal: if any other listener adds a message, the loop
 * starts step 1 a second time, and DSH never opens the log again.
 */
export function borrowTurn(ctx: Context, agent: Agent, wake: Message): void {
  const queues: [Queue, Message[]][] = [
    ['next-step', [...dsh.nextStep(agent)]],
    ['next-turn', [...dsh.nextTurn(agent)]],
  ]
  // Send it for the next step, not the next turn. If a crash leaves it in the queue, it then joins the next prompt, and
  // starts no turn of its own.
  dsh.send(agent, wake, 'next-step', true)
  const removeWake = (): unknown => spare('other', () => dsh.unqueue(agent, wake.id))
  try {
    if (agent.status === 'running') stopBorrowedTurn(ctx, agent)
  } finally {
    putBack(agent, queues)
    removeWake()
    // A DSH later than 0.2.2 queues again what a turn has claimed, if that turn ends without a step.
    afterTurn(ctx, agent, removeWake)
  }
}

/** If a DSH ignored the cancel, its loop would start our step a second time. So that step is also rejected. */
function stopBorrowedTurn(ctx: Context, agent: Agent): void {
  const { turn } = liveHistory(agent.session).fold.turns
  const stop = dsh.beforeStep(
    ctx,
    (_, step) => (step.agent === agent && step.turn === turn ? { kind: 'reject' } : undefined),
    { prepend: true },
  )
  afterTurn(ctx, agent, stop)
  dsh.cancel(agent, { kind: 'hook', reason: PLUGIN_NAME }, { keepInbox: true })
}

/**
 * When a turn starts, it takes the waiting messages out of the queues. They would be lost with our turn, so this puts
 * them back.
 */
function putBack(agent: Agent, queues: readonly [Queue, Message[]][]): void {
  const claimed = (messages: Message[]): Message[] => {
    const left = new Set(waitingMessages(agent).map(({ id }) => id))
    return messages.filter(({ id }) => !left.has(id))
  }
  for (const [queue, messages] of queues) {
    spare('other', () => {
      for (const message of claimed(messages).toReversed()) dsh.queueFirst(agent, queue, message)
    })
    // Nothing else holds them by now, so if that failed, they go to the back of their queue.
    for (const message of claimed(messages)) dsh.send(agent, message, queue, false)
  }
}

/** Settles once the running turn has ended, and never rejects. It does not wait for a turn that follows. */
export function turnEnded(ctx: Context, agent: Agent): Promise<void> {
  return new Promise((resolve) => afterTurn(ctx, agent, resolve))
}

/** Calls `task` once, as the running turn ends and before another can claim a message. */
function afterTurn(ctx: Context, agent: Agent, task: () => unknown): void {
  if (agent.status !== 'running') return void task()
  let isWaiting = true
  const end = (): void => {
    if (!isWaiting) return
    isWaiting = false
    stop()
    task()
  }
  const stop = dsh.onStatus(ctx, (change) => change.agent === agent && end())
  // A DSH that no longer sends that event is waited for the slow way, until every turn has ended.
  void spare('other', async () => dsh.whenIdle(agent).then(end))
}

/**
 * Whether the running turn has taken messages out of the inbox and has not logged them yet. DSH does that at the start
 * of each step, and a stop in between loses them.
 */
export function holdsUnloggedMessages(agent: Agent): boolean {
  const last = liveHistory(agent.session).events.findLast((event) =>
    event.type === 'agent/inbox/spliced'
      ? Boolean(event.data.removedCount) && event.data.outcome !== 'canceled'
      : event.type === 'turn/end' || event.surfaceOp === 'append',
  )
  return last?.type === 'agent/inbox/spliced'
}

export function waitingMessages(agent: Agent): Message[] {
  return [...dsh.nextStep(agent), ...dsh.nextTurn(agent)]
}

/** The inbox also holds notices from jobs, subagents and plan mode. */
export function liveQueuedPrompts(agent: Agent): Message[] {
  return waitingMessages(agent).filter(({ source }) => source.kind === 'user')
}
