/** What the mock model makes of a request, in either of the wire formats that DSH speaks. */

export interface ModelRequest {
  readonly kind: 'chat' | 'title' | 'compaction'
  readonly sessionId: string
  /** As it came over the wire: Anthropic's Messages format from DSH 0.2, chat completions from 0.1. */
  readonly body: Record<string, unknown>
  /** In the shape of chat completions on every line: the system prompt first, and each text or result by itself. */
  readonly messages: readonly WireMessage[]
  /** The names of the tools on offer. */
  readonly tools: readonly string[]
  /** The user messages that are not context injected by DSH or a plugin. */
  readonly prompts: readonly string[]
  /** The last of those. */
  readonly prompt: string
  /** Every message as JSON, to search for a word. */
  readonly text: string
  readonly tokens: number
  /** Why a strict provider would answer 400. */
  readonly fault: string | undefined
}

export interface WireMessage {
  readonly role: string
  readonly content: string | null | readonly { type: string; text?: string }[]
  readonly reasoning_content?: string
  readonly tool_calls?: readonly { id: string; function: { name: string; arguments: string } }[]
  readonly tool_call_id?: string
}

const INJECTED = /^(<system-reminder>|Current runtime context|Time sampled while preparing)/

export const tokensOf = (text: string) => Math.ceil(text.length / 4)

export function textOf({ content }: WireMessage) {
  return typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('')
}

/** Whether a user message is context that DSH adds by itself. */
export const isInjected = (message: WireMessage) => message.role === 'user' && INJECTED.test(textOf(message))

export function readRequest(headers, body, messages: WireMessage[], contextWindow: number): ModelRequest {
  const prompts = messages.filter((message) => message.role === 'user' && !isInjected(message)).map(textOf)
  const billed = messages.map((message) => textOf(message) + JSON.stringify(message.tool_calls ?? ''))
  const tokens = tokensOf(billed.join('') + JSON.stringify(body.tools ?? ''))
  const overflow = `This model's maximum context length is ${contextWindow} tokens. However, you requested ${tokens} tokens.`
  return {
    kind: headers['x-deepseek-harness-compact'] ? 'compaction' : body.tools ? 'chat' : 'title',
    sessionId: headers['x-deepseek-harness-session-id'],
    body,
    messages,
    tools: (body.tools ?? []).map((tool) => tool.name ?? tool.function.name),
    prompts,
    prompt: prompts.at(-1) ?? '',
    text: JSON.stringify(messages),
    tokens,
    fault:
      emptyMessage(messages) ?? unpairedCall(messages) ?? (tokens > contextWindow ? overflow : undefined),
  }
}

function emptyMessage(messages: WireMessage[]) {
  const hasImage = ({ content }) => Array.isArray(content) && content.some(({ type }) => type !== 'text')
  const isEmpty = (message) => message.role === 'user' && !hasImage(message) && textOf(message).trim() === ''
  return messages.some(isEmpty) ? 'user message must have content' : undefined
}

function unpairedCall(messages: WireMessage[]) {
  let open = new Set<string>()
  for (const message of messages) {
    if (message.role === 'tool') {
      if (!open.delete(message.tool_call_id)) return `tool result ${message.tool_call_id} answers no call`
    } else if (open.size > 0) break
    else open = new Set(message.tool_calls?.map(({ id }) => id))
  }
  return open.size > 0 ? `tool call ${[...open].join(', ')} has no result` : undefined
}
