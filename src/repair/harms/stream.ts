/** The upgrade replays each reply's stream, and refuses one that does not add up, as after an edit by hand. */
import type { SessionEvent } from '../../log/events.ts'
import { Rule } from '../../log/rules/ids.ts'
import { cleared, seqsBreaking, withData } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

const BEFORE_STREAM = /^(?:step\/|turn\/|assistant\/message|llm\/retry)/

/** The model gets the reply, never its stream, which only records how the reply arrived. */
const remedy: Remedy = (log, note) => {
  const fixed = [...log.events]
  for (const seq of seqsBreaking(log, Rule.replyCitesChunks, Rule.replyMatchesStream)) {
    const reply = log.events[seq ?? -1]
    if (!reply?.type.startsWith('assistant/') || reply.type === 'assistant/chunk') continue
    if (typeof reply.surfaceOp === 'object') continue
    note({
      kind: 'stream',
      seq,
      message: 'drop the recorded stream, which does not add up to the reply; the reply stays',
    })
    if (!log.format.hasChunkEvents) {
      fixed[reply.seq] = withData(reply, { stream: [] })
      continue
    }
    fixed[reply.seq] = { ...reply, sourceEventSeqs: [] }
    for (let at = reply.seq - 1; at >= 0; at--) {
      const event = log.events[at] as SessionEvent
      if (BEFORE_STREAM.test(event.type)) break
      if (event.type === 'assistant/chunk') fixed[at] = cleared(event)
    }
  }
  return fixed
}

export const stream: Harm = { remedy }
