import type { SessionEvent, SessionHeader } from '../log/events.ts'
import type { Place } from '../log/problem.ts'

export type FixKind =
  | 'bom'
  | 'blank-lines'
  | 'zeros'
  | 'torn-tail'
  | 'framing'
  | 'two-writers'
  | 'foreign-type'
  | 'turn-frame'
  | 'tombstone'
  | 'price'
  | 'stray-reply'
  | 'turn-numbers'
  | 'surrogate'

/** One change that a repair makes. Kinds are stable; messages are for people. */
export interface Fix extends Place {
  readonly kind: FixKind
  readonly message: string
}

/** A whole log in memory, stream chunks included. */
export interface WholeLog {
  readonly header: SessionHeader
  readonly events: readonly SessionEvent[]
}

/**
 * One kind of healing. It notes each change, and notes none in a log that it has healed. It throws a `LogError`
 * where going on would mean guessing.
 */
export type Remedy = (log: WholeLog, note: (fix: Fix) => void) => WholeLog
