import type { SessionEvent, SessionHeader } from '../log/events.ts'
import type { Place, Problem } from '../log/problem.ts'
import type { SurfaceChange } from '../surface-fold/surface.ts'

/** One kind of harm to a log: how it shows, and how it is healed. Each has a file in `harms/`. */
export interface Harm {
  /** Absent if a load rule already reports it. */
  readonly watch?: Watch
  /** Absent if only the log's owner can decide what to do. */
  readonly mend?: Remedy
}

/** Sees a log go by once, so it keeps as little as it can. */
export type Watch = (header: SessionHeader, report: (sign: Sign) => void) => Watcher

export interface Watcher {
  accept(event: SessionEvent, change: SurfaceChange | undefined, line: number): void
  finish?(): void
}

export type Sign = Omit<Problem, 'severity'>

/**
 * It notes each change, and notes none in a log that it has healed. It throws a `LogError` where going on would
 * mean guessing.
 */
export type Remedy = (log: WholeLog, note: (fix: Fix) => void) => WholeLog

/** A whole log in memory, stream chunks included. */
export interface WholeLog {
  readonly header: SessionHeader
  readonly events: readonly SessionEvent[]
}

/** One change that a repair makes. Kinds are stable, and docs/repair.md lists them; messages are for people. */
export interface Fix extends Place {
  readonly kind: string
  readonly message: string
}
