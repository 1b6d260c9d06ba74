/** A replacement cites the nodes that it removes, and the event before it tells DSH's meter their price. */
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

/** The system prompt stays, and a result that stands in for a lost one goes with its call. */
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
 * DSH's meter throws on a price for another range, and merely stays too high without one. So a price is never
 * inserted, which would move every later seq, but it takes a seq that this repair has freed.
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
