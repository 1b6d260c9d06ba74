/** The surface alone, as a value: the fold's decision with no other load rule. */
import { type Draft, castDraft, produce } from 'immer'
import type { SessionEvent } from '../log/events.ts'
import { formatOf } from '../log/formats.ts'
import { planChange } from './change.ts'
import { publish } from './fold.ts'
import { SurfaceList } from './surface-list.ts'
import type { Surface, SurfaceChange, SurfaceNode, SurfaceView } from './surface.ts'

export function emptySurface(version: number): Surface {
  return publish(version, [])
}

/**
 * The surface after one more event; the same object if the event does not touch it. Throws a `LogError` if the
 * event does not fit. Each step copies the list of nodes, so use `foldSurface` for a whole log.
 */
export function evolve(surface: Surface, event: SessionEvent): Surface {
  const change = planChange(lookupIn(surface), event, formatOf(surface))
  return change ? produce(surface, (draft) => apply(draft.nodes, surface.nodes, change)) : surface
}

/** The surface just after event `at`, by default the last. Only the fold's own rules are checked: see `rebuild`. */
export function foldSurface(version: number, events: Iterable<SessionEvent>, at = Infinity): Surface {
  const format = formatOf({ version })
  const list = new SurfaceList()
  for (const event of events) {
    if (event.seq > at) break
    const change = planChange(list, event, format)
    if (change) list.apply(change)
  }
  return publish(version, list.toArray())
}

function lookupIn({ nodes }: Surface): SurfaceView {
  return {
    first: nodes[0],
    node: (seq) => nodes[indexOf(nodes, seq)],
    span({ start, end }) {
      const from = indexOf(nodes, start)
      const to = indexOf(nodes, end)
      return from !== -1 && from <= to ? nodes.slice(from, to + 1) : undefined
    },
  }
}

/** Positions are looked up in `before`, since reading through the draft would make a proxy of each node. */
function apply(draft: Draft<SurfaceNode>[], before: readonly SurfaceNode[], change: SurfaceChange): void {
  switch (change.kind) {
    case 'append':
      draft.push(castDraft(change.node))
      return
    case 'replace':
      draft.splice(
        before.lastIndexOf(change.shadowed[0] as SurfaceNode),
        change.shadowed.length,
        castDraft(change.node),
      )
      return
    case 'project':
      for (const node of change.nodes) draft[indexOf(before, node.seq)] = castDraft(node)
  }
}

function indexOf(nodes: readonly SurfaceNode[], seq: number): number {
  return nodes.findLastIndex((node) => node.seq === seq)
}
