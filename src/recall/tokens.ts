/** Token counts as DSH's meter estimates them, for when there is no meter to ask. */
import type { Block, Message } from '../log/events.ts'
import { items, members } from '../log/json.ts'
import { blocksOf, textOf } from '../log/messages.ts'
import { type SurfaceNode, derivesMessage } from '../surface-fold/surface.ts'

const CHARS_PER_TOKEN = 4
const FRAMING_TOKENS = 4
/** A Chinese, Japanese or Korean character takes about 0.6 of a token, where DSH reckons with a quarter. */
const EXTRA_TOKENS_PER_CJK_CHAR = 0.35
const CJK_CHAR = /[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]/g

export function estimateNodes(nodes: readonly SurfaceNode[]): number {
  return sum(nodes.filter(derivesMessage).map(({ message }) => estimateMessage(message)))
}

export function estimateMessage({ role, content }: Pick<Message, 'role' | 'content'>): number {
  return (role === 'system' ? estimatePrompt(content) : estimateBlocks(content)) + FRAMING_TOKENS
}

/** DSH's estimate, raised where it is known to run low. No provider has counted a carry before it must fit. */
export function estimateCarry(content: Message['content']): number {
  const cjkChars = textOf(content).match(CJK_CHAR)?.length ?? 0
  return estimateMessage({ role: 'user', content }) + Math.ceil(cjkChars * EXTRA_TOKENS_PER_CJK_CHAR)
}

/** What a `request/header` adds to each request: the tools, and in the early formats the system prompt. */
export function estimateRequestHeader(data: unknown): number {
  const { system, tools } = members(members(data).header)
  const parts = [system, items(tools).length > 0 ? JSON.stringify(tools) : undefined]
  return sum(parts.map((part) => (part === undefined ? 0 : estimateText(part) + FRAMING_TOKENS)))
}

/** A system prompt is sent as one string, so its blocks have no framing. */
function estimatePrompt(content: unknown): number {
  const parts = blocksOf(content).map((block) => (block.type === 'text' ? block.text : JSON.stringify(block)))
  return estimateText(parts.join(''))
}

/** An image costs the same once it is offloaded. */
function estimateOpaque(block: Block): number {
  return estimateText(JSON.stringify(block.type === 'image' ? { ...block, offloaded: undefined } : block))
}

function estimateBlocks(content: unknown): number {
  const sizes = blocksOf(content).map((block) => {
    if (block.type === 'text' || block.type === 'reasoning') return estimateText(block.text)
    if (block.type === 'tool-call') return estimateText(block.name) + estimateText(block.arguments)
    return block.type === 'tool-result' ? estimateBlocks(block.content) : estimateOpaque(block)
  })
  return sum(sizes) + sizes.length * FRAMING_TOKENS
}

function estimateText(text: unknown): number {
  return typeof text === 'string' ? Math.ceil(text.length / CHARS_PER_TOKEN) : 0
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0)
}
