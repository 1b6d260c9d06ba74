/** The inbox of a stored log. It is not on the surface, so a tombstone leaves what waits there to run next. */
import type { EventDraft, Message } from '../log/events.ts'
import { isCount, items, members } from '../log/json.ts'
import { isMessage } from '../log/messages.ts'
import type { History } from './history.ts'

export interface QueuedPrompt {
  readonly message: Message
  /** The event that takes it out of the inbox, once those of the prompts before it in the list have. */
  readonly discard: EventDraft
}

export function queuedPrompts({ events, header }: Pick<History, 'events' | 'header'>): QueuedPrompt[] {
  const queues = new Map<unknown, unknown[]>()
  for (const event of events) {
    // On DSH 0.1 a fork starts with an empty inbox. Later, it inherits what waited at the cut.
    if (event.type === 'agent/inbox/spliced' && event.seq >= (header.seedLength ?? 0)) {
      const { target, start, removedCount = 0, inserted } = members(event.data)
      if (!isCount(start) || !isCount(removedCount)) continue
      queues.set(target, (queues.get(target) ?? []).toSpliced(start, removedCount, ...items(inserted)))
    }
  }
  return [...queues].flatMap(([target, queue]) => {
    let discarded = 0
    return queue.flatMap((message, index) => {
      if (!isMessage(message) || message.source.kind !== 'user') return []
      const data = { target, start: index - discarded++, removedCount: 1, inserted: [], outcome: 'canceled' }
      return { message, discard: { type: 'agent/inbox/spliced', data } }
    })
  })
}
