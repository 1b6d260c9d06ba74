/** What the plugin's two halves, and any other HTTP client, say to each other. */
import type { Block } from '../log/events.ts'
import type { Result } from '../log/result.ts'
import type { Preview } from '../recall/preview.ts'
import type { BusyReason, Refusal, Request } from '../recall/request.ts'

export const ROUTES = {
  recall: '/recall',
  preview: '/recall/preview',
  undo: '/recall/undo',
  prompts: '/recall/prompts',
} as const

export type PreviewBody = Request & { readonly sessionId: string }

export type WriteBody = PreviewBody & {
  /** Stop a running turn first. */
  readonly stop?: boolean
  /** Drop the human messages that wait in the queue. */
  readonly discardQueued?: boolean
}

export interface Written {
  /** The target's seq. */
  readonly boundary: number
  /** The tombstone's seq. */
  readonly seq: number
  /** False if the recall is in force but has not reached the disk yet. */
  readonly saved: boolean
}

/** The log's preview, plus what only a live host knows. It is also given while the agent runs. */
export interface LivePreview extends Preview {
  readonly running: boolean
  /** Human messages that wait in the queue. */
  readonly queued: readonly { readonly id: string; readonly text: string }[]
  /** Labels of the background jobs and subagents that go on running. */
  readonly jobs: readonly string[]
  readonly subagents: readonly string[]
}

/** A visible human message. `id` is what a recall takes as `messageId`. */
export interface ListedPrompt {
  readonly id: string
  readonly content: readonly Block[]
}

export type Failure =
  | Refusal
  | {
      readonly code: 'agent-busy'
      readonly message: string
      readonly details: { readonly reason: BusyReason | 'queued' | 'writer-held' | 'closing' }
    }
  | {
      readonly code:
        | 'BAD_REQUEST'
        | 'UNAUTHORIZED'
        | 'FORBIDDEN'
        | 'METHOD_NOT_ALLOWED'
        | 'PAYLOAD_TOO_LARGE'
        | 'UNSUPPORTED_MEDIA_TYPE'
        | 'INTERNAL'
        | 'session-not-found'
        | 'subagent-owned'
      readonly message: string
      readonly details?: undefined
    }

export type Reply<Value> = Result<Value, Failure>
