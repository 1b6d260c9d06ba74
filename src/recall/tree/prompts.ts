import type { EventDraft, MessageSource } from '../../log/events.ts'
import { isReply, messageOf, producerOf } from '../../log/messages.ts'
import { isCopy } from '../format/tombstone.ts'

export type PromptSource = 'user' | 'goal' | 'schedule' | 'im'

/** A message that asks the model for a turn: one that a person typed, a round of `/goal`, a schedule's or a chat app's. */
export interface Prompt {
  readonly seq: number
  readonly id: string
}

export function promptSourceOf(event: EventDraft): PromptSource | undefined {
  const message = event.type === 'user/message' && event.surfaceOp === 'append' && messageOf(event)
  return message && !isCopy(event) ? promptSourceFor(message.source) : undefined
}

export function promptSourceFor(source: MessageSource): PromptSource | undefined {
  if (source.kind === 'user') return 'user'
  const producer = producerOf({ source })
  if (producer === 'schedule' || producer === 'im') return producer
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
