import type { Block, Message } from '../log/events.ts'
import type { SurfaceChange, SurfaceNode } from './surface.ts'

const NO_BLOCKS: readonly Block[] = []
const BARE_MESSAGE: Message = { id: '', role: '', content: NO_BLOCKS, source: { kind: '' } }

/**
 * Strips a change's node down to what later rules can ask about: its images, its tool calls, and everything in a tool
 * result but the output. This lets a long log be checked without keeping its text in memory.
 */
export function outlined(change: SurfaceChange): SurfaceChange {
  return change.kind === 'project' ? change : { ...change, node: outline(change.node) }
}

function outline({ seq, type, origin, message, data }: SurfaceNode): SurfaceNode {
  const content = outlineBlocks(message.content)
  if (!data)
    return { seq, type, origin, message: content === NO_BLOCKS ? BARE_MESSAGE : { ...BARE_MESSAGE, content } }
  const result = { ...message, content }
  return { seq, type, origin, message: result, data: { ...data, message: result } }
}

function outlineBlocks(content: readonly Block[]): readonly Block[] {
  const blocks = content.map(outlineBlock).filter((block) => block !== undefined)
  // `filter` leaves unused capacity in its array and `slice` does not. Over a million nodes that adds up.
  return blocks.length > 0 ? blocks.slice() : NO_BLOCKS
}

function outlineBlock(block: Block): Block | undefined {
  switch (block.type) {
    case 'tool-result':
      return { ...block, content: outlineBlocks(block.content) }
    case 'tool-call':
      return { type: 'tool-call', id: block.id, name: '', arguments: '' }
    case 'image':
      return { type: 'image', attachment: {}, offloaded: block.offloaded }
    default:
      return undefined
  }
}
