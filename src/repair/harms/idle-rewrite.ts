/** A tool result may be pruned only inside a turn. Plugins have done it just after one. */
import type { SessionEvent } from '../../log/events.ts'
import type { Harm, Remedy } from '../harm.ts'

/** What a turn's end cannot move past. */
const BARRIER = /^(?:turn\/start|step\/|session\/end-seed|compaction\/(?:start|end))/

/** Moves the end of the turn to after the pruned result. That changes few seqs, and needs no extra turn. */
const remedy: Remedy = ({ events }, note) => {
  const fixed: SessionEvent[] = []
  let endIndex: number | undefined
  for (const event of events) {
    const { type, seq, surfaceOp } = event
    fixed.push(event)
    if (type === 'turn/end') endIndex = fixed.length - 1
    else if (type === 'tool/result' && typeof surfaceOp === 'object' && endIndex !== undefined) {
      note({ kind: 'idle-prune', seq, message: 'end the turn after this pruned tool result, not before it' })
      endIndex = fixed.push(...fixed.splice(endIndex, 1)) - 1
    } else if (surfaceOp !== undefined || BARRIER.test(type)) endIndex = undefined
  }
  return fixed
}

export const idleRewrite: Harm = { remedy }
