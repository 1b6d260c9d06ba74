/** Layer S: what DSH demands of each stored event on its own. */
import { RETIRED_EARLY_TYPES } from '../event-types.ts'
import type { SessionEvent } from '../events.ts'
import type { Format } from '../formats.ts'
import { type JsonObject, hasExactly, isCount, isList, isObject, items, members } from '../json.ts'
import { messageSlot } from '../messages.ts'
import { fail, show } from '../problem.ts'
import { type Demand, anyList, having, need, oneOf, refuse, under } from './demands.ts'
import { checkEarlyTurn } from './early-turns.ts'
import { Rule, type RuleId } from './ids.ts'
import { sourceOf } from './slots.ts'
import { SYSTEM_MESSAGE_OF_V3 } from './upgrade/messages.ts'
import { id, text } from './values.ts'

export function checkStoredEvent(event: SessionEvent, format: Format): void {
  const { type } = event
  const role = format.surfaceRoles.get(type)
  if (role !== undefined) {
    checkSurfaceKeys(event, format)
    return checkMessage(event, role, format)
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

const NAMES_MODEL = having({ source: having({ kind: oneOf('model'), provider: text, model: text }) })
const NAMES_CALL = having({ source: having({ kind: oneOf('tool'), callId: id }) })
const NAMES_PROMPT = having({ source: having({ kind: oneOf('system-prompt') }) })

/** By role. */
const MESSAGES = new Map(
  ['user', 'assistant', 'tool', 'system', 'developer'].map((role) => [
    role,
    having({
      id: under(Rule.messageIdentity, id),
      role: under(Rule.messageIdentity, oneOf(role)),
      source: having({ kind: text }),
      content: anyList,
    }),
  ]),
)

function checkMessage(event: SessionEvent, role: string, format: Format): void {
  const { type } = event
  needOfMessage(Rule.messageShape, MESSAGES.get(role), event)
  if (type === 'system/message') {
    if (format.hasPluginKind) need(Rule.systemMessage, SYSTEM_MESSAGE_OF_V3, event)
    else needOfMessage(Rule.messageSource, NAMES_PROMPT, event)
  }
  if (type === 'assistant/message') needOfMessage(Rule.messageSource, NAMES_MODEL, event)
  if (type !== 'tool/result') return
  needOfMessage(Rule.messageSource, NAMES_CALL, event)
  const message = members(messageSlot(event))
  const result = format.wrapsToolResults ? wrapperIn(items(message.content)) : message
  if (sourceOf(message).callId !== result.toolCallId)
    fail(Rule.messageSource, "a tool result's toolCallId must be the callId of its source")
}

function needOfMessage(rule: RuleId, demand: Demand | undefined, event: SessionEvent): void {
  const misfit = demand?.(messageSlot(event))
  if (!misfit) return
  misfit.path.unshift(...(event.type === 'user/message' ? ['data'] : ['data', 'message']))
  refuse(event.type, misfit, rule)
}

function wrapperIn([block, ...others]: readonly unknown[]): JsonObject {
  if (isObject(block) && block.type === 'tool-result' && isList(block.content) && others.length === 0)
    return block
  return fail(Rule.messageSource, 'a tool result must hold exactly one tool-result block')
}
