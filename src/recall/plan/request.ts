import type { Result } from '../../log/result.ts'

/** A prompt or a reply, by id or by seq. A copy of one means the original. */
export type RecallRequest = Expectation &
  ({ readonly messageId: string } | { readonly boundary: number }) & {
    readonly undo?: false
    readonly switch?: false
  }

/** A tombstone in force by seq, an undo included. The default is the newest recall in force. */
export type UndoRequest = Expectation & {
  readonly undo: true
  readonly switch?: false
  readonly boundary?: number
}

/** The prompt that begins an attempt, which comes back as it was left. */
export type SwitchRequest = Expectation & {
  readonly switch: true
  readonly undo?: false
  readonly messageId: string
}

/** A prompt, for its turn, or a tool result, for its output. With `attachment`, its nth image or file, from 0. */
export type DropTarget = ({ readonly messageId: string } | { readonly seq: number }) & {
  readonly attachment?: number
}

/** Changes the set of what is dropped, in one write. The conversation stays at the point where it is. */
export type DropRequest = Expectation & {
  readonly drop?: readonly DropTarget[]
  readonly putBack?: readonly DropTarget[]
  readonly undo?: false
  readonly switch?: false
} & ({ readonly drop: readonly DropTarget[] } | { readonly putBack: readonly DropTarget[] })

/** Goes to another point of the conversation. */
export type MoveRequest = RecallRequest | UndoRequest | SwitchRequest

export type Request = MoveRequest | DropRequest

export function isDropRequest(request: Request | Catchup): request is DropRequest {
  return 'drop' in request || 'putBack' in request
}

/** What `missedRecall` asks of a new fork: go back to just before this prompt, reply or tombstone. */
export interface Catchup {
  readonly before: number
}

interface Expectation {
  /** How the conversation ended when the caller looked: a preview's `last`, or the id of the newest human message. */
  readonly expectLast?: string | null
}

export type BusyReason = 'running' | 'compacting'

export type RejectionReason =
  | 'already-recalled'
  | 'nothing-to-undo'
  | 'already-dropped'
  | 'not-dropped'
  | 'splits-tool-call'
  | 'already-current'
  | 'needs-turn'
  | 'unsupported-format'
  | 'breaks-load-rule'

/** Why nothing will be appended. Codes and reasons are stable; messages are for people. */
export type Refusal = { readonly message: string } & (
  | { readonly code: 'message-not-found' | 'subagent-owned'; readonly details?: undefined }
  | { readonly code: 'history-changed'; readonly details: { readonly last: string | null } }
  | { readonly code: 'agent-busy'; readonly details: { readonly reason: BusyReason | 'queued' } }
  | {
      readonly code: 'recall-rejected'
      readonly details: {
        readonly reason: RejectionReason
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
