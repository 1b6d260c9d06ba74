import { type JsonObject, isList, isText, members, sameJson } from '../json.ts'
import { fail } from '../problem.ts'
import { FORKED_ID_PREFIX, NOT_STARTED, closerNumber, soleText } from './closers.ts'
import { sourceOf } from './slots.ts'
import { Rule } from './ids.ts'

/** A14 to A16. */
export function admitToolResult(row: JsonObject): void {
  const { message, error } = members(row.data)
  const { id, role, toolCallId, content, isError = false } = members(message)
  const source = sourceOf(message)
  if (!isText(id) || role !== 'tool' || !isList(content) || typeof isError !== 'boolean') {
    fail(
      Rule.toolResult,
      'a tool result needs an id, the role tool, a list of blocks, and an isError that is boolean if set',
    )
  }
  if (source.kind !== 'tool' || !isText(toolCallId) || toolCallId !== source.callId) {
    fail(Rule.toolResult, "a tool result needs a tool source whose callId is the message's toolCallId")
  }
  if (error !== undefined && !isError)
    fail(Rule.errorResult, 'a tool result with an error must have isError: true')

  const { name, code } = members(error)
  if (code !== NOT_STARTED.code || !id.startsWith(FORKED_ID_PREFIX)) return
  const number = closerNumber(id, `${FORKED_ID_PREFIX}${toolCallId}-`)
  if (name !== NOT_STARTED.name || soleText(content) === undefined || !namesItsCloser(row, number)) {
    fail(Rule.forkCloser, "the result that closes a fork's unstarted tool call is malformed")
  }
}

/** The number in the id is the seq of the closer: this row, or the one that it rewrites. */
function namesItsCloser(
  { seq, surfaceOp, sourceEventSeqs }: JsonObject,
  number: number | undefined,
): boolean {
  if (number === undefined) return false
  if (surfaceOp === 'append') return number === seq && sourceEventSeqs === undefined
  return typeof seq === 'number' && number < seq && sameJson(sourceEventSeqs, [number])
}
