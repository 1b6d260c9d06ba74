/**
 * The messages that the model should have, given a point of the tree and the set of what is dropped. The surface at
 * that point may have been shaped by other drops, so this takes two steps: first `wholeConversation` brings back all
 * that any drop has taken out, and then `withDrops` takes out what the set says.
 */
import type { Message } from '../../log/events.ts'
import { producerOf } from '../../log/messages.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import { droppedTurnLine, isDropMark } from '../format/drop-record.ts'
import { bodyOf, withBody, withoutDropped } from '../format/dropped-content.ts'
import { withoutSignatures } from '../format/signatures.ts'
import { isFilesLine, isOurs, originalId } from '../format/tombstone.ts'
import type { Drops } from '../tree/drops.ts'
import type { History } from '../tree/history.ts'
import type { Path } from '../tree/visibility.ts'
import { mayChangeFiles } from './side-effects.ts'

/** A message that has to be on the surface. `seq` is that of a node which holds it or has held it. */
export type Wanted = Pick<SurfaceNode, 'seq' | 'type' | 'message' | 'data'>

export interface Goal {
  readonly history: History
  /** The conversation that leads to the point. */
  readonly path: Path
  readonly drops: Drops
}

/** What DSH says once and then relies on in later turns. It stays when the turn in which it was said is dropped. */
const LASTING_PRODUCERS = new Set([
  'agent-instructions',
  'skill-catalog',
  'time-context',
  'runtime-context',
  'working-directory',
  'plan-mode',
  'model-selection',
  'user-approval',
])

/** Takes what the surface held at the point. A summary stays only if no drop has outdated it. */
export function wholeConversation(goal: Goal, said: readonly SurfaceNode[]): SurfaceNode[] {
  return withSummaryBack(goal, withTurnsBack(goal, withoutOutdatedSummaries(goal, said)))
}

export function withDrops(goal: Goal, whole: readonly Wanted[]): Wanted[] {
  const { history } = goal
  let summarisedLines = 0
  return whole.flatMap((node): Wanted[] => {
    const wanted = versionOf(goal, node)
    if (!wanted) return []
    // A summary that ends with the line of a dropped turn has told of it, so that line does not come again.
    if (isDropMark(wanted.message) && summarisedLines-- > 0) return []
    summarisedLines = history.visibility.isDigest(node.seq) ? linesAtEndOf(history, node) : 0
    return [wanted]
  })
}

/** What the model gets of one message: all of it, a part, a line in its place, or nothing. */
function versionOf({ history, path, drops }: Goal, node: Wanted): Wanted | undefined {
  const { visibility, lineage, format } = history
  const { message } = node
  if (isLasting(history, message) || visibility.isDigest(node.seq)) return node
  const seq = visibility.extentOf(node.seq).first
  const turn = visibility.turnDropOf(seq, drops)
  if (turn) {
    const leavesLine = turn.seq === seq && mayChangeFiles(history.eventsIn(path.spansOfTurn(seq, turn.by)))
    return leavesLine
      ? { seq: node.seq, type: 'user/message', message: droppedTurnLine(format, seq) }
      : undefined
  }
  if (node.type === 'assistant/message') {
    const { source } = lineage.originalOf(node)
    const isStale = drops.outdatedBy(seq, (other) => other < seq && path.has(other)) !== undefined
    return { ...node, message: { ...message, source: isStale ? withoutSignatures(source) : source } }
  }
  const dropped = drops.ofMessage(seq)
  return dropped ? { ...node, message: withBody(message, withoutDropped(bodyOf(message), dropped)) } : node
}

/** How many lines of dropped turns come last among the messages that a summary covers, through nested summaries too. */
function linesAtEndOf(history: History, digest: Wanted): number {
  const parts = history.lineage.partsOf(digest)
  const lastOther = parts.findLastIndex(({ message }) => !isFilesLine(message))
  const other = parts[lastOther]
  const inner = other && history.visibility.isDigest(other.seq) ? linesAtEndOf(history, other) : 0
  return inner + parts.slice(lastOther + 1).filter(({ message }) => isDropMark(message)).length
}

/**
 * Whether the message stays when the turn that holds it is dropped. Our own lines do, as they are about other turns.
 * A copy may have lost its source, so the original is asked.
 */
export function isLasting(history: History, message: Message): boolean {
  const seq = history.seqOfMessage(message.id)
  const original = (seq !== undefined && history.messageAt(seq)) || message
  return LASTING_PRODUCERS.has(producerOf(original)) || isOurs(original)
}

function withoutOutdatedSummaries(goal: Goal, said: readonly SurfaceNode[]): SurfaceNode[] {
  const { visibility, lineage } = goal.history
  const result: SurfaceNode[] = []
  const pending = said.toReversed()
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (isDropMark(node.message)) continue
    if (!visibility.isDigest(node.seq) || isUpToDate(goal, node)) result.push(node)
    else for (const part of lineage.partsOf(node).reverse()) pending.push(part)
  }
  return result
}

