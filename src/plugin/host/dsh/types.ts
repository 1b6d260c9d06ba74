/**
 * The parts of DSH that the host half uses. They are described here and not imported, because a second
 * copy of a DSH package breaks the host, and one that cannot be resolved stops it from booting.
 * A member that only one line of DSH has is optional, and is read in `seams.ts` or `guard.ts` alone.
 */
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { EventDraft, Message, SessionEvent, SessionHeader } from '../../../log/events.ts'

export interface Session {
  readonly id: string
  readonly header: SessionHeader
  /** The number of events, which is the next event's seq. */
  readonly seq: number
  append(type: string, data: unknown, surface: Omit<EventDraft, 'type' | 'data'>): SessionEvent
  requestHeader(): { readonly config: Route & { readonly maxTokens?: number } } | undefined
  requestContext(): { readonly contextWindow?: number } | undefined
  /** 0.1 */
  readonly events?: readonly SessionEvent[]
  /** 0.2 */
  snapshotEvents?(fromSeq: number): readonly SessionEvent[]
  /** 0.2 */
  readonly inheritedEventCount?: number
}

export interface Agent {
  readonly id: string
  readonly session: Session
  /** Reads `idle` during maintenance, which is how `/compact` runs. */
  readonly status: 'idle' | 'running'
  readonly inbox: {
    readonly nextStep: readonly Message[]
    readonly nextTurn: readonly Message[]
    remove(messageId: string): boolean
  }
  cancel(cause: { kind: 'user' }, options: { keepInbox: true }): void
  whenIdle(): Promise<void>
  /** Holds back new turns until `job` settles. Throws at once, not by rejecting, unless the agent is idle. */
  runMaintenance<Value>(job: () => Promise<Value>): Promise<Value>
}

interface Route {
  readonly provider: string
  readonly model: string
}

export interface CompactionPolicy {
  readonly thresholdRatio?: number
  /** 0.2 */
  readonly headroomTokens?: number
}

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>

export interface Job {
  readonly kind: string
  readonly label: string
  readonly status: string
}

export interface Services {
  agentPresets: { serviceFor(agent: Agent, name: 'compaction'): Services['compaction'] | undefined }
  agents: { list(): readonly Agent[] }
  compaction: {
    readonly config?: CompactionPolicy & { readonly modelPolicies?: readonly (Route & CompactionPolicy)[] }
  }
  connection: {
    /** 0.1 */
    readonly trustedHosts?: readonly string[]
    /** 0.2 */
    admit?(request: IncomingMessage): { rejection?: number; peer?: { principal?: { kind: string } } }
    /** 0.2, up to 0.2.2 */
    requestRejection?(request: IncomingMessage): number | undefined
    /** 0.2 */
    readonly fetch?: unknown
  }
  jobs: {
    list(owner: Agent | string): readonly Job[]
    /** 0.2 */
    readonly events?: unknown
  }
  loader: { await(): Promise<void> }
  /** 0.2 */
  sessionController: { inspect(sessionId: string): Promise<{ readonly events: readonly SessionEvent[] }> }
  sessions: { get(sessionId: string): Session | undefined; flush(session: Session): Promise<boolean> }
  sessionTitle: {
    get(session: Session): { readonly title: string } | undefined
    refresh(session: Session, signal: AbortSignal): Promise<unknown>
  }
  tokenMeter: {
    estimateMessage(message: Message): number
    measure(session: Session): { readonly totalTokens: number; readonly surfaceTokens: number }
  }
  typert: {
    lookups: { get(key: 'agent'): { resolve(sessionId: string): Promise<Agent | undefined> } | undefined }
  }
  webServer: { register(route: { kind: 'exact' | 'prefix'; path: string; handler: Handler }): () => void }
}

/** A Cordis context. Whatever is registered through it is undone when the plugin unloads. */
export interface Context {
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  /** Runs `apply` whenever these services are all there, and undoes it when one goes. */
  inject(names: (keyof Services)[], apply: (ctx: Context) => void): unknown
  effect(start: () => () => void): unknown
  on(name: 'session/event', listener: (session: Session, event: SessionEvent) => unknown): unknown
  on(name: 'agent/created', listener: (created: { agent: Agent }) => unknown): unknown
}

/** A service without which a request cannot be served. */
export function need<Name extends keyof Services>(ctx: Context, name: Name): Services[Name] {
  const service = ctx.get(name)
  if (service === undefined) throw new Error(`This DSH has no "${name}" service.`)
  return service
}
