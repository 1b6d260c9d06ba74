/** The last resort, for an event that holds no message and breaks a rule: a title, a to-do list, a retry, a command. */
import type { SessionEvent } from '../../log/events.ts'
import { items, members } from '../../log/json.ts'
import { cleared, isCleared } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

const STRUCTURE = /^(?:turn\/|step\/|session\/end-seed$|team\/message\/queued$)/

function canGo(event: SessionEvent): boolean {
  const { type, surfaceOp, data } = event
  if (surfaceOp !== undefined || STRUCTURE.test(type) || isCleared(event)) return false
  return type !== 'agent/inbox/spliced' || items(members(data).inserted).length === 0
}

const remedy: Remedy = (log, note) => {
  const fixed = [...log.events]
  for (const { seq = -1, rule, message } of log.problems()) {
    const event = fixed[seq]
    if (!event || log.format.surfaceRoles.has(event.type) || !canGo(event)) continue
    // A type that we do not know may be a later DSH's, whose rules for it we cannot judge.
    if (!log.format.knownTypes.has(event.type)) continue
    note({ kind: 'bookkeeping', seq, message: `clear ${event.type}, which breaks ${rule}: ${message}` })
    fixed[seq] = cleared(event)
  }
  return fixed
}

export const bookkeeping: Harm = { remedy }
