/** OpenAI's chat completions format, as DSH 0.1's DeepSeek provider writes it. */
import type { Message } from '../../log/events.ts'
import type { JsonObject } from '../../log/json.ts'
import { textOf, toolCallsOf, toolResultOf } from '../../log/messages.ts'
import type { Attachments, Input } from './attachments.ts'
import type { RequestHeader, RequestHeaders } from './headers.ts'

type Part =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'image_url'; readonly image_url: { readonly url: string } }

export function openaiBody(
  history: readonly Message[],
  { config, system }: RequestHeader,
  headers: RequestHeaders,
  attachments: Attachments,
): JsonObject {
  const { messages: sent, tools } = headers.declare(history, false)
  const messages: JsonObject[] = system === undefined ? [] : [{ role: 'system', content: system }]
  // A tool message holds text alone, so the images of a row of results follow it as the user's.
  const images: Part[] = []
  for (const [index, message] of sent.entries()) {
    const result = toolResultOf(message)
    if (message.role === 'assistant') {
      messages.push(reply(message))
      continue
    }
    const parts = attachments.inputsOf((result ?? message).content).flatMap(partsOf)
    const text = parts.map((part) => (part.type === 'text' ? part.text : '')).join('')
    const own = parts.filter(({ type }) => type !== 'text')
    if (!result) {
      messages.push({ role: message.role, content: own.length > 0 ? parts : text })
      continue
    }
    messages.push({ role: 'tool', tool_call_id: result.callId, content: text || '(no output)' })
    images.push(...own)
    if (images.length > 0 && sent[index + 1]?.source.kind !== 'tool') {
      const caption = { type: 'text', text: 'Attached image(s) from tool result:' }
      messages.push({ role: 'user', content: [caption, ...images.splice(0)] })
    }
  }

  const effort = config.reasoningEffort
  return {
    model: config.model,
    messages,
    stream: true,
    stream_options: { include_usage: true },
    thinking: effort && { type: effort === 'off' ? 'disabled' : 'enabled' },
    reasoning_effort: effort === 'off' ? undefined : effort,
    tools: tools?.map(({ name, description, parameters }) => ({
      type: 'function',
      function: { name, description, parameters },
    })),
    temperature: config.temperature,
    max_tokens: config.maxTokens,
    stop: config.stop,
  }
}

function reply(message: Message): JsonObject {
  const reasoning = message.content.map((block) => (block.type === 'reasoning' ? block.text : '')).join('')
  const calls = toolCallsOf(message).map(({ id, ...call }) => ({ id, type: 'function', function: call }))
  return {
    role: 'assistant',
    content: textOf(message.content),
    ...(reasoning && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  }
}

function partsOf(input: Input, index: number): Part[] {
  if (input.type === 'text') return [input]
  return [
    { type: 'text', text: `${index > 0 ? '\n' : ''}${input.caption}` },
    { type: 'image_url', image_url: { url: `data:${input.mediaType};base64,${input.base64}` } },
  ]
}
