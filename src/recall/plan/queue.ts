/**
 * Finds the human messages that wait in a log's inbox. The inbox is not part of the surface, so a tombstone does not
 * remove them, and they would run right after the recall.
 */
import type { Message, SessionEvent, SessionHeader } from '../../log/events.ts'
import { isMessage } from '../../log/messages.ts'
import { Inbox } from '../../log/rules/inbox.ts'
import { type TypedDraft, typed } from '../../log/typed.ts'

export interface QueuedPrompt {
  readonly message: Message
  /**
   * The event that takes it out of the inbox. Its position there is counted as if the prompts before it in the list
   * were gone, so append these events in the list's order.
   */
  readonly discard: TypedDraft
}

/** Throws a `LogError` for a change to the inbox that DSH would throw on. */
export function queuedPrompts(log: {
  header: SessionHeader
  events: readonly SessionEvent[]
}): QueuedPrompt[] {
  // On DSH 0.1 a fork starts with an empty inbox. Later, it inherits what waited at the end of its seed.
  const { seedLength = 0 } = log.header
  const inbox = new Inbox()
  for (const event of log.events.map(typed))
    if (event.type === 'agent/inbox/spliced' && event.seq >= seedLength) inbox.splice({ ...event.data })

  return [...inbox.queues].flatMap(([target, queue]) => {
    let discarded = 0
    return queue.flatMap((message, index) => {
      if (!isMessage(message) || message.source.kind !== 'user') return []
      const data = { target, start: index - discarded++, removedCount: 1, inserted: [], outcome: 'canceled' }
      return { message, discard: { type: 'agent/inbox/spliced', data } as TypedDraft }
    })
  })
}
