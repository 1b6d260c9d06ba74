/** Token counts as DSH's meter estimates them, for when there is no meter to ask. */
import type { Block, Message } from '../../log/events.ts'
import { blocksOf } from '../../log/messages.ts'
import { type SurfaceNode, derivesMessage } from '../../surface-fold/surface.ts'

const CHARS_PER_TOKEN = 4
const FRAMING_TOKENS = 4

export function estimateNodes(nodes: readonly SurfaceNode[]): number {
  return sum(nodes.filter(derivesMessage).map(({ message }) => estimateMessage(message)))
}

export function estimateMessage({ role, content }: Pick<Message, 'role' | 'content'>): number {
  return (role === 'system' ? estimatePrompt(content) : estimateBlocks(content)) + FRAMING_TOKENS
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
