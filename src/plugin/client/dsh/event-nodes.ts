/** A view's builder is the only part of DSH's page that belongs to one session. These nodes bring it the events. */
import type { SessionEvent } from '../../../log/events.ts'
import { PLUGIN_NAME } from '../../../recall/tombstone.ts'
import type { NodeDefinition, ViewNode } from './types.ts'

/** The kind of the nodes, and so of the one chat row that is made from them: the notice. */
export const EVENT_KIND = 'recall-notice'

/** Gives the view `target` a node for each wanted event. */
export function eventNodes(
  target: string,
  wants: (event: SessionEvent) => boolean,
): NodeDefinition<SessionEvent> {
  return {
    kind: `${PLUGIN_NAME}/${target}`,
    target,
    match: (event) => (wants(event) ? { id: String(event.seq), role: 'start' } : null),
    start: (_context, { event }) => event,
    update: ({ state }) => state,
    buildViewNode: ({ key, id, state }) => ({
      key,
      id,
      target,
      kind: EVENT_KIND,
      anchorSeq: state.seq,
      // Located in a turn, the notice would be folded away with that turn's steps.
      location: { kind: 'session' },
      visibility: 'visible',
      data: state,
    }),
  }
}

export function isEventNode(node: ViewNode): boolean {
  return node.kind === EVENT_KIND
}

/** The events that the nodes hold, in log order. */
export function eventsOf(nodes: Iterable<ViewNode>): SessionEvent[] {
  return [...nodes]
    .filter(isEventNode)
    .map((node) => node.data as SessionEvent)
    .sort((left, right) => left.seq - right.seq)
}
