/** A view of the plugin's own, with no tab: the end of a session's log, as far as the page has loaded it. */
import { useMemo, useSyncExternalStore } from 'react'
import type { SessionEvent } from '../../../log/events.ts'
import { PLUGIN_NAME } from '../../../recall/tombstone.ts'
import { visibility, type Notice, type Visibility } from '../../../recall/visibility.ts'
import type { Dispose, Registries, ViewBuilder, ViewNode } from '../dsh/types.ts'
import { eventNodes, eventsOf } from '../dsh/event-nodes.ts'
import type { Assembly } from '../dsh/seams.ts'
import type { Observable } from './store.ts'

export interface Tail {
  readonly events: readonly SessionEvent[]
  readonly seen: Visibility
  /** By the seq of their tombstone. */
  readonly notices: ReadonlyMap<number, Notice>
}

const EMPTY = tailOf([])

const NO_VIEW: Observable<unknown> = { subscribe: () => () => {}, getSnapshot: () => undefined }

export function registerTail({ events, views }: Registries): Dispose {
  const disposers = [
    views.register({ target: PLUGIN_NAME, create: createBuilder }),
    events.register(eventNodes(PLUGIN_NAME, isWanted)),
  ]
  return () => disposers.forEach((dispose) => dispose())
}

export function useTail(assembly: Assembly, sessionId: string): Tail {
  const view = useMemo(() => assembly.observe(sessionId, PLUGIN_NAME) ?? NO_VIEW, [assembly, sessionId])
  return (
    (useSyncExternalStore(view.subscribe, view.getSnapshot, view.getSnapshot) as Tail | undefined) ?? EMPTY
  )
}

/** The to-do bar goes by its last write. */
function isWanted(event: SessionEvent): boolean {
  return event.type !== 'assistant/chunk'
}

function createBuilder(): ViewBuilder<Tail> {
  const nodes = new Map<string, ViewNode>()
  let tail = EMPTY
  const add = (added: readonly ViewNode[]): Tail => {
    for (const node of added) nodes.set(node.key, node)
    return (tail = tailOf(eventsOf(nodes.values())))
  }
  return {
    empty: EMPTY,
    replace(input) {
      nodes.clear()
      return add(input.nodes)
    },
    apply: ({ upserts }) => (upserts.some(({ key }) => !nodes.has(key)) ? add(upserts) : tail),
  }
}

function tailOf(events: readonly SessionEvent[]): Tail {
  const seen = visibility(events)
  return { events, seen, notices: new Map(seen.notices.map((notice) => [notice.seq, notice])) }
}
