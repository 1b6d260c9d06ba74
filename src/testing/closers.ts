import { members } from '../log/json.ts'
import { messageOf, toolCallsOf, toolResultOf } from '../log/messages.ts'
import { NOT_STARTED, NOT_STARTED_TEXT } from '../log/rules/closers.ts'
import { resultMessage } from './replies.ts'
import { type Writer, textBlocks } from './writer.ts'

const OUTCOME_UNKNOWN = { name: 'ToolOutcomeUnknownError', code: 'TOOL_OUTCOME_UNKNOWN' } as const

/** Ends an open turn as DSH does after a crash or in a fork: its tool calls, its step, then the turn. */
export function closeTurn(log: Writer, cause: 'interrupted' | 'forked'): void {
  if (log.isOpen('step')) {
    const at = log.latestData('step/start')
    for (const [callId, callSeq] of unresolvedCalls(log)) {
      const started = callSeq !== undefined
      const content = textBlocks(started ? 'The outcome of this call is unknown.' : NOT_STARTED_TEXT)
      const id = `${cause}-tool-result-${callId}-${log.nextSeq}`
      const message = resultMessage(log.format, id, { callId, content, isError: true })
      const error = started ? OUTCOME_UNKNOWN : NOT_STARTED
      log.say('tool/result', { ...at, message, error }, started ? [callSeq] : undefined)
    }
    log.write('step/end', at)
  }
  if (log.isOpen('turn')) log.write('turn/end', { ...log.latestData('turn/start'), reason: { kind: cause } })
}

/** The open step's calls that have no result, each with the seq of its `tool/call` if it had started. */
function unresolvedCalls(log: Writer): Map<string, number | undefined> {
  const calls = new Map<string, number | undefined>()
  for (const event of log.events.slice(log.latestSeq('step/start'))) {
    if (event.type === 'tool/call') calls.set(String(members(event.data).callId), event.seq)
    const message = event.surfaceOp === 'append' ? messageOf(event) : undefined
    if (!message) continue
    for (const { id } of toolCallsOf(message)) calls.set(id, undefined)
    calls.delete(toolResultOf(message)?.callId ?? '')
  }
  return calls
}
