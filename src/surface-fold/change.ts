/**
 * Works out what an event does to the surface, and checks the rules B7 to B11 on the way. `Fold` and `evolve` both
 * apply the result.
 */
import type { SessionEvent } from '../log/events.ts'
import { type Format, replacedRange } from '../log/formats.ts'
import { type JsonObject, items, members, sameJson } from '../log/json.ts'
import { messageOf } from '../log/messages.ts'
import { fail, show } from '../log/problem.ts'
import { planOffload } from './offload.ts'
import { type SurfaceChange, type SurfaceNode, type SurfaceView, protectedHead } from './surface.ts'
import { Rule } from '../log/rules/ids.ts'

/** What `event` would do to `surface`; undefined if nothing. Throws a `LogError` if it does not fit. */
export function planChange(
  surface: SurfaceView,
  event: SessionEvent,
  format: Format,
): SurfaceChange | undefined {
  const { type, seq } = event
  if (type === 'image/offload' && format.knownTypes.has(type)) return planOffload(surface, event)
  if (!format.surfaceRoles.has(type)) return undefined
  if (surface.node(seq)) fail(Rule.seqOrder, `seq ${seq} is on the surface already`)
  if (event.surfaceOp === 'append') return { kind: 'append', node: nodeOf(event, seq) }

  const range =
    replacedRange(event) ?? fail(Rule.surfaceOpShape, `${type} has the surfaceOp ${show(event.surfaceOp)}`)
  const shadowed = surface.span(range)
  const first = shadowed?.[0]
  if (!shadowed || !first)
    fail(Rule.foldSpan, `seqs ${range.start} to ${range.end} are no stretch of the current surface`)
  const uncited = firstUncited(event, shadowed)
  if (uncited) fail(Rule.foldCitesReplaced, `sourceEventSeqs leaves out the replaced node ${uncited.seq}`)
  if (type === 'tool/result') checkRewrite(event, shadowed, format)
  if (shadowsHead(surface, event, shadowed))
    fail(Rule.foldKeepsSystemPrompt, 'only a system message may replace the system prompt, and alone')
  return { kind: 'replace', node: nodeOf(event, first.origin), shadowed }
}

/**
 * Makes the best of a replacement that `planChange` refused: it replaces whichever of the nodes that it names are on
 * the surface. This keeps recalled messages out even if the log has lost a row.
 */
export function salvageChange(
  surface: SurfaceView,
  event: SessionEvent,
  format: Format,
): SurfaceChange | undefined {
  const range = replacedRange(event)
  if (!range || !format.surfaceRoles.has(event.type) || !messageOf(event) || surface.node(event.seq))
    return undefined
  const nodes = [range.start, range.end, ...(event.sourceEventSeqs ?? [])]
    .flatMap((seq) => surface.node(seq) ?? [])
    .filter((node) => node !== protectedHead(surface))
    .sort((a, b) => a.origin - b.origin)
  const [first, last] = [nodes[0], nodes.at(-1)]
  const shadowed = first && last && surface.span({ start: first.seq, end: last.seq })
  return shadowed && { kind: 'replace', node: nodeOf(event, first.origin), shadowed }
}

export function firstUncited(event: SessionEvent, shadowed: readonly SurfaceNode[]): SurfaceNode | undefined {
  const cited = new Set(event.sourceEventSeqs)
  return shadowed.find(({ seq }) => !cited.has(seq))
}

export function shadowsHead(
  surface: SurfaceView,
  event: SessionEvent,
  shadowed: readonly SurfaceNode[],
): boolean {
  const isPromptUpdate = event.type === 'system/message' && shadowed.length === 1
  return shadowed[0] === protectedHead(surface) && !isPromptUpdate
}

function nodeOf(event: SessionEvent, origin: number): SurfaceNode {
  const { type, seq } = event
  const message =
    messageOf(event) ?? fail(Rule.messageShape, `${type} needs a message with a source and a list of blocks`)
  return type === 'tool/result'
    ? { seq, type, origin, message, data: members(event.data) }
    : { seq, type, origin, message }
}

function checkRewrite(event: SessionEvent, [old, ...others]: readonly SurfaceNode[], format: Format): void {
  if (!old?.data || others.length > 0)
    fail(Rule.rewritesOneResult, 'a tool/result may replace one tool result and nothing else')
  if (!sameJson(withoutOutput(old.data, format), withoutOutput(members(event.data), format))) {
    fail(Rule.rewritesOnlyContent, 'a rewritten tool result may differ only in its content')
  }
}

function withoutOutput(data: JsonObject, format: Format): JsonObject {
  const message = members(data.message)
  const content = format.wrapsToolResults ? { ...members(items(message.content)[0]), content: null } : null
  return { ...data, message: { ...message, content } }
}
