/** What the plugin's two halves, and any other HTTP client, say to each other. */
import type { Ending } from '../conversation/turns.ts'
import type { Block } from '../log/events.ts'
import type { Result } from '../log/result.ts'
import type { Preview } from '../recall/plan/preview.ts'
import type { BusyReason, Refusal, Request } from '../recall/plan/request.ts'
import type { RepairRefusal } from './rescue-protocol.ts'

export const ROUTES = {
  recall: '/recall',
  preview: '/recall/preview',
  undo: '/recall/undo',
  prompts: '/recall/prompts',
  switch: '/recall/switch',
  drop: '/recall/drop',
  putBack: '/recall/put-back',
  context: '/recall/context',
  attempts: '/recall/attempts',
  tree: '/recall/tree',
  read: '/recall/read',
  changes: '/recall/changes',
  view: '/recall/view',
  page: '/recall/page',
  events: '/recall/events',
  file: '/recall/file',
  status: '/recall/status',
  sessions: '/recall/sessions',
  check: '/recall/check',
  repair: '/recall/repair',
  restore: '/recall/restore',
  salvage: '/recall/salvage',
  export: '/recall/export',
  diagnose: '/recall/diagnose',
} as const

/** A message's new text. It keeps its attachments, but for those in `remove`, and gains those in `add`. */
export interface Edited {
  readonly text: string
  /** Which of the images and files of the preview's `prompt` to leave out, counted from 0. */
  readonly remove?: readonly number[]
  readonly add?: readonly Upload[]
}

export interface Upload {
  readonly name: string
  readonly mediaType: string
  /** The bytes, in base64. */
  readonly data: string
}

export type PreviewBody = Request & { readonly sessionId: string }

export type WriteBody = PreviewBody & {
  /** Stop a running turn first. */
  readonly stop?: boolean
  /** Drop the human messages that wait in the queue. */
  readonly discardQueued?: boolean
  /** Stop the jobs and subagents that the preview lists. */
  readonly stopWork?: boolean
  /** After a recall, send the message again: as it was, or edited. */
  readonly resend?: true | Edited
  /** Makes the write safe to repeat: once it has succeeded, the same id gets the same reply. */
  readonly requestId?: string
}

/**
 * An attempt by the message that begins it, or what the tombstone at `boundary` removed. With `against`, the id of a
 * prompt of another attempt, it is this message's attempt from the point where the two part. With `dropped`, it is only
 * what was dropped of that message: its turn, or the whole message if an output or an attachment was.
 */
export type ReadBody = { readonly sessionId: string } & (
  | { readonly messageId: string; readonly against?: string; readonly dropped?: boolean }
  | { readonly boundary: number }
)

export interface Written {
  /** The target's seq. */
  readonly boundary: number
  /** The tombstone's seq. */
  readonly seq: number
  /** False if the recall is in force but has not reached the disk yet. */
  readonly saved: boolean
  /** After a resend, the id of the new message. If it is missing then, DSH took no message, and the text is the caller's to keep. */
  readonly sent?: string
  /** The human messages that `discardQueued` took out of the queue, if any. They are the caller's to keep. */
  readonly discarded?: readonly ListedPrompt[]
  /** What the write had to do without, if anything. */
  readonly unchecked?: readonly Unchecked[]
}

/** The log's preview, plus what only a live host knows. It is also given while the agent runs. */
export interface LivePreview extends Preview {
  readonly running: boolean
  /** Human messages that wait in the queue. */
  readonly queued: readonly (ListedPrompt & { readonly text: string })[]
  /** Labels of the jobs and subagents that the removed turns started, and that still run. */
  readonly jobs: readonly string[]
  readonly subagents: readonly string[]
  /** Titles of the schedules that the removed turns made. They do not run while those turns are away. */
  readonly schedules: readonly string[]
  /** Files that are no longer as the returning turns last saw them. */
  readonly changedFiles: readonly string[]
  /** The lists that may lack a file, because a command or the like ran and DSH has no record of what it wrote. */
  readonly partial: readonly ('files' | 'changedFiles')[]
  /** The id of the first message that leaves, which `/recall/changes` takes. Null for a drop, or if none leaves. */
  readonly removedFrom: string | null
  /** A summary goes, and the model gets what it covered in full again. So even a drop can make the context grow. */
  readonly removesSummary: boolean
  /** What this DSH could not be asked about. The lists above may then be short, and the write still goes through. */
  readonly unchecked: readonly Unchecked[]
}

/** What a person loses if a helpful seam does not hold. */
export type Topic =
  | 'jobs'
  | 'subagents'
  | 'schedules'
  | 'files'
  | 'plan-mode'
  | 'title'
  | 'meter'
  | 'cache'
  | 'upload'
  | 'resend'
  | 'other'

/** A seam is one use of DSH, named by DSH's own words for it, such as `jobs.list`. */
export interface Unchecked {
  readonly seam: string
  readonly topic: Topic
}

export interface SeamStatus extends Unchecked {
  /** A request is refused without a needed seam, and goes through without a helpful one. */
  readonly kind: 'needed' | 'helpful'
  /**
   * - `ok`: it is there, and its last use, if any, went well.
   * - `failed`: its last use threw, or gave another shape.
   * - `missing`: it should be there, and is not.
   * - `not-offered`: this line or profile of DSH does not have it.
   * - `unknown`: no agent is live to look at, or the event has not come yet.
   */
  readonly state: 'ok' | 'failed' | 'missing' | 'not-offered' | 'unknown'
  /** Why it has failed. */
  readonly reason?: string
}

export interface Status {
  /** DSH's version, if it can be told. */
  readonly dsh: string | null
  readonly seams: readonly SeamStatus[]
}

/** A visible human message. `id` is what a recall takes as `messageId`. */
export interface ListedPrompt {
  readonly id: string
  readonly content: readonly Block[]
}

/** One of the human messages that were sent at the same point of the conversation. */
export interface ListedAttempt {
  readonly messageId: string
  readonly text: string
  /** Epoch milliseconds. */
  readonly time: number
  /** How many turns it holds, its own included. */
  readonly turns: number
  readonly current: boolean
  /** Only if its own turn is dropped. */
  readonly dropped?: true
}

/** What a person or the model said in an attempt. */
export interface ReadMessage extends ListedPrompt {
  /** `tool` only for a dropped output that was asked for. */
  readonly role: 'user' | 'assistant' | 'tool'
  readonly time: number
  /** Of a reply that called tools. A call that was never answered has none. */
  readonly results?: readonly ReadResult[]
  /** On the last message of a turn that failed or was stopped. */
  readonly ending?: Pick<Ending, 'reason' | 'error'>
}

export interface ReadResult {
  readonly callId: string
  readonly text: string
  readonly isError: boolean
}

export type Failure =
  | Refusal
  | {
      readonly code: 'repair-refused'
      readonly message: string
      readonly details: { readonly reason: RepairRefusal }
    }
  | {
      readonly code: 'recall-rejected'
      readonly message: string
      readonly details:
        | { readonly reason: 'cannot-resend' }
        | { readonly reason: 'attachment-refused'; readonly cause: string }
    }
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
        | 'file-not-found'
        | 'log-unreadable'
      readonly message: string
      /** The needed seam that did not hold, if that is the cause. */
      readonly details?: { readonly seam: string }
    }

export type Reply<Value> = Result<Value, Failure>
