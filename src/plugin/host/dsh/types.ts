/**
 * The parts of DSH that the host half uses. They are described here and not imported, because a second
 * copy of a DSH package breaks the host, and one that cannot be resolved stops it from booting.
 * A member that only some lines of DSH have is optional, and is read in this folder alone.
 */
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { BlockOf, Message } from '../../../log/content.ts'
import type { EventDraft, SessionEvent, SessionHeader } from '../../../log/events.ts'

export interface Session {
  readonly id: string
  readonly header: SessionHeader
  /** The number of events, which is the next event's seq. */
  readonly seq: number
  append(type: string, data: unknown, surface: Omit<EventDraft, 'type' | 'data'>): SessionEvent
  requestHeader(): { readonly config: Model } | undefined
  /** DSH 0.1.0 */
  readonly events?: readonly SessionEvent[]
  snapshotEvents?(fromSeq: number): readonly SessionEvent[]
  readonly inheritedEventCount?: number
}

export type Queue = 'next-step' | 'next-turn'

export interface Agent {
  readonly id: string
  readonly session: Session
  /** Reads `idle` during maintenance, which is how `/compact` runs. */
  readonly status: 'idle' | 'running'
  readonly inbox: {
    readonly nextStep: readonly Message[]
    readonly nextTurn: readonly Message[]
    prepend(queue: Queue, message: Message): void
    replace(messageId: string, message: Message): boolean
    remove(messageId: string): boolean
  }
  /** Every message for the agent comes through here. With `wake`, an idle agent starts a turn. */
  send: (this: Agent, message: Message, queue: Queue, wake: boolean) => void
  cancel(
    cause: { kind: 'user' | 'parent' } | { kind: 'hook'; reason: string },
    options?: { keepInbox: true },
  ): void
  whenIdle(): Promise<void>
  /** Holds back new turns until `job` settles. Throws at once, not by rejecting, unless the agent is idle. */
  runMaintenance<Value>(job: () => Promise<Value>): Promise<Value>
}

export interface Model {
  readonly provider: string
  readonly model: string
}

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>

export interface Job {
  readonly id: string
  readonly kind: string
  readonly label: string
  readonly status: string
}

export interface TitleRequest {
  readonly session: Session
  /** Every human message of the log. */
  readonly messages: readonly { readonly seq: number }[]
}

export interface TitleProvider {
  generate: (
    this: TitleProvider,
    request: TitleRequest,
  ) => Promise<{ readonly messageSeqs: readonly number[] }>
}

interface Store {
  inspect(
    sessionId: string,
  ): Promise<{ readonly meta: SessionHeader; readonly events: readonly SessionEvent[] }>
}

export interface PlanMode {
  /** `pending` is a change that waits for the next step. */
  get(agent: Agent): { readonly active: boolean; readonly pending?: boolean }
  set(agent: Agent, active: boolean): unknown
}

export interface Services {
  /** A preset keeps some services to itself. */
  agentPresets: { serviceFor(agent: Agent, name: 'planMode'): PlanMode | undefined }
  agents: { list(): readonly Agent[] }
  attachments: { readFileStream(file: BlockOf<'file'>['attachment']): AsyncIterable<Uint8Array> }
  connection: {
    /** DSH 0.1.0 */
    readonly trustedHosts?: readonly string[]
    /** 0.2 */
    admit?(request: IncomingMessage): { rejection?: number; peer?: { principal?: { kind: string } } }
    /** From 0.1.2 to 0.2.2 */
    requestRejection?(request: IncomingMessage): number | undefined
    readonly fetch?: unknown
  }
  jobs: {
    list(owner: Agent | string): readonly Job[]
    kill(jobId: string, owner: Agent | string, reason: string): unknown
    /** 0.2 */
    readonly events?: unknown
  }
  llm: {
    resolveModelInfo(
      provider: string,
      model: string,
    ): Promise<{ readonly inputModalities?: readonly string[] }>
  }
  loader: { await(): Promise<void> }
  /** 0.2 */
  schedule: {
    list(request: { sessionId: string }): Promise<readonly { readonly id: string; readonly title: string }[]>
  }
  /** From 0.1.2 */
  sessionController: Store
  /** Can inspect on DSH 0.1.0 only. */
  sessionPersistence: Store
  sessionProjectionCache: { write(session: Session): Promise<void> }
  sessionProjections: {
    stateOf?(session: Session, key: 'modelSelection'): { readonly pending: Model | null } | undefined
  }
  sessions: { get(sessionId: string): Session | undefined; flush(session: Session): Promise<boolean> }
  sessionTitle: {
    refresh(session: Session, signal?: AbortSignal): Promise<unknown>
    /** Private to DSH. */
    readonly registration?: { readonly provider: TitleProvider }
  }
  tokenMeter: { estimateMessage(message: Message): number }
  typert: {
    lookups: { get(key: 'agent'): { resolve(sessionId: string): Promise<Agent | undefined> } | undefined }
  }
  webServer: { register(route: { kind: 'exact' | 'prefix'; path: string; handler: Handler }): () => void }
  /** 0.2. It knows only the turns since DSH started. */
  workspaceChanges: {
    summary(
      sessionId: string,
      seq: number,
    ): { readonly files: readonly { readonly path: string }[] } | undefined
  }
  workspaceRegistry: { readonly archivedSessionIds?: readonly string[] }
}

export interface FileTarget {
  readonly targetKey: string
}

/** What a file tool found. A version is opaque. */
export type Observation = { readonly kind: 'present'; readonly version: string } | { readonly kind: 'absent' }

/** A tool's execution. */
export type Actor = { readonly agent?: Agent } | undefined

type StepDecision =
  { readonly kind: 'reject' } | { readonly kind: 'enter'; readonly messages: readonly Message[] }

/** A listener with a `next` may change what the listeners after it decide. */
interface Listeners {
  'session/event'(session: Session, event: SessionEvent): unknown
  'agent/created'(created: { agent: Agent }): unknown
  'agent/status'(change: { agent: Agent; status: Agent['status'] }): unknown
  'agent/pre-step'(
    step: { agent: Agent; step: number },
    next: () => Promise<StepDecision>,
  ): Promise<StepDecision>
  'fs/observed'(target: FileTarget, observation: Observation, actor: Actor): unknown
  'fs/write-intent'(target: FileTarget, actor: Actor, next: () => Promise<unknown>): Promise<unknown>
  'fs/edit-intent'(target: FileTarget, actor: Actor, next: () => Promise<unknown>): Promise<unknown>
}

/** A Cordis context. Whatever is registered through it is undone when the plugin unloads. */
export interface Context {
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  /** Runs `apply` whenever these services are all there, and undoes it when one goes. */
  inject(names: (keyof Services)[], apply: (ctx: Context) => void): unknown
  effect(start: () => () => void): unknown
  on<Name extends keyof Listeners>(
    name: Name,
    listener: Listeners[Name],
    options?: { prepend: true },
  ): () => void
}

/** A service without which a request cannot be served. */
export function need<Name extends keyof Services>(ctx: Context, name: Name): Services[Name] {
  const service = ctx.get(name)
  if (service === undefined) throw new Error(`This DSH has no "${name}" service.`)
  return service
}
