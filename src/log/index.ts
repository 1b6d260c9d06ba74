export type { ByteStream } from './codec/byte-window.ts'
export type { Encoding } from './codec/container.ts'
export { encodeLog } from './codec/encode.ts'
export type { Block, BlockOf, Message, MessageSource, OtherName } from './content.ts'
export type { EventDraft, SessionEvent, SessionHeader, SurfaceOp } from './events.ts'
export { type Format, type NodeRange, formatOf, pluginSource, replaceOp } from './formats.ts'
export type { JsonObject } from './json.ts'
export {
  type ToolCall,
  type ToolResult,
  isHumanMessage,
  messageOf,
  producerOf,
  textOf,
  toolCallsOf,
  toolResultOf,
} from './messages.ts'
export { LogError, type Place, type Problem, describeProblem } from './problem.ts'
export { type LogSource, type ReadOptions, type ReadResult, readLog } from './codec/read.ts'
export { type SeqMap, renumber } from './renumber.ts'
export type { Result } from './result.ts'
export { checkUpgrade } from './rules/log-rules.ts'
export { WriteError, type WriteErrorCode } from './store/write-error.ts'
export {
  type EventData,
  type EventOf,
  type EventType,
  type OtherEvent,
  type TypedDraft,
  type TypedEvent,
  typed,
} from './typed.ts'
