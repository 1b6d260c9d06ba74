/** What the host half asks of an agent's loop: to stay idle, and to lend it a turn. */
import type { Message } from '../../../log/content.ts'
import { members } from '../../../log/json.ts'
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import type { Reply } from '../../protocol.ts'
import { busy } from '../http/replies.ts'
import type { Agent, Context } from './types.ts'

/** Runs `job` while no turn and no `/compact` can start, or says which of them is in the way. */
export async function whileIdle<Value>(
  agent: Agent,
  job: () => Reply<Value> | Promise<Reply<Value>>,
): Promise<Reply<Value>> {
  try {
    // Not awaited: only the refusal to start is thrown here, and a failure of the job is no sign of being busy.
    return agent.runMaintenance(async () => job())
  } catch (error) {
    if (members(error).code === 'AGENT_CLOSED') return busy('closing')
    return busy(agent.status === 'running' ? 'running' : 'compacting')
  }
}

/**
 * Has an idle agent open a turn, since only its loop can number one, and stops that turn before it calls a listener
 * or the model. The turn stays open for the rest of this tick, and then the loop ends it. DSH does not promise to
 * open it so soon, so the caller must look.
 *
 * Writing from an `agent/pre-step` listener instead would be fatal: if any other listener adds a message, the loop
 * starts step 1 a second time, and DSH never opens the log again.
 */
export function borrowTurn(agent: Agent, wake: Message): void {
  const { inbox } = agent
  const queues = [
    ['next-step', [...inbox.nextStep]],
    ['next-turn', [...inbox.nextTurn]],
  ] as const
  // Steered, so that a wake stranded by a crash rides along with the next prompt, and starts no turn of its own.
  agent.send(wake, 'next-step', true)
  if (agent.status === 'running') agent.cancel({ kind: 'hook', reason: PLUGIN_NAME }, { keepInbox: true })

  // The turn has claimed the messages that were waiting, and would take them with it.
  const putBack = (): void => {
    const left = new Set(waitingMessages(agent).map(({ id }) => id))
    for (const [queue, messages] of queues) {
      for (const message of messages.toReversed()) if (!left.has(message.id)) inbox.prepend(queue, message)
    }
    inbox.remove(wake.id)
  }
  try {
    putBack()
  } catch {
    // Nothing else holds them by now, so one failed append must not be the end of them.
    putBack()
  }
}

/** Settles once the running turn has ended. Unlike `whenIdle`, it does not wait for a turn that follows. */
export function turnEnded(ctx: Context, agent: Agent): Promise<void> {
  return new Promise((resolve) => {
    if (agent.status === 'idle') return resolve()
    const stop = ctx.on('agent/status', (change) => {
      if (change.agent !== agent) return
      stop()
      resolve()
    })
  })
}

export function waitingMessages({ inbox }: Agent): Message[] {
  return [...inbox.nextStep, ...inbox.nextTurn]
}

/** The inbox also holds notices from jobs, subagents and plan mode. */
export function queuedPrompts(agent: Agent): Message[] {
  return waitingMessages(agent).filter(({ source }) => source.kind === 'user')
}
