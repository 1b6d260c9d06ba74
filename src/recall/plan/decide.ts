import type { Block } from '../../log/events.ts'
import { type Format, pluginSource } from '../../log/formats.ts'
import { toolCallsOf, toolResultOf } from '../../log/messages.ts'
import { type SurfaceNode, protectedHead } from '../../surface-fold/surface.ts'
import type { History } from '../tree/history.ts'
import { identityOf } from '../tree/lineage.ts'
import { type Catchup, type Outcome, type Request, reject } from './request.ts'
import { mayChangeFiles } from './side-effects.ts'
import { findTarget } from './target.ts'
import { PLUGIN_NAME, isFilesLine, markerLine } from '../format/tombstone.ts'
import type { Effect } from '../tree/visibility.ts'

/** A message that has to be on the surface. */
export type Wanted = Pick<SurfaceNode, 'type' | 'message' | 'data'>

export interface Decision {
  readonly target: number
  readonly effect: Effect
  /** The nodes that the tombstone replaces. They reach to the end of the surface. */
  readonly shadowed: readonly SurfaceNode[]
  /** What the model sees of the tombstone: nothing where the format allows that. */
  readonly content: readonly Block[]
  /** The messages to append after it. */
  readonly copies: readonly Wanted[]
}

/**
 * The one operation: make the model's history what it was just before the target. What the surface still shares with
 * that history stays, a tombstone replaces the rest, and the messages that are then missing come back as copies.
 */
export function decide(history: History, request: Request | Catchup, hasTurn: boolean): Outcome<Decision> {
  const { format, lineage, visibility } = history
  if (!format.writable) {
    const message = `Format v${format.version} is not written. Open the session in DSH 0.2, which upgrades it.`
    return reject('unsupported-format', message)
  }
  const found = findTarget(history, request)
  if (!found.ok) return found
  const target = found.value
  const effect = visibility.effect(target)

  const nodes = history.fold.nodes.toArray()
  const have = lineage.said(nodes)
  const want: Wanted[] =
    (hasTurn ? undefined : upTo(history, have, target)) ?? lineage.saidBefore(nodes, target)
  // What a turn did to files outlasts it, so the turns that were set aside since the target count too.
  const spans = [...effect.leaving.filter(({ from }) => from < target), { from: target, to: Infinity }]
  if (!isLine(want.at(-1)) && mayChangeFiles(history.eventsIn(spans))) want.push(filesLine(format, target))

  const isSilent = hasTurn && format.surfaceRoles.has('developer/message')
  const shared = countShared(have, want, (last) => last !== nodes.at(-1) && (isSilent || !isLine(last)))
  const lastKept = have[shared - 1] ?? protectedHead({ first: nodes[0] })
  const shadowed = nodes.slice(lastKept ? nodes.lastIndexOf(lastKept) + 1 : 0)
  // A tombstone that has to say something may as well be the line about files.
  const saysFiles = !isSilent && isLine(want[shared])
  const copies = want.slice(saysFiles ? shared + 1 : shared)

  if (!isPaired(copies) || partsCall(have.slice(0, shared), shadowed))
    return reject('splits-tool-call', 'That would part a tool call from its result.')
  if (!hasTurn && copies.length > 0)
    return reject(
      'needs-turn',
      'Messages have to be given back to the model, and that takes a turn of its own.',
    )
  return {
    ok: true,
    value: { target, effect, shadowed, content: isSilent ? [] : markerLine(saysFiles), copies },
  }
}

/** With no turn there can be no copies. So a message that the model still has keeps even a later summary before it. */
function upTo(
  { visibility }: History,
  have: readonly SurfaceNode[],
  target: number,
): SurfaceNode[] | undefined {
  if (visibility.replacementAt(target)) return undefined
  const index = have.findIndex(({ message }) => visibility.seqOfMessage(message.id) === target)
  return index === -1 ? undefined : have.slice(0, index)
}

/** How many messages stay. A reply and its results are one unit. */
function countShared(
  have: readonly SurfaceNode[],
  want: readonly Wanted[],
  mayBeLast: (node: SurfaceNode) => boolean,
): number {
  const differs = (node: SurfaceNode, index: number): boolean => {
    const wanted = want[index]
    return !wanted || identityOf(node) !== identityOf(wanted)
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

/** DSH pairs calls and results on the log, but a provider pairs them in what it is sent. */
function partsCall(kept: readonly SurfaceNode[], shadowed: readonly SurfaceNode[]): boolean {
  const lastReply = kept.findLastIndex(({ type }) => type === 'assistant/message')
  const [reply, ...after] = lastReply === -1 ? [] : kept.slice(lastReply)
  const waiting = new Set(reply && toolCallsOf(reply.message).map(({ id }) => id))
  for (const { message } of after) waiting.delete(toolResultOf(message)?.callId ?? '')
  return shadowed.some(({ message }) => waiting.has(toolResultOf(message)?.callId ?? ''))
}

function isLine(node: Wanted | undefined): boolean {
  return node !== undefined && isFilesLine(node.message)
}

function filesLine(format: Format, target: number): Wanted {
  const source = pluginSource(format, PLUGIN_NAME)
  return {
    type: 'user/message',
    message: { id: `files-${target}`, role: 'user', content: markerLine(true), source },
  }
}
