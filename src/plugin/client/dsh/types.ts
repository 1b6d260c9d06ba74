/** The parts of DSH's page that the plugin touches, as far as its versions agree on them. */
import type { ReactNode } from 'react'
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
  /** What `setUp` returns runs when the context ends, or sooner if the result of this is called. */
  effect(setUp: () => Dispose): Dispose
}

export interface Locale {
  register(namespace: string, dictionaries: Record<string, Record<string, string>>): Dispose
  bind(namespace: string): (key: string, params?: JsonObject) => string
}

export interface Sessions {
  binding(sessionId: string): { readonly session: Session } | undefined
  /** A context that ends when the page lets go of the session. */
  scope(sessionId: string): Context | undefined
  fork(options: { sessionId: string; increaseTitle: true }): Promise<unknown>
  /** Asks the host for its list of sessions again. */
  readonly refresh?: () => Promise<unknown>
  /** Only before DSH 0.2. */
  readonly open?: (sessionId: string) => void
}

export interface Session extends Observable<SessionStatus> {
  loadOlder(): Promise<void>
  /** Opens the session anew. */
  readonly resync?: () => Promise<unknown>
}

export interface SessionStatus {
  readonly running: boolean
  readonly subagent: object | null
  readonly openState: string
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
  /** For a list that DSH draws as tabs or as a menu. */
  readonly order?: number
  readonly label?: () => string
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

export interface RowProps<Data = unknown> extends SessionProps {
  /** In a message's row, `id` is the message's. */
  readonly node: { readonly id: string; readonly kind: string; readonly data: Data }
}
