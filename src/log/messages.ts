/** Questions about messages that have one answer in every format. None of them trusts its input's shape. */
import type { Block, EventDraft, Message } from './events.ts'
import { blocks, message as messageShape } from './content.ts'
import { isList, isObject, members } from './json.ts'
import { MISFIT } from './shape.ts'

/** Where a surface event keeps its message. */
export function messageSlot(event: EventDraft): unknown {
  return event.type === 'user/message' ? event.data : members(event.data).message
}

/** The message of a surface event, if it has a source and a list of blocks. */
export function messageOf(event: EventDraft): Message | undefined {
  const message = messageShape(messageSlot(event))
  return message === MISFIT ? undefined : message
}

export function isMessage(value: unknown): value is Message {
  return isObject(value) && isObject(value.source) && isList(value.content)
}

/** A message that a person typed, as opposed to injected context or a replacement. */
export function isHumanMessage(event: EventDraft): boolean {
  return (
    event.type === 'user/message' && event.surfaceOp === 'append' && messageOf(event)?.source.kind === 'user'
  )
}

/** A message from the model, as opposed to a replacement. */
export function isReply(event: EventDraft): boolean {
  return event.type === 'assistant/message' && event.surfaceOp === 'append'
}

/** What a person and the model said to each other. */
export function isDialogue(event: EventDraft): boolean {
  return isHumanMessage(event) || isReply(event)
}

const RENAMED_PRODUCERS = new Map([
  ['compact', 'compact-checkpoint'],
  ['dsh-compaction-basic', 'compact-basic'],
  ['tools-code-mode', 'ptc-mode'],
  ['tools-ptc', 'ptc-mode'],
  ['@deepseek-ai/dsh-system-prompt', 'runtime-context'],
])

/** Who wrote a message: its v4 source kind, without the `plugin:` prefix. */
export function producerOf({ source }: Pick<Message, 'source'>): string {
  const name = source.kind === 'plugin' ? source.plugin : source.kind
  if (typeof name !== 'string') return ''
  return RENAMED_PRODUCERS.get(name) ?? name.replace(/^plugin:/, '')
}

export function blocksOf(content: unknown): Block[] {
  const fitted = blocks(content)
  return fitted === MISFIT ? [] : [...fitted]
}

export function textOf(content: unknown): string {
  return blocksOf(content)
    .map((block) => (block.type === 'text' ? block.text : ''))
    .join('')
}

export interface ToolCall {
  readonly id: string
  readonly name: string
  /** The model's raw JSON. */
  readonly arguments: string
}

export function toolCallsOf(message: Message): ToolCall[] {
  return message.content
    .filter((block) => block.type === 'tool-call')
    .map((call) => ({ id: call.id, name: call.name, arguments: call.arguments }))
}

export interface ToolResult {
  readonly callId: string
  readonly content: readonly Block[]
  readonly isError: boolean
}

export function toolResultOf(message: Message): ToolResult | undefined {
  if (message.source.kind !== 'tool') return undefined
  const [first] = message.content
  const { content, isError = false } =
    message.role !== 'tool' && first?.type === 'tool-result' ? first : message
  return { callId: message.source.callId ?? '', content, isError }
}
