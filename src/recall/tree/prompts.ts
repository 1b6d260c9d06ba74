import type { EventDraft, Message } from '../../log/events.ts'
import { isReply, messageOf, producerOf, textOf } from '../../log/messages.ts'
import type { TypedEvent } from '../../log/typed.ts'
import { isCopy } from '../format/tombstone.ts'

export type PromptSource = 'user' | 'goal' | 'schedule' | 'im'

/** A message that asks the model for a turn: one that a person typed, a round of `/goal`, a schedule's or a chat app's. */
export interface Prompt {
  readonly seq: number
  readonly id: string
}

export function promptSourceOf(event: EventDraft): PromptSource | undefined {
  const message = event.type === 'user/message' && event.surfaceOp === 'append' && messageOf(event)
  return message && !isCopy(event) ? promptSourceFor(message) : undefined
}

export function promptSourceFor({
  source,
  content,
}: Pick<Message, 'source' | 'content'>): PromptSource | undefined {
  if (source.kind === 'user') return 'user'
  const producer = producerOf({ source })
  if (producer === 'im') return producer
  // From DSH 0.2.2 on, the same source also says that a schedule was edited. That asks for no turn.
  if (producer === 'schedule') return textOf(content).startsWith('[SCHEDULE CHANGE]') ? undefined : producer
  // A goal's message of round 0 only reports that the goal has changed. It asks for no turn.
  return producer === 'goal' && source.round !== 0 ? producer : undefined
}

export function isPrompt(event: EventDraft): boolean {
  return promptSourceOf(event) !== undefined
}

/** Whether a recall can start at this event. That is so for a prompt and for a reply, but not for our copy of one. */
export function isRecallable(event: EventDraft): boolean {
  return isPrompt(event) || (isReply(event) && !isCopy(event))
}

/**
 * After DSH 0.2.2-rc.3, a subagent gets its task as a message from another agent, which is also how its later work and
 * the reports of its own subagents come. The task is the one that comes before any prompt, which `Visibility` knows.
 * This gives it as an earlier DSH logged it: a prompt, without the opening block that names the sender.
 */
export function asTask(event: TypedEvent): TypedEvent | undefined {
  if (event.type !== 'user/message' || event.data.source.kind !== 'agent-message') return undefined
  const content = event.data.content.filter((block) => !/^Agent .+ sent a message: $/.test(textOf([block])))
  return { ...event, data: { ...event.data, content, source: { kind: 'user' } } }
}
