/** `uiConversation`, written from DSH 0.2's contracts. 0.1.2 has the same service. */

function registry(keyOf, onChange) {
  const entries = new Map()
  const listeners = new Set<() => void>()
  const changed = () => [onChange, ...listeners].forEach((listener) => listener())
  return {
    listeners,
    entries: () => [...entries.values()],
    subscribe: (listener) => (listeners.add(listener), () => listeners.delete(listener)),
    register(definition) {
      if (entries.has(keyOf(definition))) throw new Error(`${keyOf(definition)} is already registered`)
      entries.set(keyOf(definition), definition)
      changed()
      return () => entries.delete(keyOf(definition)) && changed()
    },
  }
}

/** Like DSH's, it keeps its state in private members, and shows nothing until `publish`. */
export class RowBuilder {
  empty = []
  /** How many nodes it has been handed. */
  work = 0
  #nodes = new Map()
  #published = []

  replace({ nodes, ...rest }) {
    this.#nodes.clear()
    return this.#take(nodes, rest)
  }

  apply({ upserts, ...rest }) {
    return this.#take(upserts, rest)
  }

  publish() {
    this.#published = [...this.#nodes.values()].sort((left, right) => left.anchorSeq - right.anchorSeq)
  }

  #take(nodes, { timeline, changedTurns }) {
    if (!timeline || !changedTurns) throw new Error('The builder needs the timeline and the changed turns')
    for (const node of nodes) this.#nodes.set(node.key, node)
    this.work += nodes.length
    return { rows: () => this.#published, work: () => this.work }
  }
}

/** One of DSH's own definitions: a row for each event that `kindOf` names. */
export function rowDefinition(target, kindOf, offsetOf = (_kind) => 0) {
  return {
    kind: `${target}-rows`,
    target,
    match: (event) => (kindOf(event) ? { id: event.data.id ?? String(event.seq), role: 'start' } : null),
    start: (_context, { event }) => event,
    buildViewNode({ key, id, state }) {
      const kind = kindOf(state)
      const data = { ...state.data, kind }
      return { key, id, target, kind, anchorSeq: state.seq + offsetOf(kind), visibility: 'visible', data }
    },
  }
}

export function createUiConversation() {
  const logs = new Map<string, object[]>()
  /** By session and target. A view gets its builder only when somebody first looks at it. */
  const active = new Map<string, Map<string, object>>()
  const events = registry(
    ({ kind }) => kind,
    () => active.clear(),
  )
  const views = registry(
    ({ target }) => target,
    () => active.clear(),
  )

  const nodesOf = (target, log) =>
    events
      .entries()
      .filter((definition) => definition.target === target)
      .flatMap((definition) =>
        log.flatMap((event) => {
          const { id } = definition.match(event) ?? {}
          if (id === undefined) return []
          const state = definition.start({}, { event })
          return definition.buildViewNode({ key: `${definition.kind}:${id}`, id, state })
        }),
      )

  const run = (view, method, input) => {
    view.snapshot = view.builder[method]({ ...input, timeline: {}, changedTurns: [] })
    view.builder.publish?.()
  }

  function snapshot(sessionId, target) {
    const ofSession = active.get(sessionId) ?? active.set(sessionId, new Map()).get(sessionId)
    if (!ofSession.has(target)) {
      const view = {
        builder: views
          .entries()
          .find((entry) => entry.target === target)
          .create(),
      }
      run(view, 'replace', { nodes: nodesOf(target, logs.get(sessionId) ?? []) })
      ofSession.set(target, view)
    }
    return ofSession.get(target).snapshot
  }

  /** Events that arrive live, or an older page. */
  function deliver(sessionId, added) {
    logs.set(sessionId, [...(logs.get(sessionId) ?? []), ...added])
    for (const [target, view] of active.get(sessionId) ?? [])
      run(view, 'apply', { upserts: nodesOf(target, added) })
  }

  const binding = (sessionId) => ({
    target: (target) => ({ subscribe: () => () => {}, getSnapshot: () => snapshot(sessionId, target) }),
  })
  return { events, views, binding, deliver, snapshot }
}
