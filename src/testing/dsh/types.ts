/** As much of DSH 0.2 as the judge calls. */
import type { Message, SessionEvent, SessionHeader } from '../../log/events.ts'

export type Compression = 'zstd' | 'none'

export interface Packages {
  readonly cordis: { readonly Context: new () => Context }
  readonly session: {
    readonly SessionStore: object
    readonly interruptedTurnClosers: (events: readonly SessionEvent[]) => SessionEvent[]
  }
  readonly store: {
    generationLogPath(
      root: string,
      cwd: string | undefined,
      id: string,
      version: number,
      as: Compression,
    ): string
  }
  readonly states: { readonly default: object }
  readonly offload: { readonly imageOffloadProjection: object }
  readonly projections: readonly object[]
}

export interface Context {
  plugin(plugin: object, config?: object): Promise<unknown>
  readonly fiber: { dispose(): Promise<void> }
  readonly sessions: {
    registerMessageProjection(projection: object): void
    prepare(id: string, stored: object): Session
  }
  readonly sessionPersistence: { open(id: string, access: 'read' | 'write'): Promise<Handle> }
  readonly sessionProjections: {
    register(projection: object): void
    hydrate(session: Session, cached: object, events: readonly SessionEvent[], from: number): States
  }
}

interface States {
  readonly values: Record<string, unknown>
}

export interface Session {
  readonly header: SessionHeader
  readonly surface: { readonly nodes: readonly number[] }
  snapshotEvents(from: number): readonly SessionEvent[]
  deriveMessages(): Message[]
}

export interface Handle {
  readonly header: SessionHeader
  readonly inheritedEventCount: number
  read(): Promise<{ readonly events: readonly SessionEvent[]; readonly eventState: unknown }>
  append(events: readonly SessionEvent[]): Promise<void>
  close(): Promise<void>
}
