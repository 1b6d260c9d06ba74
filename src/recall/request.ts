import type { Result } from '../log/result.ts'

/** A human or assistant message, by id or by seq. */
export type RecallRequest = Expectation &
  ({ readonly messageId: string } | { readonly boundary: number }) & { readonly undo?: false }

/** A visible tombstone by seq, an undo included. The default is the newest visible recall. */
export type UndoRequest = Expectation & { readonly undo: true; readonly boundary?: number }

export type Request = RecallRequest | UndoRequest

interface Expectation {
  /** The id of the newest visible human message that the caller saw, or null if it saw none. */
  readonly expectLast?: string | null
}

export type BusyReason = 'running' | 'compacting'

export type RejectionReason =
  | 'already-recalled'
  | 'nothing-to-undo'
  | 'splits-tool-call'
  | 'too-large'
  | 'unsupported-format'
  | 'breaks-load-rule'

/** Why nothing will be appended. Codes and reasons are stable; messages are for people. */
export type Refusal = { readonly message: string } & (
  | { readonly code: 'message-not-found'; readonly details?: undefined }
  | { readonly code: 'history-changed'; readonly details: { readonly last: string | null } }
  | { readonly code: 'agent-busy'; readonly details: { readonly reason: BusyReason | 'queued' } }
  | {
      readonly code: 'recall-rejected'
      readonly details: {
        readonly reason: RejectionReason
        /** For `too-large`: the estimated size of the history afterwards, and the most it may be. */
        readonly tokens?: number
        readonly limit?: number
        /** For `breaks-load-rule`. */
        readonly rule?: string
      }
    }
)

export type Outcome<Value> = Result<Value, Refusal>

export function refuse(error: Refusal): Outcome<never> {
  return { ok: false, error }
}

export function reject(reason: RejectionReason, message: string, details = {}): Outcome<never> {
  return refuse({ code: 'recall-rejected', message, details: { reason, ...details } })
}
