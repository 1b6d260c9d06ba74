/** Keeps recalled rows out of the Chat and Trajectory tabs. */
import { members } from '../../../log/json.ts'
import { visibility, type Visibility } from '../../../recall/visibility.ts'
import type { Dispose, Registries, ViewBuilder, ViewDefinition, ViewNode } from './types.ts'
import { eventNodes, eventsOf, isEventNode } from './event-nodes.ts'
import { keepPatched } from './patch.ts'

type Filter = (node: ViewNode) => boolean

const FILTERS: Readonly<Record<string, (nodes: Iterable<ViewNode>) => Filter>> = {
  chat(nodes) {
    const { seen, hasNotice } = read(nodes)
    return (node) => (isEventNode(node) ? hasNotice(node) : seen.isVisible(node.anchorSeq))
  },
  trajectory(nodes) {
    const { seen, hasNotice } = read(nodes)
    // DSH would list a tombstone under the heading of a turn that is gone.
    const isRow = (node: ViewNode): boolean => !isEventNode(node) && !hasNotice(node)
    return (node) => isRow(node) && (seen.isVisible(node.anchorSeq) || describesLaterRequests(node))
  },
}

function read(nodes: Iterable<ViewNode>): { seen: Visibility; hasNotice: Filter } {
  const seen = visibility(eventsOf(nodes))
  const seqs = new Set(seen.tombstones.map(({ seq }) => seq))
  return { seen, hasNotice: ({ anchorSeq }) => seqs.has(anchorSeq) }
}

/** These are logged only when they change, and hold nothing of the turn that they were logged in. */
function describesLaterRequests({ data }: ViewNode): boolean {
  const { kind } = members(data)
  return kind === 'request-header' || kind === 'system-prompt'
}

export function hideRecalledRows({ events, views }: Registries, report: (works: boolean) => void): Dispose {
  const feeds = new Map<string, Dispose>()
  const owners = (): ViewDefinition[] => views.entries().filter(({ target }) => target in FILTERS)
  const unpatch = keepPatched({
    owners,
    subscribe: (listener) => views.subscribe(listener),
    key: 'create',
    wrap: (create, view) => () => filtered(create.call(view), FILTERS[view.target]!),
    report(patched) {
      // Only a patched view may get the events: any other would show each of them as a row.
      for (const { target } of patched) {
        if (!feeds.has(target))
          feeds.set(target, events.register(eventNodes(target, ({ type }) => type !== 'assistant/chunk')))
      }
      report(feeds.has('chat') && patched.length === owners().length)
    },
  })
  return () => {
    unpatch()
    for (const dispose of feeds.values()) dispose()
  }
}

/**
 * Lets the builder have only the nodes that pass, and leaves its other members alone.
 * A streamed chunk costs one look-up. Only an event that shapes visibility costs a pass over the rows.
 */
function filtered(builder: ViewBuilder, filterFor: (nodes: Iterable<ViewNode>) => Filter): ViewBuilder {
  const inner = { replace: builder.replace.bind(builder), apply: builder.apply.bind(builder) }
  let nodes = new Map<string, ViewNode>()
  let shown = new Set<string>()
  let passes = filterFor([])

  const replaceAll = (input: object): unknown => {
    const passing = [...nodes.values()].filter(passes)
    shown = new Set(passing.map(({ key }) => key))
    return inner.replace({ ...input, nodes: passing })
  }

  builder.replace = (input) => {
    nodes = new Map(input.nodes.map((node) => [node.key, node]))
    passes = filterFor(input.nodes)
    return replaceAll(input)
  }

  builder.apply = ({ upserts, ...rest }) => {
    for (const node of upserts) nodes.set(node.key, node)
    const isReshaped = upserts.some(isEventNode)
    if (isReshaped) passes = filterFor(nodes.values())
    const suspects = isReshaped ? [...nodes.values()] : upserts
    // A builder can be given a node one at a time, but cannot be made to give one up.
    if (suspects.some((node) => shown.has(node.key) && !passes(node))) return replaceAll(rest)

    const fresh = suspects.filter((node) => !shown.has(node.key) && passes(node))
    const changed = upserts.filter(({ key }) => shown.has(key))
    for (const { key } of fresh) shown.add(key)
    return inner.apply({ ...rest, upserts: [...changed, ...fresh] })
  }

  return builder
}
