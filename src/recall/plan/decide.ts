import type { Block } from '../../log/events.ts'
import { toolCallsOf, toolResultOf } from '../../log/messages.ts'
import { type SurfaceNode, protectedHead } from '../../surface-fold/surface.ts'
import { isDropMark } from '../format/drop-record.ts'
import { filesLine, isFilesLine, markerLine } from '../format/tombstone.ts'
import type { DropChange, Drops } from '../tree/drops.ts'
import type { History } from '../tree/history.ts'
import { joinSpans } from '../tree/spans.ts'
import type { Effect } from '../tree/visibility.ts'
import { losesPromptSections, missingPromptUpdates } from './briefing.ts'
import { type InPlaceEdit, editsInPlace, isSameVersion } from './in-place.ts'
import { dropChangesOf } from './parts.ts'
import { type Catchup, type Outcome, type Request, isDropRequest, reject } from './request.ts'
import { mayChangeFiles } from './side-effects.ts'
import { findTarget } from './target.ts'
import { type Wanted, inOrder, wholeConversation, withDrops } from './wanted.ts'

export interface Decision {
  /** The conversation goes to the point just before this seq. For a drop that is the end of the log. */
  readonly target: number
  /** What the request names: the target, or the first message of a drop. */
  readonly boundary: number
  /** What a drop record has to say. A recall, an undo and a switch have none. */
  readonly changes: readonly DropChange[]
  /** The set of what is dropped afterwards. */
  readonly drops: Drops
  readonly effect: Effect
  /** Replacements in the middle of the surface, before the tail. Only a drop makes them. */
  readonly edits: readonly InPlaceEdit[]
  /** Undefined if the edits do all that is needed. */
  readonly tail: Tail | undefined
}

/** A tombstone over the end of the surface, and the messages to append after it. */
export interface Tail {
  readonly shadowed: readonly SurfaceNode[]
  /** What the model sees of the tombstone: nothing where the format allows that. */
  readonly content: readonly Block[]
  readonly copies: readonly Wanted[]
}

/**
 * The one operation: make the model's history what a point of the tree and the set of drops say. A recall, an undo and
 * a switch name another point, and a drop names another set. What the surface still shares with that history stays, a
 * tombstone replaces the rest, and the messages that are then missing come back as copies.
 */
export function decide(history: History, request: Request | Catchup, hasTurn: boolean): Outcome<Decision> {
  const { format, lineage, visibility, eventCount } = history
  if (!format.writable) {
    const message = `Format v${format.version} is not written. Open the session in DSH 0.2, which upgrades it.`
    return reject('unsupported-format', message)
  }
  const found = findTarget(history, request)
  if (!found.ok) return found
  const asked = isDropRequest(request) ? dropChangesOf(history, request) : ({ ok: true, value: [] } as const)
  if (!asked.ok) return asked
  const target = found.value
  const changes: readonly DropChange[] = asked.value
  // Only a drop or a put-back has a first change. A change is new unless its part is in that state already.
  const [firstChange] = changes
  const newChanges = changes.filter(
    (change) => change.dropped !== (visibility.drops.of(change) !== undefined),
  )
  const drops = visibility.drops.with(newChanges, eventCount)
  const effect = firstChange ? effectOfDrops(history, target, newChanges) : visibility.effect(target)

  // `have` is the conversation that the model gets now, and `want` is the one that it should get.
  const nodes = history.fold.nodes.toArray()
  const have = lineage.said(nodes)
  const kept = hasTurn ? undefined : upTo(history, have, target)
  const goal = kept || drops.isUnused ? undefined : { history, path: visibility.pathBefore(target), drops }
  const then = kept ?? lineage.saidBefore(target, nodes)
  const whole: Wanted[] = goal ? wholeConversation(goal, then) : then
  if (!firstChange && !isRecallsLine(whole.at(-1)) && leavesFilesChanged(history, target, effect))
    whole.push({ seq: eventCount, type: 'user/message', message: filesLine(format, target) })
  const want = goal ? withDrops(goal, whole) : whole

  // What the two share stays, and a drop changes in place what it can. The tail does the rest.
  const isSilent = hasTurn && format.surfaceRoles.has('developer/message')
  const inPlace = firstChange && editsInPlace(visibility, drops, nodes, have, want)
  const shared = inPlace
    ? 0
    : countShared(
        have,
        hasTurn ? beforeLostUpdate(history, target, want) : want,
        (last) => last !== nodes.at(-1) && (isSilent || !isRecallsLine(last)),
      )
  const { edits, settled } = inPlace ?? { edits: [], settled: { have: shared, want: shared } }
  const lastKept = have[settled.have - 1] ?? protectedHead({ first: nodes[0] })
  const shadowed = nodes.slice(lastKept ? nodes.lastIndexOf(lastKept) + 1 : 0)
  // Where the tombstone has to say something, and the line about files would come next, the tombstone is that line.
  const saysFiles = !isSilent && !firstChange && isRecallsLine(want[settled.want])
  const copies = want.slice(saysFiles ? settled.want + 1 : settled.want)
  const needsTail = target < eventCount || settled.have < have.length || settled.want < want.length

  if (firstChange && newChanges.length === 0 && edits.length === 0 && !needsTail)
    return firstChange.dropped
      ? reject('already-dropped', 'That is dropped already.')
      : reject('not-dropped', 'That is not dropped, so it cannot be put back.')
  if (!isPaired(copies) || partsCall(have.slice(0, settled.have), shadowed))
    return reject('splits-tool-call', 'That would part a tool call from its result.')
  if (!hasTurn && (firstChange || copies.length > 0 || losesPromptSections(shadowed)))
    return reject(
      'needs-turn',
      'Messages have to be written for the model, and that takes a turn of its own.',
    )

  const tail = {
    shadowed,
    content: isSilent ? [] : markerLine(saysFiles),
    copies: hasTurn ? inOrder(history, copies, missingPromptUpdates(history, target, shadowed)) : copies,
  }
  const boundary = firstChange?.seq ?? target
  // With no new change, this write finishes a torn one, and its record names the same parts again.
  const recorded = newChanges.length > 0 ? newChanges : changes
  return {
    ok: true,
    value: { target, boundary, changes: recorded, drops, effect, edits, tail: needsTail ? tail : undefined },
  }
}

