/** Layer S: what DSH demands of each stored event on its own. */
import { RETIRED_EARLY_TYPES } from '../event-types.ts'
import type { SessionEvent } from '../events.ts'
import type { Format } from '../formats.ts'
import { type JsonObject, hasExactly, isCount, isList, isObject, isText, members } from '../json.ts'
import { messageSlot } from '../messages.ts'
import { fail, show } from '../problem.ts'
import { checkEarlyTurn } from './early-turns.ts'
import { sourceOf } from './slots.ts'
import { Rule } from './ids.ts'

export function checkStoredEvent(event: SessionEvent, format: Format): void {
  const { type } = event
  const role = format.surfaceRoles.get(type)
  if (role !== undefined) {
    checkSurfaceKeys(event, format)
    return checkMessage(type, members(messageSlot(event)), role, format)
  }
  if (!format.knownTypes.has(type)) {
    if (format.hasChunkEvents) refuseEarlyType(type)
    if (!event.ignorable)
      fail(Rule.knownType, `DSH does not know the event type ${show(type)}, and it is not marked ignorable`)
    if (!format.hasChunkEvents) return
  }
  if (type === 'request/header') checkRequest(members(event.data), format)
  if (format.hasChunkEvents) checkEarlyTurn(event)
  if (event.surfaceOp !== undefined || event.sourceEventSeqs) {
    fail(
      Rule.noSurfaceKeys,
      `${show(type)} is no surface event, so it can have neither surfaceOp nor sourceEventSeqs`,
    )
  }
}

function refuseEarlyType(type: string): void {
  if (RETIRED_EARLY_TYPES.has(type)) fail(Rule.notRetired, `the event type ${show(type)} is retired`)
  if (type === 'steering/message')
    fail(Rule.earlyTurnShape, 'steering/message must hold a turn, its message and nothing else')
}

function checkRequest({ header, reason }: JsonObject, format: Format): void {
  if (reason === 'fallback') fail(Rule.notRetired, 'the request reason "fallback" is retired')
  if (!format.checksRelationships) return
  const { tools, adapterDefaults } = members(header)
  if (isList(tools) && tools.length === 0)
    fail(Rule.noEmptyRequestLists, 'an empty list of tools must be left out')
  if (hasExactly(adapterDefaults)) fail(Rule.noEmptyRequestLists, 'empty adapterDefaults must be left out')
}

function checkSurfaceKeys({ type, seq, surfaceOp, sourceEventSeqs }: SessionEvent, format: Format): void {
  if (surfaceOp === undefined) fail(Rule.hasSurfaceOp, `${type} needs a surfaceOp`)
  if (surfaceOp !== 'append') {
    const op: unknown = surfaceOp
    const keys = format.rangeKeys
    if (!hasExactly(op, 'op', ...keys) || op.op !== 'replace' || !keys.every((key) => isCount(op[key]))) {
      fail(
        Rule.surfaceOpShape,
        `surfaceOp must be "append" or {op: "replace", ${keys.join(', ')}}, but is ${show(op)}`,
      )
    }
    if (keys.some((key) => Number(op[key]) >= seq))
      fail(Rule.replacesEarlier, 'a replacement must name earlier events')
  }
  if (!sourceEventSeqs) return
  // The rest of S9 is D4, which every event has passed by now.
  if (type !== 'assistant/message') {
    if (sourceEventSeqs.length === 0) fail(Rule.noEmptySources, 'an empty sourceEventSeqs must be left out')
  } else if (!format.hasChunkEvents) {
    fail(Rule.replyCitesNothing, 'assistant/message cannot have sourceEventSeqs, so it can replace nothing')
  }
}

function checkMessage(type: string, message: JsonObject, role: string, format: Format): void {
  const source = sourceOf(message)
  if (!isText(message.id)) fail(Rule.messageIdentity, `the message of ${type} has no id`)
  if (message.role !== role) fail(Rule.messageIdentity, `the message of ${type} must have the role ${role}`)
  if (!isText(source.kind)) fail(Rule.messageShape, `the message of ${type} has no source kind`)
  if (!isList(message.content)) fail(Rule.messageShape, `the content of ${type} must be a list of blocks`)

  if (type === 'system/message' && !format.hasPluginKind && source.kind !== 'system-prompt') {
    fail(
      Rule.messageSource,
      `a system message must have the source kind "system-prompt", but has ${show(source.kind)}`,
    )
  }
  if (
    type === 'assistant/message' &&
    (source.kind !== 'model' || !isText(source.provider) || !isText(source.model))
  ) {
    fail(Rule.messageSource, 'a reply must have a model source that names the provider and the model')
  }
  if (type !== 'tool/result') return
  const result = format.wrapsToolResults ? wrapperIn(message.content) : message
  if (source.kind !== 'tool' || !isText(source.callId) || source.callId !== result.toolCallId) {
    fail(Rule.messageSource, 'a tool result must have a tool source whose callId is its toolCallId')
  }
}

function wrapperIn([block, ...others]: readonly unknown[]): JsonObject {
  if (isObject(block) && block.type === 'tool-result' && isList(block.content) && others.length === 0)
    return block
  return fail(Rule.messageSource, 'a tool result must hold exactly one tool-result block')
}
