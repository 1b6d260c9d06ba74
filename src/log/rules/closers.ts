/** The events with which DSH ends a turn that a crash or a fork left open. */
import { type EventDraft, type SessionEvent, stamp } from '../events.ts'
import type { Format } from '../formats.ts'
import { asString, isCount, isText, items, members } from '../json.ts'
import type { Turns } from './turns.ts'

export const NOT_STARTED = { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' } as const
const OUTCOME_UNKNOWN = { name: 'ToolOutcomeUnknownError', code: 'TOOL_OUTCOME_UNKNOWN' } as const
export const FORKED_ID_PREFIX = 'forked-tool-result-'
export const INTERRUPTED_ID_PREFIX = 'interrupted-tool-result-'

/** Part of the format: the loader compares it letter by letter. */
export const NOT_STARTED_TEXT =
  'The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed.'

/** No load rule checks this text. But the model gets it, so an exact replay needs it word for word. */
const OUTCOME_UNKNOWN_TEXT =
  'The tool call was interrupted after it was recorded, but no result was durably recorded. Its outcome is unknown. Decide whether to retry from the tool semantics: retry only if the operation is read-only or idempotent; if it may have side effects, first verify external state or ask the user. Do not retry blindly.'

/**
 * A result for each open call, then the ends of the step and the turn; nothing if no turn is open. `time` is that of
 * the last event. They are DSH's own to the letter, except that DSH words the results in a fork differently.
 */
export function closers(
  { turn, step, calls }: Turns,
  nextSeq: number,
  time: number,
  format: Format,
  cause: 'interrupted' | 'forked' = 'interrupted',
): SessionEvent[] {
  if (turn === undefined) return []
  const drafts = [...calls].map(([callId, { startSeq }], index): EventDraft => {
    const hasStarted = startSeq !== undefined
    const content = [{ type: 'text', text: hasStarted ? OUTCOME_UNKNOWN_TEXT : NOT_STARTED_TEXT }]
    const result = { toolCallId: callId, isError: true, content }
    const message = {
      id: `${cause}-tool-result-${asString(callId)}-${nextSeq + index}`,
      source: { kind: 'tool', callId },
      ...(format.wrapsToolResults
        ? { role: 'user', content: [{ type: 'tool-result', ...result }] }
        : { role: 'tool', ...result }),
    }
    const data = { turn, step, message, error: hasStarted ? OUTCOME_UNKNOWN : NOT_STARTED }
    return {
      type: 'tool/result',
      data,
      surfaceOp: 'append',
      ...(hasStarted && { sourceEventSeqs: [startSeq] }),
    }
  })
  if (step !== undefined) drafts.push({ type: 'step/end', data: { turn, step } })
  return stamp([...drafts, { type: 'turn/end', data: { turn, reason: { kind: cause } } }], nextSeq, time)
}

export function isNotStartedCloser(event: SessionEvent, callId: string): boolean {
  const { error, message } = members(event.data)
  const { name, code } = members(error)
  const { id, isError, content } = members(message)
  if (name !== NOT_STARTED.name || code !== NOT_STARTED.code) return false
  if (isError !== true || event.sourceEventSeqs || !isText(id)) return false
  if (id.startsWith(`${FORKED_ID_PREFIX}${callId}-`)) return true
  return (
    closerNumber(id, `${INTERRUPTED_ID_PREFIX}${callId}-`) !== undefined &&
    soleText(content) === NOT_STARTED_TEXT
  )
}

/** The plain decimal that follows `prefix` in a closer's id. */
export function closerNumber(id: string, prefix: string): number | undefined {
  const number = Number(id.slice(prefix.length))
  return isCount(number) && id === `${prefix}${number}` ? number : undefined
}

export function soleText(content: unknown): string | undefined {
  const blocks = items(content)
  const { type, text } = members(blocks[0])
  return blocks.length === 1 && type === 'text' && typeof text === 'string' ? text : undefined
}
