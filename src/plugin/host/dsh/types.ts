/**
 * The parts of DSH that the host half uses. They are described here and not imported, because a second
 * copy of a DSH package breaks the host, and one that cannot be resolved stops it from booting.
 * Outside this folder, a session and an agent show only their data, so every call has to go through `seams.ts`.
 */
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { BlockOf, Message } from '../../../log/content.ts'
import type { EventDraft, SessionEvent, SessionHeader } from '../../../log/events.ts'

export interface Session {
  readonly id: string
  readonly header: SessionHeader
  /** The number of events, which is the next event's seq. */
  readonly seq: number
}

export interface Agent {
  readonly id: string
  readonly session: Session
  /** Reads `idle` during maintenance, which is how `/compact` runs. */
  readonly status: 'idle' | 'running'
}

export type Queue = 'next-step' | 'next-turn'

export type Cause = { readonly kind: 'user' | 'parent' } | { readonly kind: 'hook'; readonly reason: string }

export interface Model {
  readonly provider: string
  readonly model: string
}

export interface Schedule {
  readonly id: string
  readonly title: string
  readonly status: string
  /** From DSH 0.2.2. Before, a schedule always delivers to the session that made it. */
  readonly target?: { readonly sessionId?: string }
  /** An ISO date. */
  readonly updatedAt?: string
}

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>

export interface TitleProvider {
  generate: (
    this: TitleProvider,
    /** `messages` has every human message of the log. */
    request: { readonly session: Session; readonly messages: readonly { readonly seq: number }[] },
    ...rest: unknown[]
  ) => Promise<{ readonly messageSeqs: readonly number[] }>
}

/** The objects that a caller hands to a seam. For any other seam it hands over the context, which finds the service. */
export interface Given {
  agent: Agent
  session: Session
  planMode: object
}

/** Whatever holds a seam, with the members of every line of DSH. `seams.ts` uses one only where it is there. */
export interface Holders {
  agent: Agent & {
    readonly inbox: {
      readonly nextStep: readonly Message[]
      readonly nextTurn: readonly Message[]
      prepend(queue: Queue, message: Message): unknown
      replace(messageId: string, message: Message): unknown
      remove(messageId: string): unknown
    }
    readonly model: { current(): Model | undefined }
    /** From DSH 0.1.2, and private: how often the surface had been rewritten when the last request was made. */
    requestSurfaceGeneration: number
    /** Every message for the agent comes through here. */
    send: (this: Agent, message: Message, ...rest: unknown[]) => unknown
    cancel(cause: Cause, options?: { keepInbox: true }): unknown
    whenIdle(): Promise<unknown>
    runMaintenance<Value>(job: () => Promise<Value>): Promise<Value>
  }
  session: Session & {
    append(type: string, data: unknown, surface: Omit<EventDraft, 'type' | 'data'>): SessionEvent
    requestHeader(): { readonly config: Model } | undefined
    /** DSH 0.1.0 */
    readonly events: readonly SessionEvent[]
    snapshotEvents(fromSeq: number): readonly SessionEvent[]
    readonly inheritedEventCount: number
    /** DSH 0.2 */
    toolHistory: () => ToolHistory
  }
  planMode: {
    get(agent: Agent): { readonly active: boolean; readonly pending?: boolean }
    set(agent: Agent, active: boolean): unknown
  }

