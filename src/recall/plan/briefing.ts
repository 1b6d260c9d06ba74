/**
 * DSH tells the model of a changed system prompt and of new tools in messages on the surface. It remembers from the
 * log that it has done so, and would not notice that a write has shadowed them. These events make it say them again.
 */
import type { EventDraft } from '../../log/events.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import type { History } from '../tree/history.ts'
import { identityOf } from '../tree/lineage.ts'

/** To be written inside `step`, before the replacement that shadows these nodes. `id` is unique in the log. */
export function briefAgain(
  history: History,
  shadowed: readonly SurfaceNode[],
  { id, step }: { readonly id: string; readonly step: { readonly turn: number; readonly step: number } },
): EventDraft[] {
  const message = {
    id: `recall-prompt:${id}`,
    role: 'system',
    content: [],
    source: { kind: 'system-prompt' },
  }
  const rebuild = { type: 'system/message', data: { ...step, message }, surfaceOp: 'append' } as const
  return [...headerWithoutAnnounced(history, shadowed), ...(losesPromptSections(shadowed) ? [rebuild] : [])]
}

/**
 * After 0.2.2-rc.5, an update of the system prompt holds only the sections that changed. DSH writes the whole prompt
 * anew after a system message that names no sections, and only a step may hold one. Earlier, DSH compares its prompt
 * with the surface before each request, and needs no help.
 */
export function losesPromptSections(shadowed: readonly SurfaceNode[]): boolean {
  return shadowed.some((node) => isPromptUpdate(node) && node.message.source.sections !== undefined)
}

/**
 * The updates of the system prompt that the model had at the target, and that the write would leave it without. They
 * come back in their places, unless DSH has rewritten the prompt at the head since, or is about to.
 */
export function missingPromptUpdates(
  { fold, lineage, visibility }: History,
  target: number,
  shadowed: readonly SurfaceNode[],
): SurfaceNode[] {
  const now = fold.nodes.toArray()
  const [head, ...then] = lineage.surfaceBefore(visibility.momentOf(target), now)
  if (head?.seq !== now[0]?.seq || losesPromptSections([...shadowed, ...then])) return []
  const going = new Set(shadowed)
  const staying = new Set(now.filter((node) => isPromptUpdate(node) && !going.has(node)).map(identityOf))
  return then.filter((node) => isPromptUpdate(node) && !staying.has(identityOf(node)))
}

function isPromptUpdate({ type, message }: SurfaceNode): boolean {
  return type === 'system/message' && message.content.length > 0
}

/**
 * If one announcement of a tool is gone, DSH leaves out all of them, and a tool with `deferLoading` can then never be
 * called. It announces whatever its last request header lacks, so this is that header without the announced tools.
 */
function headerWithoutAnnounced(history: History, shadowed: readonly SurfaceNode[]): EventDraft[] {
  const last = history.latest('request/header')?.data.header
  if (!last || !shadowed.some(isAboutTools)) return []
  const announced = new Set(
    history.fold.nodes
      .toArray()
      .filter(isAboutTools)
      .flatMap(({ message }) => message.content)
      .flatMap((block) => (block.type === 'tool-addition' ? block.toolName : [])),
  )
  const { tools = [], ...rest } = last
  const kept = tools.filter(({ name }) => !announced.has(name))
  const header = kept.length > 0 ? { ...last, tools: kept } : rest
  return [{ type: 'request/header', data: { header, reason: 'series' } }]
}

function isAboutTools({ type, message }: SurfaceNode): boolean {
  return type === 'developer/message' && message.source.kind === 'tool-registry'
}
