/** The two protocols in which DSH talks to a model. Each reads a request's messages and streams an answer. */
import { randomUUID } from 'node:crypto'
import type { Answer } from './mock-model.ts'
import { tokensOf, type WireMessage } from './model-request.ts'

export interface Wire {
  readonly path: string
  messagesOf(body): WireMessage[]
  /** The server-sent events of an answer. */
  stream(answer: Answer, promptTokens: number): AsyncIterable<string>
}

const callId = () => `call-${randomUUID()}`

/** Several deltas, so that DSH stores packed rows as it does for a real model. */
function pieces(text: string) {
  const characters = Array.from(text)
  const size = Math.ceil(characters.length / 4)
  return [0, 1, 2, 3]
    .map((index) => characters.slice(index * size, (index + 1) * size).join(''))
    .filter(Boolean)
}

const chatCompletions: Wire = {
  path: '/chat/completions',
  messagesOf: ({ messages }) => messages,
  async *stream({ text = '', reasoning, calls = [], until }, promptTokens) {
    const chunk = (delta, finish_reason = null, usage?: object) =>
      `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`
    if (reasoning) yield chunk({ reasoning_content: reasoning })
    for (const content of pieces(text)) yield chunk({ content })
    await until
    for (const [index, { name, args, id = callId() }] of calls.entries()) {
      const called = { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) }
      yield chunk({ tool_calls: [{ index, id, type: 'function', function: called }] })
    }
    const usage = { prompt_tokens: promptTokens, completion_tokens: tokensOf(text) }
    yield chunk({}, calls.length > 0 ? 'tool_calls' : 'stop', usage)
    yield 'data: [DONE]\n\n'
  },
}

const anthropicMessages: Wire = {
  path: '/v1/messages',
  messagesOf: ({ system, messages }) => [
    ...(system ? [{ role: 'system', content: system }] : []),
    ...messages.flatMap((message) => (message.role === 'assistant' ? asReply(message) : unmerge(message))),
  ],
  async *stream({ text = '', reasoning, calls = [], until }, promptTokens) {
    const event = (type: string, fields = {}) =>
      `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`
    let count = 0
    async function* block(content_block: object, deltas: object[], heldUntil?: Promise<unknown>) {
      const index = count++
      yield event('content_block_start', { index, content_block })
      for (const delta of deltas) yield event('content_block_delta', { index, delta })
      await heldUntil
      yield event('content_block_stop', { index })
    }
    const usage = { input_tokens: promptTokens, output_tokens: 0 }
    yield event('message_start', { message: { id: randomUUID(), role: 'assistant', content: [], usage } })
    if (reasoning) {
      yield* block({ type: 'thinking', thinking: '' }, [
        { type: 'thinking_delta', thinking: reasoning },
        { type: 'signature_delta', signature: `signed-${randomUUID()}` },
      ])
    }
    const deltas = pieces(text).map((piece) => ({ type: 'text_delta', text: piece }))
    if (text) yield* block({ type: 'text', text: '' }, deltas, until)
    await until
    for (const { name, args, id = callId() } of calls) {
      const input = { type: 'input_json_delta', partial_json: JSON.stringify(args) }
      yield* block({ type: 'tool_use', id, name, input: {} }, [input])
    }
    const stop_reason = calls.length > 0 ? 'tool_use' : 'end_turn'
    yield event('message_delta', { delta: { stop_reason }, usage: { output_tokens: tokensOf(text) } })
    yield event('message_stop')
  },
}

function asReply({ content }): WireMessage {
  const ofType = (wanted: string) => content.filter(({ type }) => type === wanted)
  const reasoning = ofType('thinking').map(({ thinking }) => thinking)
  const calls = ofType('tool_use').map(({ id, name, input }) => ({
    id,
    function: { name, arguments: JSON.stringify(input) },
  }))
  return {
    role: 'assistant',
    content: ofType('text')
      .map(({ text }) => text)
      .join(''),
    ...(reasoning.length > 0 && { reasoning_content: reasoning.join('') }),
    ...(calls.length > 0 && { tool_calls: calls }),
  }
}

/** DSH merges neighbouring messages of one role. An image and its caption stay with the text before them. */
function unmerge({ role, content }): WireMessage[] {
  if (content.length === 0) return [{ role, content }]
  const messages = []
  content.forEach((block, index) => {
    const isPicture = block.type === 'image' || content[index + 1]?.type === 'image'
    if (block.type === 'tool_result') {
      messages.push({ role: 'tool', tool_call_id: block.tool_use_id, content: block.content })
    } else if (isPicture && messages.at(-1)?.role === role) messages.at(-1).content.push(block)
    else messages.push({ role, content: [block] })
  })
  return messages
}

export const WIRES = [chatCompletions, anthropicMessages]