function isUpToDate({ history: { visibility }, path, drops }: Goal, digest: SurfaceNode): boolean {
  const seq = visibility.originalOf(digest.seq)
  const { last } = visibility.extentOf(seq)
  return drops.outdatedBy(seq, (other) => other <= last && path.has(other)) === undefined
}

/** The seqs of the originals ascend along a conversation, which gives each missing message its place. */
function withTurnsBack(goal: Goal, said: readonly SurfaceNode[]): SurfaceNode[] {
  const missing = missingMessages(goal, said)
  if (missing.length === 0) return [...said]
  return inOrder(goal.history, said, missing)
}

/** Puts each of `added`, which are oldest first, where it belongs among `said`. */
export function inOrder<Node extends Wanted>(
  { visibility }: History,
  said: readonly Node[],
  added: readonly Node[],
): Node[] {
  const placeOf = ({ seq, message }: Node): number =>
    isFilesLine(message) && !isDropMark(message)
      ? visibility.placeOfLine(seq, message)
      : visibility.extentOf(seq).first
  // Nothing may come between a reply and its results, although DSH may have written one of those long after the reply.
  const places: number[] = []
  for (const node of said) places.push(node.type === 'tool/result' ? (places.at(-1) ?? -1) : placeOf(node))
  const result: Node[] = []
  const pending = [...added]
  let place = Infinity
  for (const node of said.toReversed()) {
    // The place of a line about files can be a guess that is too late, so no node counts as later than the next one.
    place = Math.min(place, places.pop() ?? place)
    for (let last = pending.at(-1); last && placeOf(last) >= place; last = pending.at(-1)) {
      result.push(last)
      pending.pop()
    }
    result.push(node)
  }
  return [...pending, ...result.reverse()]
}

/** The messages of the turns that any drop has named, as far as `said` neither holds them nor has a summary of them. */
function missingMessages({ history, path, drops }: Goal, said: readonly SurfaceNode[]): SurfaceNode[] {
  const { visibility, lineage } = history
  const present = new Set(
    said.map(({ seq }) => visibility.extentOf(seq)).map(({ first, last }) => last >= first && last),
  )
  const digests = said
    .filter((node) => visibility.isDigest(node.seq))
    .map(({ seq }) => visibility.extentOf(seq))
  const spans = drops.named.sort((a, b) => a - b).flatMap((seq) => path.spansOfTurn(seq))
  // A reply that is there has its results, although after a crash they may be DSH's and not those of the log.
  let hasReply = false
  return lineage.saidIn(history.eventsIn(spans)).filter(({ seq, type }) => {
    const { last: original } = visibility.extentOf(seq)
    const isThere =
      present.has(original) || digests.some(({ first, last }) => first <= original && original <= last)
    if (type === 'assistant/message') hasReply = isThere
    return !isThere && !(type === 'tool/result' && hasReply)
  })
}

/** A summary that a drop outdated comes back once that drop is put back, unless a newer one covers as much. */
function withSummaryBack(goal: Goal, said: SurfaceNode[]): SurfaceNode[] {
  const { history, path } = goal
  const { visibility, lineage } = history
  const lastOf = ({ seq }: SurfaceNode): number => visibility.extentOf(seq).last
  const covered = Math.max(-1, ...said.filter((node) => visibility.isDigest(node.seq)).map(lastOf))
  const [summary] = lineage.digests
    .filter((node) => lastOf(node) > covered)
    .filter((node) => path.has(node.seq) && isUpToDate(goal, node) && !visibility.isCut(node.seq))
    .sort((a, b) => lastOf(b) - lastOf(a) || b.seq - a.seq)
  if (!summary) return said

  const { first, last } = visibility.extentOf(summary.seq)
  const lines = new Set(allPartsOf(history, summary).map(({ message }) => originalId(message.id)))
  const isCovered = (node: SurfaceNode): boolean =>
    isFilesLine(node.message)
      ? lines.has(originalId(node.message.id))
      : first <= lastOf(node) && lastOf(node) <= last
  const start = said.findIndex(isCovered)
  if (start === -1) return said
  let end = said.findLastIndex(isCovered) + 1
  // A reply goes with its results, also with those that DSH wrote for a copy of it after a crash.
  while (said[end]?.type === 'tool/result') end++
  return said.toSpliced(start, end - start, summary)
}

/** What a summary covers, and what the summaries among that cover. */
function allPartsOf({ visibility, lineage }: History, summary: SurfaceNode): SurfaceNode[] {
  const parts = [summary]
  // The loop also visits what it adds.
  for (const node of parts)
    if (visibility.isDigest(node.seq)) for (const part of lineage.partsOf(node)) parts.push(part)
  return parts
}
