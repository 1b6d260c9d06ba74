/** Anthropic's Messages format, as DSH 0.2's DeepSeek provider writes it. */
import type { Message } from '../../log/events.ts'
import { type JsonObject, isObject, items, members } from '../../log/json.ts'
import { parseJson } from '../../log/limits.ts'
import { textOf, toolResultOf } from '../../log/messages.ts'
import type { Attachments, Input } from './attachments.ts'
import type { RequestHeader, RequestHeaders } from './headers.ts'

interface WireMessage {
  readonly role: string
  readonly content: JsonObject[]
}

/** The format needs a limit, and an older log may name none. */
const DEFAULT_MAX_TOKENS = 32_000

export function anthropicBody(
  history: readonly Message[],
  { config, system: earlySystem }: RequestHeader,
  headers: RequestHeaders,
  attachments: Attachments,
): JsonObject {
  const { messages: sent, tools } = headers.declare(history, headers.takesUpdates)
  const messages: WireMessage[] = []
  // An update of the system prompt is held back until the user's messages before it have been added.
  const updates: WireMessage[] = []
  let system = earlySystem
  for (const message of sent) {
    const isUpdate =
      message.role === 'developer' ||
      (message.role === 'system' && headers.takesUpdates && messages.length > 0)
    if (isUpdate) {
      updates.push({ role: 'system', content: updateBlocks(message) })
    } else if (message.role === 'system') {
      system = textOf(message.content)
    } else {
      const role = message.role === 'assistant' ? 'assistant' : 'user'
      const content =
        role === 'assistant' ? replyBlocks(message, config.model) : userBlocks(message, attachments)
      if (content.length === 0) continue
      if (role === 'assistant') messages.push(...updates.splice(0))
      const last = messages.at(-1)
      if (last?.role === role) last.content.push(...content)
      else messages.push({ role, content })
    }
  }
  const isResult = ({ type }: JsonObject): number => Number(type === 'tool_result')
  for (const { content } of messages) content.sort((a, b) => isResult(b) - isResult(a))

  const effort = config.reasoningEffort ?? 'high'
  return {
    model: config.model,
    stream: true,
    messages: [...messages, ...updates],
    max_tokens: config.maxTokens ?? DEFAULT_MAX_TOKENS,
    thinking: { type: effort === 'off' ? 'disabled' : 'enabled' },
    output_config: effort === 'off' ? undefined : { effort },
    system: system || undefined,
    temperature: config.temperature,
    stop_sequences: config.stop,
    tools: tools?.map(({ name, description, parameters, deferLoading }) => ({
      name,
      description,
      input_schema: parameters,
      ...(deferLoading && { defer_loading: true }),
    })),
  }
}

function updateBlocks({ role, content }: Message): JsonObject[] {
  if (role === 'system') return [{ type: 'text', text: textOf(content) }]
  return content.flatMap<JsonObject>((block) => {
    if (block.type === 'text') return block.text === '' ? [] : { type: 'text', text: block.text }
    if (block.type !== 'tool-addition') return []
    return { type: 'tool_addition', tool: { type: 'tool_reference', name: block.toolName } }
  })
}

function replyBlocks({ content, source }: Message, model: string): JsonObject[] {
  // A signature is good only for the model that made it.
  const signed = source.model === model ? items(members(source.replayState).blocks) : []
  return content.flatMap<JsonObject>((block, index) => {
    switch (block.type) {
      case 'text':
        return block.text === '' ? [] : { type: 'text', text: block.text }
      case 'reasoning': {
        const { signature, thinkingSignature = signature } = members(signed[index])
        return {
          type: 'thinking',
          thinking: block.text,
          ...(thinkingSignature !== undefined && { signature: thinkingSignature }),
        }
      }
      case 'tool-call': {
        const input = parseJson(block.arguments)
        return { type: 'tool_use', id: block.id, name: block.name, input: isObject(input) ? input : {} }
      }
      default:
        return []
    }
  })
}

function userBlocks(message: Message, attachments: Attachments): JsonObject[] {
  const result = toolResultOf(message)
  const content = attachments.inputsOf((result ?? message).content).flatMap(inputBlocks)
  if (!result) return content
  const isError = message.role === 'tool' ? message.isError : result.isError
  return [
    {
      type: 'tool_result',
      tool_use_id: result.callId,
      content,
      ...(isError !== undefined && { is_error: isError }),
    },
  ]
}

function inputBlocks(input: Input): JsonObject[] {
  if (input.type === 'text') return [input]
  const source = { type: 'base64', media_type: input.mediaType, data: input.base64 }
  return [
    { type: 'text', text: input.caption },
    { type: 'image', source },
  ]
}
