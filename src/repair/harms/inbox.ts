/** DSH replays every change to the input queue as it opens a session, and throws on one that does not fit. */
import { isCount, items, members, sameJson } from '../../log/json.ts'
import { Rule } from '../../log/rules/ids.ts'
import { Inbox } from '../../log/rules/inbox.ts'
import { mintedId, seqsBreaking, withData } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

/** Makes each change remove only messages that are really in the queue. Every message that it inserts is kept. */
const remedy: Remedy = (log, note) => {
  if (seqsBreaking(log, Rule.inboxSplice).size === 0) return log
  const inbox = new Inbox()
  return log.events.map((event) => {
    const { type, seq } = event
    if (type !== 'agent/inbox/spliced') return event
    const data = members(event.data)
    const target = inbox.queues.has(data.target) ? data.target : 'next-step'
    const queue = inbox.queues.get(target) ?? []
    const start = Math.min(isCount(data.start) ? data.start : Infinity, queue.length)
    const removed = queue.slice(start, start + (isCount(data.removedCount) ? data.removedCount : 0))
    const waiting = [...inbox.queues.values()].flat().filter((message) => !removed.includes(message))
    const ids = new Set(waiting.map((message) => members(message).id))
    const inserted = items(data.inserted).map((message, index) => {
      const isRepeat = ids.size === ids.add(members(message).id).size
      return isRepeat ? { ...members(message), id: `${mintedId(event)}-${index}` } : message
    })
    const counted = data.removedCount !== undefined && { removedCount: removed.length }
    const fixed = withData(event, { target, start, ...counted, inserted })
    inbox.splice(members(fixed.data))
    if (sameJson(fixed, event)) return event
    note({ kind: 'inbox', seq, message: 'fit this change of the input queue to what waits there' })
    return fixed
  })
}

export const inbox: Harm = { remedy }
