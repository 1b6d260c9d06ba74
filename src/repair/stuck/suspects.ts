/** For each kind of error, the parts of the model's history that most likely cause it. */
import type { ModelContext, ContextItem } from '../../conversation/context.ts'
import type { BlockOf } from '../../log/content.ts'
import { asNumber, isObject } from '../../log/json.ts'
import { toolCallsOf } from '../../log/messages.ts'
import type { History } from '../../recall/tree/history.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import type { Failure } from './failure.ts'

export type SentImage = ContextItem & { readonly block: BlockOf<'image'> }

/** The images whose bytes every request holds, oldest first. An offloaded image is sent as a line of text. */
export function sentImages({ items }: ModelContext): SentImage[] {
  return items
    .filter((item): item is SentImage => item.block?.type === 'image' && !item.block.offloaded)
    .sort((a, b) => a.seq - b.seq)
}

/**
 * A provider seldom says which image it refuses. It may name a type or a size. Otherwise an image that it has not taken
 * yet is to blame, and if there is none, its rules or the model have changed, so that any image may be.
 */
export function refusedImages(context: ModelContext, { message, replySeq }: Failure): SentImage[] {
  const mostPixels = Number(/(\d{3,5}) ?(?:px|pixels)/i.exec(message)?.[1] ?? Infinity)
  // A message that lists several types lists those that the provider takes.
  const [type, otherType] = new Set(message.toLowerCase().match(/\b(?:png|jpeg|webp|gif)\b/g))
  const tests: ((image: SentImage) => boolean)[] = [
    ({ block: { attachment } }) =>
      Math.max(asNumber(attachment.width), asNumber(attachment.height)) > mostPixels,
    ({ block }) => !otherType && block.attachment.mediaType === `image/${type}`,
    ({ seq }) => seq > replySeq,
  ]
  const images = sentImages(context)
  return tests.map((test) => images.filter(test)).find((found) => found.length > 0) ?? images
}

/** The smallest droppable part around each message that fails `test`: a tool's output, or else the turn. */
export function partsHolding(
  history: History,
  { items }: ModelContext,
  test: (node: SurfaceNode) => boolean,
): ContextItem[] {
  const { visibility } = history
  const parts = history.fold.nodes
    .toArray()
    .filter((node) => test(node) && !visibility.isDigest(node.seq))
    .flatMap((node) => {
      const seq = visibility.extentOf(node.seq).first
      const wanted = node.type === 'tool/result' ? seq : visibility.promptOver(seq)?.seq
      return items.find((item) => item.seq === wanted && item.kind !== 'attachment') ?? []
    })
  return [...new Set(parts)]
}

export function hasUnreadableArguments({ type, message }: SurfaceNode): boolean {
  return type === 'assistant/message' && toolCallsOf(message).some((call) => !isJsonObject(call.arguments))
}

function isJsonObject(text: string): boolean {
  try {
    return isObject(JSON.parse(text))
  } catch {
    return false
  }
}

/** Beyond this many outputs, whole turns are the simpler thing to drop and to put back. */
const MOST_OUTPUTS = 10
/** Of the model's limit, this share is freed on top, so that the next message fits too. */
const SPARE_ROOM = 0.1

/** The fewest large parts without which the request fits; none if no drop frees enough. */
export function largestParts({ items, tokens }: ModelContext, { message }: Failure): ContextItem[] {
  const needed = tokensToFree(message, tokens)
  const enough = (kind: ContextItem['kind']): ContextItem[] => {
    const largest = items.filter((item) => item.kind === kind).sort((a, b) => b.tokensInAll - a.tokensInAll)
    let freed = 0
    return largest.slice(0, 1 + largest.findIndex((item) => (freed += item.tokensInAll) >= needed))
  }
  const outputs = enough('output')
  return outputs.length > 0 && outputs.length <= MOST_OUTPUTS ? outputs : enough('turn')
}

/** In our own estimate, which is `tokens` for the whole history. Providers name their limit and what was asked for. */
function tokensToFree(message: string, tokens: number): number {
  const [first, second] = (message.replace(/(?<=\d),(?=\d{3})/g, '').match(/\b\d{4,8}\b/g) ?? []).map(Number)
  if (first === undefined || second === undefined || first === second) return tokens / 4
  const [limit, requested] = [Math.min(first, second), Math.max(first, second)]
  // The provider's count includes the tools and room for the reply. If it is lower than ours even so, ours runs high.
  const scale = Math.max(1, tokens / requested)
  return Math.min(
    (requested - limit) * scale + limit * SPARE_ROOM,
    Math.max((requested - limit) * scale, tokens / 2),
  )
}
