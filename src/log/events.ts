import { members } from './json.ts'

export type { Block, Message, MessageSource } from './content.ts'

export interface SessionHeader {
  readonly version: number
  readonly id: string
  readonly createdAt: number
  readonly delegationDepth?: number
  readonly cwd?: string
  readonly parentSession?: string
  readonly agentPreset?: string
  readonly origin?: string
  /** From v2: the log begins with events copied from a parent. */
  readonly isSeeded?: boolean
  /** Before v2: how many events were copied from a parent. */
  readonly seedLength?: number
}

export type SurfaceOp =
  | 'append'
  | { readonly op: 'replace'; readonly startSeq: number; readonly endSeq: number }
  | { readonly op: 'replace'; readonly start: number; readonly end: number }

/** An event as a plugin hands it to `Session.append`, before it has a place in the log. */
export interface EventDraft {
  readonly type: string
  readonly data: unknown
  readonly surfaceOp?: SurfaceOp
  readonly sourceEventSeqs?: readonly number[]
}

/**
 * An event as DSH holds it in memory: in the shape of its own format, with seq ranges expanded. Nothing is known
 * about its data yet. `typed` checks that, and gives a `TypedEvent`.
 */
export interface SessionEvent extends EventDraft {
  readonly seq: number
  readonly time: number
  readonly ignorable?: true
}

/** Gives drafts their places in a log that holds `eventCount` events. */
export function stamp(drafts: readonly EventDraft[], eventCount: number, time: number): SessionEvent[] {
  return drafts.map(({ type, ...rest }, index) => ({ type, seq: eventCount + index, time, ...rest }))
}

/** From v2, the last of these ends what a fork copied from its parent. */
export function isInheritedMarker(event: EventDraft): boolean {
  return event.type === 'session/end-seed' && members(event.data).inherited === true
}