  agentPresets: { serviceFor(agent: Agent, name: 'planMode'): Given['planMode'] | undefined }
  agents: { list(): readonly Agent[] }
  attachments: {
    readImage(image: BlockOf<'image'>['attachment']): Promise<unknown>
    readFileStream(file: BlockOf<'file'>['attachment']): AsyncIterable<Uint8Array>
    saveImages(images: readonly [object]): Promise<[BlockOf<'image'>['attachment']]>
    saveFile(file: object): Promise<BlockOf<'file'>['attachment']>
  }
  connection: {
    readonly trustedHosts: readonly string[]
    /** DSH 0.2 */
    admit(request: IncomingMessage): { rejection?: number; peer?: { principal?: { kind: string } } }
    /** From DSH 0.1.2 to 0.2.2 */
    requestRejection(request: IncomingMessage): number | undefined
    /** From DSH 0.1.2 */
    readonly fetch?: unknown
  }
  /** From DSH 0.1.2. It gathers the fields that ride along with a request to DeepSeek's own API. */
  deepseekLlmApiExtensions: {
    prepare: (
      this: unknown,
      request: { readonly sessionId?: string },
      ...rest: unknown[]
    ) => Promise<{ readonly fields: Readonly<Record<string, unknown>>; accept(): Promise<unknown> }>
  }
  jobs: {
    list(owner: Agent | string): readonly Readonly<Record<'id' | 'kind' | 'label' | 'status', string>>[]
    kill(jobId: string, owner: Agent | string, reason: string): unknown
    /** DSH 0.2 */
    readonly events?: unknown
  }
  llm: {
    resolveModelInfo(
      provider: string,
      model: string,
    ): Promise<{ readonly inputModalities?: readonly string[] }>
  }
  loader: { await(): Promise<void> }
  profileContext: { readonly installAnchor: string }
  schedule: {
    catalog(): Promise<readonly Schedule[]>
    /** From DSH 0.2.2 */
    edit(
      request: { id: string; action: 'update'; patch: { active: boolean } },
      actorSessionId: string,
    ): Promise<unknown>
  }
  sessionPersistence: {
    readonly root: string
    /** From DSH 0.1.5 */
    readonly open: unknown
    /** DSH 0.1.0 */
    inspect(
      sessionId: string,
    ): Promise<{ readonly meta: SessionHeader; readonly events: readonly SessionEvent[] }>
  }
  sessionProjectionCache: {
    write(session: Session): Promise<void>
    readonly table: {
      get(sessionId: string): { readonly rows: object } | undefined
      put(sessionId: string, record: { readonly rows: object }): Promise<unknown>
    }
  }
  sessionProjections: {
    stateOf(session: Session, key: 'modelSelection'): { readonly pending: Model | null } | undefined
  }
  sessionQuery: {
    observeSession(
      sessionId: string,
      options: { projectionMode: 'none' | 'all' },
    ): Promise<Disposable & { readonly header: SessionHeader; readonly events: readonly SessionEvent[] }>
  }
  sessions: { get(sessionId: string): Session | undefined; flush(session: Session): Promise<boolean> }
  sessionTitle: {
    refresh(session: Session, signal?: AbortSignal): Promise<unknown>
    onUserMessage: () => void
    readonly registration: { readonly provider: TitleProvider }
  }
  tokenMeter: { estimateMessage(message: Message): number }
  typert: { lookups: { get(key: 'agent'): { resolve(sessionId: string): Promise<Agent | undefined> } } }
  webServer: { register(route: { kind: 'exact' | 'prefix'; path: string; handler: Handler }): () => void }
  workspaceChanges: {
    summary(sessionId: string, seq: number): TurnChanges | undefined
    diff(
      sessionId: string,
      seq: number,
      index: number,
      signal: AbortSignal,
    ): Promise<FileComparison | undefined>
  }
  workspaceRegistry: { readonly archivedSessionIds: readonly string[] }
}

interface TurnChanges {
  readonly cwd?: string
  readonly files: readonly { readonly path: string }[]
  /** How many files differed, which may be more than it lists. */
  readonly total?: number
  /** Set if DSH compared a Git repository. Elsewhere it knows only what the file tools did. */
  readonly snapshot?: unknown
}

/** One file before and after a turn. `before` and `after` say whether it existed. */
export type FileComparison =
  | {
      readonly kind: 'text'
      readonly before: boolean
      readonly after: boolean
      readonly hunks: readonly { readonly lines: readonly string[] }[]
    }
  | { readonly kind: 'binary' | 'oversized' }

export interface FileTarget {
  readonly targetKey: string
}

/** What a file tool found. A version is opaque. */
export type Observation = { readonly kind: 'present'; readonly version: string } | { readonly kind: 'absent' }

/** A tool's execution. */
export type Actor = { readonly agent?: Agent } | undefined

/** The developer messages that a request has to hold, in order to announce the tools that came after its first ones. */
export interface ToolHistory {
  readonly updates: readonly { readonly messageId: string }[]
}

export interface TelemetryRecord {
  readonly channel: string
  readonly attributes: { readonly 'session.id': string; readonly 'event.seq'?: number }
}

export type StepDecision =
  { readonly kind: 'reject' } | { readonly kind: 'enter'; readonly messages: readonly Message[] }

/** A Cordis context. Whatever is registered through it is undone when the plugin unloads. */
export interface Context {
  /** Runs `apply` whenever these services are all there, and undoes it when one goes. */
  inject(names: (keyof Holders)[], apply: (ctx: Context) => void): unknown
  effect(start: () => () => void): unknown
}

/** The rest of a context, which only `seam.ts` uses. */
export interface Cordis extends Context {
  get(service: string): unknown
  on(name: string, listener: (...args: unknown[]) => unknown, options?: { prepend: true }): () => void
}
