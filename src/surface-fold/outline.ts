import type { Block, Message } from '../log/events.ts'
import type { SurfaceChange, SurfaceNode } from './surface.ts'

const NO_BLOCKS: readonly Block[] = []
const BARE_MESSAGE: Message = { id: '', role: '', content: NO_BLOCKS, source: { kind: '' } }

/**
 * The change with only what later rules can ask of its node: which images it has, which calls it makes, and all
 * of a tool result but its output. A check of a long log then holds none of its text.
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
  // A copy has no spare capacity, which adds up over a million nodes.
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
