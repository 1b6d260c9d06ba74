/** Gives the messages in a malformed event the parts that every message has, and keeps all that they say. */
import type { SessionEvent } from '../log/events.ts'
import { type Format, pluginSource } from '../log/formats.ts'
import { type JsonObject, asString, isList, isObject, isText, items, members } from '../log/json.ts'
import { producerOf } from '../log/messages.ts'
import { type Problem, show } from '../log/problem.ts'
import { messageListKey } from '../log/rules/slots.ts'
import { type Path, mintedId, valueAt, withData, withValue } from './edits.ts'

const LOST_TEXT = '(The text of this message was lost.)'

export function withSoundMessages(
  event: SessionEvent,
  problem: Problem,
  format: Format,
  events: readonly SessionEvent[],
): SessionEvent {
  const role = format.surfaceRoles.get(event.type) ?? 'user'
  return mapMessages(event, format, (message, slot, index) => {
    if (!isObject(message)) return message
    const { path = [] } = problem
    const inside = slot.every((key, at) => key === path[at]) ? path.slice(slot.length) : []
    const isRefused = inside.join() === 'source,kind'
    const formed = {
      ...message,
      id: isText(message.id) ? message.id : `${mintedId(event)}${index > 0 ? `-${index}` : ''}`,
      role,
      content: isList(message.content) ? message.content : [message.content ?? []].flat().map(asBlock),
      source: sourceOf(members(message.source), event.type, isRefused, format),
      ...(role === 'tool' && members(event.data).error !== undefined && { isError: true }),
    }
    const lostText = (): string => queuedText(formed.id, inside, events) ?? (role === 'user' ? LOST_TEXT : '')
    return withSoundBlock(formed, inside, problem, lostText)
  })
}

function mapMessages(
  event: SessionEvent,
  format: Format,
  map: (message: unknown, slot: Path, index: number) => unknown,
): SessionEvent {
  if (format.surfaceRoles.has(event.type)) {
    const slot = event.type === 'user/message' ? ['data'] : ['data', 'message']
    return withValue(event, slot, map(valueAt(event, slot), slot, 0))
  }
  const key = messageListKey(event.type)
  const list = key && members(event.data)[key]
  if (!key || !isList(list)) return event
  return withData(event, { [key]: list.map((message, index) => map(message, ['data', key, index], index)) })
}

/** `isRefused` says that the upgrade does not know the kind. */
function sourceOf(source: JsonObject, type: string, isRefused: boolean, format: Format): JsonObject {
  const { kind, plugin, provider, model } = source
  const named = (value: unknown): string => (isText(value) ? value : 'unknown')
  if (type === 'assistant/message')
    return { ...source, kind: 'model', provider: named(provider), model: named(model) }
  if (type === 'tool/result') return { ...source, kind: 'tool' }
  if (type === 'system/message' && !format.hasPluginKind) return { ...source, kind: 'system-prompt' }
  if (isRefused || !isText(kind))
    return { ...source, ...pluginSource(format, named(plugin ?? asString(kind).replace(/^plugin:/, ''))) }
  if (kind !== 'plugin' || format.hasPluginKind) return source

  // As the upgrade does, which gives DSH's own plugins a kind with no prefix.
  const { plugin: _plugin, ...rest } = source
  const producer = producerOf({ source: { kind, plugin: named(plugin) } })
  const isDshs = producer !== named(plugin) || producer === 'dsh-session-title-llm'
  return { ...rest, ...(isDshs ? { kind: producer } : pluginSource(format, producer)) }
}

/**
 * Turns a block that DSH refuses into a text block. If the problem is in a part other than its type or text, and a
 * neutral value fits there, the block is left for the caller to fill in.
 */
function withSoundBlock(
  message: JsonObject,
  path: Path,
  { fault, fallback }: Problem,
  lostText: () => string,
): JsonObject {
  const end = path.findLastIndex((key, index) => typeof key === 'number' && path[index - 1] === 'content') + 1
  const key = path[end]
  if (end === 0 || fault === 'extra') return message
  const block = valueAt(message, path.slice(0, end))
  if (key === 'text') return withValue(message, path, asText(valueAt(message, path) ?? lostText()))
  const staysBlock = asString(members(block).type).startsWith('tool-') && key !== 'type'
  return staysBlock || (key !== undefined && key !== 'type' && fallback !== undefined)
    ? message
    : withValue(message, path.slice(0, end), asBlock(block))
}

function asBlock(value: unknown): JsonObject {
  const { type, text } = members(value)
  if (typeof text === 'string') return { type: 'text', text }
  return {
    type: 'text',
    text: isText(type) ? `(A block of the type ${show(type)} was here.)` : asText(value),
  }
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value)
}

/** The input queue keeps a second copy of each prompt. */
function queuedText(id: string, path: Path, events: readonly SessionEvent[]): string | undefined {
  return events
    .flatMap(({ type, data }) => (type === 'agent/inbox/spliced' ? items(members(data).inserted) : []))
    .filter((message) => members(message).id === id)
    .map((message) => valueAt(message, path))
    .find(isText)
}
