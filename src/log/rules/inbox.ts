import { type JsonObject, isCount, isList, members } from '../json.ts'
import { fail, show } from '../problem.ts'
import { Rule } from './ids.ts'

/** The two queues of messages that wait for the agent. They are not on the surface. */
export class Inbox {
  readonly queues: Map<unknown, readonly unknown[]>

  constructor(base?: Inbox) {
    this.queues = new Map(
      base?.queues ?? [
        ['next-turn', []],
        ['next-step', []],
      ],
    )
  }

  /** Takes the data of an `agent/inbox/spliced`. One that DSH would throw on changes nothing, and throws here too. */
  splice({ target, start, removedCount, inserted }: JsonObject): void {
    const queue = this.queues.get(target)
    const count = removedCount ?? 0
    if (!queue || !isCount(start) || !isCount(count) || !isList(inserted)) refuse('is malformed')
    if (start + count > queue.length) refuse(`reaches past the end of the ${show(target)} queue`)

    const next = queue.slice(0, start).concat(inserted, queue.slice(start + count))
    const waiting = next.concat(this.queues.get(target === 'next-turn' ? 'next-step' : 'next-turn'))
    const mayRepeat = inserted.length > 0 && waiting.length > 1
    if (mayRepeat && new Set(waiting.map((message) => members(message).id)).size < waiting.length)
      refuse('adds a message whose id is waiting already')
    this.queues.set(target, next)
  }
}

function refuse(reason: string): never {
  return fail(Rule.inboxSplice, `a change to the input queue ${reason}`)
}