/** The turns that leave the conversation of now, and those that return to it. */
function effectOfDrops(history: History, target: number, changes: readonly DropChange[]): Effect {
  const path = history.visibility.pathBefore(target)
  const turnsThatAre = (dropped: boolean) => {
    const turns = changes
      .filter((change) => change.dropped === dropped && change.attachment === undefined)
      .map(({ seq }) => ({ seq, id: history.messageAt(seq)?.id ?? '', spans: path.spansOfTurn(seq) }))
      .filter(({ spans }) => spans.length > 0)
      .sort((a, b) => a.seq - b.seq)
    return {
      spans: joinSpans(turns.flatMap(({ spans }) => spans)),
      prompts: turns.map(({ seq, id }) => ({ seq, id })),
    }
  }
  const [going, coming] = [turnsThatAre(true), turnsThatAre(false)]
  return { leaving: going.spans, removed: going.prompts, returning: coming.spans, restored: coming.prompts }
}

/** What a turn did to files outlasts it, so every turn since the target counts, also one that was set aside since. */
function leavesFilesChanged(history: History, target: number, { leaving }: Effect): boolean {
  const spans = [...leaving.filter(({ from }) => from < target), { from: target, to: Infinity }]
  return mayChangeFiles(history.eventsIn(spans))
}

/**
 * Between turns we can only cut the end off the surface, because a copy needs a turn. So if the target is still on the
 * surface, keep everything before it, including a summary that was written after the target was sent.
 */
function upTo(
  { visibility }: History,
  have: readonly SurfaceNode[],
  target: number,
): SurfaceNode[] | undefined {
  if (visibility.replacementAt(target)) return undefined
  const index = have.findIndex(({ message }) => visibility.seqOfMessage(message.id) === target)
  return index === -1 ? undefined : have.slice(0, index)
}

/** An update of the system prompt that a summary took away has to come back in its place, so nothing after it can stay. */
function beforeLostUpdate(history: History, target: number, want: readonly Wanted[]): readonly Wanted[] {
  const [lost] = missingPromptUpdates(history, target, [])
  return lost ? want.slice(0, inOrder<Wanted>(history, want, [lost]).indexOf(lost)) : want
}

/** How many messages at the start stay as they are. A reply and its results stay or go together. */
function countShared(
  have: readonly SurfaceNode[],
  want: readonly Wanted[],
  mayBeLast: (node: SurfaceNode) => boolean,
): number {
  const differs = (node: SurfaceNode, index: number): boolean => {
    const wanted = want[index]
    return !wanted || !isSameVersion(node, wanted)
  }
  const firstOther = have.findIndex(differs)
  const endsUnit = (next: number): boolean => [have, want].every((list) => list[next]?.type !== 'tool/result')
  const same = firstOther === -1 ? have : have.slice(0, firstOther)
  return same.findLastIndex((node, index) => endsUnit(index + 1) && mayBeLast(node)) + 1
}

/** Whether each call has its result before the next reply, as DSH demands of a step. */
function isPaired(messages: readonly Wanted[]): boolean {
  const waiting = new Set<string>()
  for (const { type, message } of messages) {
    if (type === 'tool/result' && !waiting.delete(toolResultOf(message)?.callId ?? '')) return false
    if (type !== 'assistant/message') continue
    if (waiting.size > 0) return false
    for (const { id } of toolCallsOf(message)) waiting.add(id)
  }
  return waiting.size === 0
}

/** Whether a call would stay while its result goes. DSH would not mind, but a provider refuses such a request. */
function partsCall(kept: readonly SurfaceNode[], shadowed: readonly SurfaceNode[]): boolean {
  const lastReply = kept.findLastIndex(({ type }) => type === 'assistant/message')
  const [reply, ...after] = lastReply === -1 ? [] : kept.slice(lastReply)
  const waiting = new Set(reply && toolCallsOf(reply.message).map(({ id }) => id))
  for (const { message } of after) waiting.delete(toolResultOf(message)?.callId ?? '')
  return shadowed.some(({ message }) => waiting.has(toolResultOf(message)?.callId ?? ''))
}

/** Whether this is the line about files that a recall leaves. A dropped turn's line has the same words, but is not one. */
function isRecallsLine(node: Wanted | undefined): boolean {
  return node !== undefined && isFilesLine(node.message) && !isDropMark(node.message)
}
