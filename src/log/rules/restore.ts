/** The part of layer B that needs no surface: what DSH demands of an event when it rebuilds the session. */
import type { SessionEvent } from '../events.ts'
import type { Format } from '../formats.ts'
import { type JsonObject, isList, isObject, isText, members } from '../json.ts'
import { fail, show } from '../problem.ts'
import { Rule } from './ids.ts'

const REQUEST_REASONS = new Set<unknown>(['initial', 'resume', 'change', 'series'])
const ADAPTER_DEFAULTS = new Set(['reasoningEffort', 'maxTokens'])

export function checkRestoredEvent({ type, seq, data }: SessionEvent, format: Format): void {
  if (Object.is(seq, -0)) fail(Rule.seqOrder, 'the first seq must be 0, not -0')
  if (type === 'request/header') return checkRequest(members(data), format)
  const isModelOutput = type === 'assistant/message' || type === 'assistant/attempt'
  // That its turn and step are numbers follows from R5.
  if (isModelOutput && format.checksRelationships && !isList(members(data).stream)) {
    fail(Rule.replyStream, `${type} needs a list in stream`)
  }
}

function checkRequest({ header, reason, startsSeries = true }: JsonObject, format: Format): void {
  const { adapterDefaults = {} } = members(header)
  const config = members(members(header).config)
  if (!isText(config.provider) || !isText(config.model))
    fail(Rule.requestModel, 'a request must name its provider and model')
  if (config.reasoningEffort !== undefined && !isText(config.reasoningEffort)) {
    fail(Rule.requestModel, `a request has the reasoningEffort ${show(config.reasoningEffort)}`)
  }
  const isDefault = ([key, mark]: [string, unknown]): boolean =>
    ADAPTER_DEFAULTS.has(key) && mark === true && key in config
  if (!isObject(adapterDefaults) || !Object.entries(adapterDefaults).every(isDefault)) {
    fail(
      Rule.adapterDefaults,
      'adapterDefaults may only mark as true the reasoningEffort and maxTokens that config sets',
    )
  }
  if (!format.checksRelationships) return
  if (!REQUEST_REASONS.has(reason))
    fail(Rule.requestReason, `a request has the unknown reason ${show(reason)}`)
  if (startsSeries !== true) fail(Rule.requestReason, 'startsSeries must be true or left out')
}
