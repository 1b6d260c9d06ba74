/** The rules of layer R that need the surface. They take events in the shape of format v4. */
import type { SessionEvent } from '../log/events.ts'
import { V4 } from '../log/formats.ts'
import { type JsonObject, isObject, sameJson } from '../log/json.ts'
import { fail, show } from '../log/problem.ts'
import { needEarlier, needObject } from '../log/rules/relations/fields.ts'
import { firstUncited, shadowsHead } from './change.ts'
import { type SurfaceView, protectedHead } from './surface.ts'
import { Rule } from '../log/rules/ids.ts'

export function checkAgainstSurface(surface: SurfaceView, event: SessionEvent, data: JsonObject): void {
  const { type } = event
  if (type === 'compaction/prune' || type === 'compaction/summary')
    return checkShadowedSpan(surface, event, data)
  if (type === 'system/message' && surface.first && !protectedHead(surface)) {
    fail(Rule.systemPromptFirst, 'a system message needs the system prompt at the head of the surface')
  }
  if (event.surfaceOp !== 'append' && V4.surfaceRoles.has(type)) checkReplacement(surface, event)
}

function checkReplacement(surface: SurfaceView, event: SessionEvent): void {
  const op: unknown = event.surfaceOp
  if (!isObject(op)) fail(Rule.replacesSpan, `surfaceOp must be "append" or an object, but is ${show(op)}`)
  const start = needEarlier(op.startSeq, event.seq, 'startSeq')
  const end = needEarlier(op.endSeq, event.seq, 'endSeq')
  const shadowed =
    surface.span({ start, end }) ??
    fail(Rule.replacesSpan, `seqs ${start} to ${end} are no stretch of the current surface`)
  const uncited = firstUncited(event, shadowed)
  if (uncited) fail(Rule.citesReplaced, `sourceEventSeqs leaves out the replaced node ${uncited.seq}`)
  if (shadowsHead(surface, event, shadowed))
    fail(Rule.keepsSystemPrompt, 'only a system message may replace the system prompt, and alone')
}

function checkShadowedSpan(surface: SurfaceView, { type, seq }: SessionEvent, data: JsonObject): void {
  const range = needObject(data.shadowedRange, 'shadowedRange')
  const start = needEarlier(range.start, seq, 'shadowedRange.start')
  const end = needEarlier(range.end, seq, 'shadowedRange.end')
  const seqs = surface.span({ start, end })?.map((node) => node.seq)
  if (!seqs || !sameJson(seqs, data.shadowedSeqs)) {
    fail(
      Rule.shadowedSpan,
      `the shadowedSeqs of ${type} are not the current nodes from seq ${start} to ${end}`,
    )
  }
  if (start === protectedHead(surface)?.seq) fail(Rule.shadowedSpan, `${type} cannot cover the system prompt`)
}
