/** The inbox of a stored log. It is not on the surface, so a tombstone leaves what waits there to run next. */
import type { EventDraft, Message, SessionEvent, SessionHeader } from '../log/events.ts'
import { isCount, isList, members } from '../log/json.ts'
import { isMessage } from '../log/messages.ts'
import { show } from '../log/problem.ts'

const SPLICE = 'agent/inbox/spliced'

export interface QueuedPrompt {
  readonly message: Message
  /** The event that takes it out of the inbox, once those of the prompts before it in the list have. */
  readonly discard: EventDraft
}

/** The two queues, replayed as DSH's agent does when it resumes a session. */
export class Inbox {
  readonly #queues = new Map<unknown, readonly unknown[]>([
    ['next-turn', []],
    ['next-step', []],
  ])
  readonly #firstSeq: number

  constructor({ seedLength = 0 }: SessionHeader) {
    // On DSH 0.1 a fork starts with an empty inbox. Later, it inherits what waited at the cut.
    this.#firstSeq = seedLength
  }

  /** Takes the next event. A splice that the agent would throw on changes nothing, and the reason is returned. */
  accept({ type, seq, data }: SessionEvent): string | undefined {
    if (type !== SPLICE || seq < this.#firstSeq) return undefined
    const { target, start, removedCount, inserted } = members(data)
    const queue = this.#queues.get(target)
    const count = removedCount ?? 0
    if (!queue || !isCount(start) || !isCount(count) || !isList(inserted)) return 'is malformed'
    if (start + count > queue.length) return `reaches past the end of the ${show(target)} queue`

    this.#queues.set(target, queue.slice(0, start).concat(inserted, queue.slice(start + count)))
    if (inserted.length === 0 || !this.#repeatsAnId()) return undefined
    this.#queues.set(target, queue)
    return 'adds a message whose id is waiting already'
  }

  /** The human messages that wait. */
  get prompts(): QueuedPrompt[] {
    return [...this.#queues].flatMap(([target, queue]) => {
      let discarded = 0
      return queue.flatMap((message, index) => {
        if (!isMessage(message) || message.source.kind !== 'user') return []
        const data = {
          target,
          start: index - discarded++,
          removedCount: 1,
          inserted: [],
          outcome: 'canceled',
        }
        return { message, discard: { type: SPLICE, data } }
      })
    })
  }

  #repeatsAnId(): boolean {
    const waiting = [...this.#queues.values()].flat()
    return waiting.length > 1 && new Set(waiting.map((message) => members(message).id)).size < waiting.length
  }
}

export function queuedPrompts({
  header,
  events,
}: {
  header: SessionHeader
  events: readonly SessionEvent[]
}): QueuedPrompt[] {
  const inbox = new Inbox(header)
  for (const event of events) inbox.accept(event)
  return inbox.prompts
}
