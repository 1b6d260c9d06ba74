/** The typed events, and the one edge at which stored JSON becomes them. */
import { type Message, type OtherName, blocks, message } from './content.ts'
import type { SessionEvent } from './events.ts'
import {
  MISFIT,
  type Shape,
  type ValueOf,
  anyList,
  anyObject,
  boolean,
  list,
  number,
  object,
  oneOf,
  or,
  string,
  withChanges,
} from './shape.ts'

const seqs = list(number)
const step = { turn: number, step: number }
/** Older formats let a message name no turn or step. That reads as 0. */
const inStep = { turn: or(number, 0), step: or(number, 0) }
const toolError = object({}, { name: string, code: string, reason: string })
const shadowing = { shadowedRange: object({ start: number, end: number }), shadowedSeqs: seqs }
/** `turn` is null between turns. */
const compaction = object({ compactionId: or(string, ''), turn: or(number, null) }, { error: string })
const subCall = { subCallId: string, name: string }
const subCallStart = object(subCall, { rootCallId: string, parentCallId: string })
const subCallEnd = object(subCall, {
  rootCallId: string,
  isError: boolean,
  content: blocks,
  error: toolError,
})
const job = object(
  { jobId: string },
  { kind: string, label: string, status: string, toolCall: object({ callId: string, rootCallId: string }) },
)
const usage = object(
  { inputTokens: number, outputTokens: number },
  { totalTokens: number, cacheReadTokens: number, cacheWriteTokens: number, reasoningTokens: number },
)
const request = object(
  {
    config: object(
      { provider: string, model: string },
      { reasoningEffort: string, temperature: number, maxTokens: number, stop: list(string) },
    ),
  },
  {
    tools: list(
      object({ name: string }, { description: string, parameters: anyObject, deferLoading: boolean }),
    ),
    /** Before v3, the system prompt. */
    system: string,
  },
)

const DATA = {
  'turn/start': object({ turn: number }),
  'turn/end': object({ turn: or(number, 0) }, { reason: object({ kind: string }) }),
  'step/start': object(step),
  'step/end': object(inStep),
  'session/end-seed': object({}, { inherited: oneOf(true) }),

  'user/message': message,
  'system/message': object({ ...inStep, message }),
  'developer/message': object({ ...inStep, message }, { headerSeq: number }),
  'assistant/message': object({ ...inStep, message }, { stream: anyList, usage, interrupted: boolean }),
  'assistant/attempt': object(step, { stream: anyList }),
  'assistant/chunk': object({ ...step, chunk: anyObject }),
  'image/offload': object({ targets: list(object({ seq: number, imageIndexes: seqs })) }),

  'tool/call': object({ ...inStep, callId: string, name: or(string, ''), arguments: or(string, '') }),
  'tool/result': object({ ...inStep, message }, { error: toolError }),
  'tool/ptc-dispatch-start': subCallStart,
  'tool/ptc-dispatch': subCallEnd,
  'tool/code-dispatch-start': subCallStart,
  'tool/code-dispatch': subCallEnd,
  'job/registered': job,
  'job/settled': job,

  'request/header': object({ header: request }, { reason: string, startsSeries: boolean }),
  'request/context': object(
    {},
    { provider: string, model: string, contextWindow: number, systemPromptUpdate: string },
  ),
  'llm/retry': object({}, { ...step, provider: string, retry: number, delayMs: number }),
  'model/selection': object({ provider: string, model: string }, { reasoningEffort: string }),

  'compaction/start': compaction,
  'compaction/summary': object(shadowing, {
    compactionId: string,
    summary: blocks,
    model: string,
    usage,
    shadowedTokenCount: number,
  }),
  'compaction/end': compaction,
  'compaction/prune': object(shadowing, { shadowedTokenCount: number }),

  'agent/inbox/spliced': object(
    { target: oneOf('next-turn', 'next-step'), start: number, inserted: list(message) },
    { removedCount: number, outcome: string },
  ),
  'command/run': object({ commandId: string, name: string }, { args: string }),
  'command/done': object({ commandId: string, kind: string }, { text: string, sourceEventSeq: number }),

  'session/title': object({ title: string, messageSeqs: seqs, source: object({ kind: string }) }),
  'session/title-llm-request': object({ messageSeqs: seqs, messages: list(message) }),
  'todo/write': object({ todos: list(object({ content: string, status: string })) }),
  'plan/mode': object({ active: boolean }),
  /** `goal` is absent when the operation is `clear`. */
  'goal/change': object(
    {},
    { operation: string, goal: object({ objective: string, phase: string }, { id: string }) },
  ),
  'schedule/change': object({ operation: string }, { id: string, schedule: object({ id: string }) }),
  'working-directory/change': object({ cwd: string }),
  'workspace-root/change': object({ cwd: string }),
  'session-log-deepseek/delivery-accepted': object({}),
  'workspace/changes': object({ turn: number }),
  'sandbox/mode': object({ mode: string }),
  'approval/policy': object({ policy: string }),
  'approval/asked': object({ id: string, toolName: string }, { callId: string, reason: string }),
  'approval/decided': object({ id: string, outcome: string }),
  'permission/preset': object({ preset: string }),
  'agent-preset/selected': object({ agentPreset: string }),
  'subagent/descriptor': object({}, { version: number, mode: string, label: string }),
  'subagent/catalog': object({ childId: string }, { childCreatedAt: number, mode: string, label: string }),
}

/** The data of each type that we read. Keys that are not listed are kept, and are `unknown`. */
export type EventData = { readonly [Type in keyof typeof DATA]: ValueOf<(typeof DATA)[Type]> }

export type EventType = keyof EventData

type Placement = Pick<SessionEvent, 'surfaceOp' | 'sourceEventSeqs'>
type Envelope = Omit<SessionEvent, 'type' | 'data'>

/** An event of one of the listed types, before it has a place in the log. */
export type TypedDraft<Type extends EventType = EventType> = {
  [T in Type]: Placement & { readonly type: T; readonly data: EventData[T] }
}[Type]

export type EventOf<Type extends EventType> = {
  [T in Type]: Envelope & { readonly type: T; readonly data: EventData[T] }
}[Type]

/** An event of a type that is not listed, or a malformed one: that has a type such as `malformed:turn/start`. */
export interface OtherEvent extends Envelope {
  readonly type: OtherName
  readonly data: unknown
}

/** An event whose data has been checked, so that `switch (event.type)` narrows it. */
export type TypedEvent = EventOf<EventType> | OtherEvent

const SHAPES = new Map<string, Shape<unknown>>(Object.entries(DATA))

/**
 * Never throws, and gives the very event if it is well formed. Otherwise it gives a view that keeps what the types
 * promise, and whose JSON is still the stored event. Whether DSH would accept the event is for the load rules to say.
 */
export function typed(event: SessionEvent): TypedEvent {
  const data = SHAPES.get(event.type)?.(event.data) ?? event.data
  if (data === event.data) return event as TypedEvent
  return withChanges(event, data === MISFIT ? { type: `malformed:${event.type}` } : { data }) as TypedEvent
}

/** The message of a surface event. Unlike `messageOf`, it checks nothing again. */
export function messageIn(event: TypedEvent): Message | undefined {
  switch (event.type) {
    case 'user/message':
      return event.data
    case 'system/message':
    case 'developer/message':
    case 'assistant/message':
    case 'tool/result':
      return event.data.message
    default:
      return undefined
  }
}
