/** The parts of DSH's page that the plugin touches, as far as its versions agree on them. */
import type { ReactNode } from 'react'
import type { SessionEvent } from '../../../log/events.ts'
import type { JsonObject } from '../../../log/json.ts'
import type { Observable } from '../state/store.ts'

export type Dispose = () => void

export interface Context {
  readonly slots: Slots
  readonly locale: Locale
  readonly sessions: Sessions
  /** A service that the plugin can do without. */
  get(name: string): unknown
  /** Runs `setUp` for as long as all of these services exist. */
  inject(services: readonly string[], setUp: (ctx: Context) => void): unknown
  effect(setUp: () => Dispose): unknown
}

export interface Locale {
  register(namespace: string, dictionaries: Record<string, Record<string, string>>): Dispose
  bind(namespace: string): (key: string, params?: JsonObject) => string
}

export interface Sessions {
  binding(sessionId: string): { readonly session: Session } | undefined
  scope(sessionId: string): unknown
}

export interface Session extends Observable<SessionStatus> {
  loadOlder(): Promise<void>
}

export interface SessionStatus {
  readonly running: boolean
  readonly subagent: object | null
  readonly hasMore: boolean
  readonly loadingOlder: boolean
}

export interface Slots {
  /** Runs `fill` for as long as the slot is declared. */
  inject(slot: string, fill: () => Dispose): Dispose
  register<Props>(seat: Seat, component: (props: Props) => ReactNode): Dispose
  entries(slot: string): readonly SlotEntry[]
  subscribe(slot: string, listener: () => void): Dispose
}

/** A keyed slot names its cells by `key`, a list by `id`. */
export interface Cell {
  readonly key?: string
  readonly id?: string
  /** The lowest renders. DSH's own entries have 0. */
  readonly priority?: number
}

export interface Seat extends Cell {
  readonly name: string
  readonly locale?: string
}

export interface SlotEntry {
  component: unknown
  readonly options: Cell
}

/** What DSH hands to every component inside a session. */
export interface SessionProps {
  readonly sessionId: string
  readonly useSession: <Value>(select: (status: SessionStatus) => Value) => Value
  readonly useProjection: (key: string, select?: (value: unknown) => unknown, same?: unknown) => unknown
}

export interface RowProps extends SessionProps {
  readonly node: ViewNode
}

/** One row of a view, or one contribution to it. */
export interface ViewNode {
  readonly key: string
  readonly kind: string
  readonly id: string
  readonly target: string
  /** Orders the rows. It may lie between two seqs. */
  readonly anchorSeq: number
  readonly location: { readonly kind: string }
  readonly visibility?: 'visible' | 'hidden'
  readonly data: unknown
}

/** Turns events into nodes. Definitions are shared by all sessions, and cannot tell them apart. */
export interface NodeDefinition<State> {
  readonly kind: string
  readonly target: string
  match(event: SessionEvent): { readonly id: string; readonly role: 'start' } | null
  start(context: unknown, match: { readonly event: SessionEvent }): State
  update(context: { readonly state: State }): State
  buildViewNode(context: { readonly key: string; readonly id: string; readonly state: State }): ViewNode
}

/** Turns one session's nodes into what a view shows. */
export interface ViewBuilder<Snapshot = unknown> {
  readonly empty: Snapshot
  replace(input: { readonly nodes: readonly ViewNode[] }): Snapshot
  apply(input: { readonly upserts: readonly ViewNode[] }): Snapshot
}

export interface ViewDefinition {
  readonly target: string
  create: () => ViewBuilder
}

/** A change to either registry makes DSH build every open session afresh, one microtask later. */
export interface Registries {
  readonly events: { register<State>(definition: NodeDefinition<State>): Dispose }
  readonly views: {
    register(definition: ViewDefinition): Dispose
    entries(): readonly ViewDefinition[]
    subscribe(listener: () => void): Dispose
  }
}
