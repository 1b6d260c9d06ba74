/**
 * A replacement must cite the nodes that it removes. The event before it is its _price_, which tells DSH's meter how
 * many tokens those nodes had.
 */
import type { SessionEvent } from '../../log/events.ts'
import { type NodeRange, replaceOp, replacedRange } from '../../log/formats.ts'
import { isCount, members, sameJson } from '../../log/json.ts'
import { toolCallsOf, toolResultOf } from '../../log/messages.ts'
import { INTERRUPTED_ID_PREFIX } from '../../log/rules/closers.ts'
import { estimateNodes } from '../../recall/format/tokens.ts'
import { pruneEvent, rangeOf } from '../../recall/format/tombstone.ts'
import { type SurfaceNode, type SurfaceView, protectedHead } from '../../surface-fold/surface.ts'
import { isCleared, withData } from '../edits.ts'
import type { Fix, Harm, Remedy } from '../harm.ts'
import { fixOverSurface } from '../surface.ts'

const remedy: Remedy = (log, note) => {
  const { events, format } = log
  if (!events.some(replacedRange)) return events
  return fixOverSurface(log, (event, { nodes }, before) => {
    const { type, seq, sourceEventSeqs: cited = [] } = event
    const range = format.surfaceRoles.has(type) ? replacedRange(event) : undefined
    const shadowed = range && spanOf(range, nodes, events)
    if (!range || !shadowed) return event
    const price = before.at(-1)
    if (price) before[price.seq] = priced(price, shadowed, note)

    const seqs = shadowed.map((node) => node.seq)
    const surfaceOp = replaceOp(format, rangeOf(seqs))
    // The upgrade takes stream chunks out of the log, and refuses whatever cites one.
    const sourceEventSeqs = [
      ...new Set([...cited.filter((seq) => events[seq]?.type !== 'assistant/chunk'), ...seqs]),
    ]
    const fixed = { ...event, surfaceOp, sourceEventSeqs }
    if (type === 'assistant/message' || sameJson(fixed, event)) return event
    note({ kind: 'range', seq, message: `make ${type} name and cite exactly the messages that it replaces` })
    return fixed
  })
}

/**
 * The nodes that the replacement should cover. That is never the system prompt. If it covers a call to which a repair
 * has added an error result, it covers that result too.
 */
function spanOf(
  range: NodeRange,
  nodes: SurfaceView,
  events: readonly SessionEvent[],
): SurfaceNode[] | undefined {
  const span = nodes.span(range)
  if (!span) return undefined
  if (span.length > 1 && span[0] === protectedHead(nodes)) span.shift()
  const reply = span.findLast(({ type }) => type !== 'tool/result')
  const callIds = new Set(reply && toolCallsOf(reply.message).map(({ id }) => id))
  for (let seq = range.end + 1; callIds.size > 0 && seq < events.length; seq++) {
    if (!events[seq]?.surfaceOp) continue
    const node = nodes.node(seq)
    if (!node?.message.id.startsWith(INTERRUPTED_ID_PREFIX)) break
    if (callIds.delete(toolResultOf(node.message)?.callId ?? '')) span.push(node)
  }
  return span
}

/**
 * Makes `event` the right price for `shadowed`. A wrong price makes DSH's meter throw, while a missing one only leaves
 * it too high. So a missing price is not inserted, which would move every later seq. It is only written over an event
 * that this repair has cleared.
 */
function priced(
  event: SessionEvent,
  shadowed: readonly SurfaceNode[],
  note: (fix: Fix) => void,
): SessionEvent {
  const { type, seq, time } = event
  if (type !== 'compaction/prune' && type !== 'compaction/summary' && !isCleared(event)) return event
  const seqs = shadowed.map((node) => node.seq)
  const { shadowedRange, shadowedSeqs, shadowedTokenCount } = members(event.data)
  if (sameJson([shadowedRange, shadowedSeqs], [rangeOf(seqs), seqs]) && isCount(shadowedTokenCount))
    return event
  note({ kind: 'price', seq, message: "tell DSH's context meter what the next event removes" })
  const prune = pruneEvent(seqs, estimateNodes(shadowed))
  return isCleared(event)
    ? { type: prune.type, seq, time, data: prune.data }
    : withData(event, members(prune.data))
}

export const ranges: Harm = { remedy }
