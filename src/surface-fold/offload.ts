/** `image/offload` marks images in current nodes, which the model then gets as placeholders (B13 to B15). */
import type { Block, BlockOf, Message } from '../log/content.ts'
import type { SessionEvent } from '../log/events.ts'
import { hasExactly, isCount, isList, members } from '../log/json.ts'
import { fail, show } from '../log/problem.ts'
import type { SurfaceChange, SurfaceNode, SurfaceView } from './surface.ts'
import { Rule } from '../log/rules/ids.ts'

export function planOffload(surface: SurfaceView, { data }: SessionEvent): SurfaceChange {
  if (!hasExactly(data, 'targets') || !isList(data.targets) || data.targets.length === 0) {
    fail(Rule.offloadShape, 'image/offload must hold a list of targets and nothing else')
  }
  const nodes = new Map<number, SurfaceNode>()
  for (const target of data.targets) {
    const { seq, imageIndexes } = members(target)
    if (
      !hasExactly(target, 'seq', 'imageIndexes') ||
      !isCount(seq) ||
      !isList(imageIndexes) ||
      imageIndexes.length === 0
    ) {
      fail(
        Rule.offloadShape,
        'each target of image/offload must hold a seq, a list of imageIndexes and nothing else',
      )
    }
    if (nodes.has(seq)) fail(Rule.offloadTargets, `image/offload names seq ${seq} twice`)
    const node = surface.node(seq)
    if (node?.type !== 'user/message' && node?.type !== 'tool/result') {
      fail(Rule.offloadTargets, `seq ${seq} is no user message or tool result on the current surface`)
    }
    nodes.set(seq, {
      ...node,
      message: offloadImages(node.message, checkIndexes(node.message, imageIndexes)),
    })
  }
  return { kind: 'project', nodes: [...nodes.values()] }
}

function checkIndexes(message: Message, indexes: readonly unknown[]): Set<number> {
  const images = imagesIn(message.content)
  let previous = -1
  for (const index of indexes) {
    if (!isCount(index) || index <= previous)
      fail(Rule.offloadIndexes, `imageIndexes must ascend from 0, but are ${show(indexes)}`)
    const image = images[index] ?? fail(Rule.offloadIndexes, `the message has no image ${index}`)
    if (image.offloaded === true) fail(Rule.offloadIndexes, `image ${index} is already offloaded`)
    previous = index
  }
  return new Set(indexes as number[])
}

/** Marks the images at `indexes`, which count a message's images from 0. */
function offloadImages(message: Message, indexes: ReadonlySet<number>): Message {
  let index = 0
  const mark = (block: Block): Block => {
    if (block.type === 'tool-result') return { ...block, content: block.content.map(mark) }
    return isImage(block) && indexes.has(index++) ? { ...block, offloaded: true } : block
  }
  return { ...message, content: message.content.map(mark) }
}

/** In format v3, a tool result's images lie inside its wrapper. */
function imagesIn(content: readonly Block[]): Block[] {
  return content.flatMap((block) =>
    block.type === 'tool-result' ? imagesIn(block.content) : isImage(block) ? block : [],
  )
}

export function isImage(block: Block): block is BlockOf<'image'> {
  return block.type === 'image'
}
