import { type JsonObject, asString, members, sameJson } from '../json.ts'
import { fail } from '../problem.ts'
import { FORKED_ID_PREFIX, NOT_STARTED, closerNumber, soleText } from './closers.ts'
import { anyList, having, need, oneOf } from './demands.ts'
import { Rule } from './ids.ts'
import { sourceOf } from './slots.ts'
import { boolean, id } from './values.ts'

const RESULT = having({
  message: having({
    id,
    role: oneOf('tool'),
    toolCallId: id,
    source: having({ kind: oneOf('tool') }),
    content: anyList,
    'isError?': boolean,
  }),
})
const FAILED = having({ message: having({ isError: oneOf(true) }) })

export function admitToolResult(row: JsonObject): void {
  need(Rule.toolResult, RESULT, row)
  const { message, error } = members(row.data)
  if (members(message).toolCallId !== sourceOf(message).callId)
    fail(Rule.toolResult, "a tool result's toolCallId must be the callId of its source")
  if (error === undefined) return
  need(Rule.errorResult, FAILED, row)

  const { id: messageId, toolCallId, content } = members(message)
  const { name, code } = members(error)
  if (code !== NOT_STARTED.code || !asString(messageId).startsWith(FORKED_ID_PREFIX)) return
  const number = closerNumber(asString(messageId), `${FORKED_ID_PREFIX}${asString(toolCallId)}-`)
  if (name !== NOT_STARTED.name || soleText(content) === undefined || !namesItsCloser(row, number)) {
    fail(Rule.forkCloser, "the result that closes a fork's unstarted tool call is malformed")
  }
}

/**
 * When DSH closes an interrupted call, the id of its result ends in a seq. That must be this row's, or that of the row
 * that it rewrites.
 */
function namesItsCloser(
  { seq, surfaceOp, sourceEventSeqs }: JsonObject,
  number: number | undefined,
): boolean {
  if (number === undefined) return false
  if (surfaceOp === 'append') return number === seq && sourceEventSeqs === undefined
  return typeof seq === 'number' && number < seq && sameJson(sourceEventSeqs, [number])
}
