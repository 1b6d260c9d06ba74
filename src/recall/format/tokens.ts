/** Estimates token counts by the same formula as DSH's context meter. Used where there is no running DSH to ask. */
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

/** A system prompt is sent as one string, so its blocks do not each cost `FRAMING_TOKENS`. */
function estimatePrompt(content: unknown): number {
  const parts = blocksOf(content).map((block) => (block.type === 'text' ? block.text : JSON.stringify(block)))
  return estimateText(parts.join(''))
}

/** DSH estimates any other block by the length of its JSON. It does not count the mark of an offloaded image. */
function estimateOpaque(block: Block): number {
  return estimateText(JSON.stringify(block.type === 'image' ? { ...block, offloaded: undefined } : block))
}

export function estimateBlocks(content: unknown): number {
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
