/** What the two halves say to each other about sessions that DSH refuses, or that fail on every turn. */
import type { Diagnosis } from '../conversation/diagnosis.ts'
import type { Trouble } from '../log/rules/troubles.ts'

export interface StoredSessions {
  /** Every stored session. A subagent comes before its parent, which is the order in which to repair them. */
  readonly sessionIds: readonly string[]
  /** What is wrong with the folder of sessions as a whole, in English. */
  readonly problems: readonly string[]
}

/** The state of one stored session, and what a repair would do to it. */
export interface Checkup {
  readonly sessionId: string
  readonly title: string | null
  /** Epoch milliseconds. */
  readonly updatedAt: number
  /** Whether DSH opens it. */
  readonly opens: boolean
  /** Each kind once, the worst first. Empty for a sound session. */
  readonly troubles: readonly Trouble[]
  /** The first problem of each load rule, in English. */
  readonly problems: readonly string[]
  /** How many fixes of each kind a repair would make. Empty if no repair helps. */
  readonly fixes: readonly { readonly kind: string; readonly count: number }[]
  /** Whether the last repair can be taken back. */
  readonly canRestore: boolean
  /** Why nothing can be written to it now. */
  readonly blocked?: 'session-open' | 'no-lock'
}

/** The log has been written. The checkup is of the new one, and is left out if it could not be made. */
export type Rewritten = (Checkup | Pick<Checkup, 'sessionId'>) & {
  /** DSH could not be made to forget what it has cached of the old log. It must be restarted before it opens this one. */
  readonly needsRestart: boolean
}

export type RepairRefusal =
  NonNullable<Checkup['blocked']> | 'nothing-to-repair' | 'cannot-restore' | 'write-failed'

export interface TurnDiagnosis extends Diagnosis {
  /** The number of the newest turn, which failed. */
  readonly turn: number
}
