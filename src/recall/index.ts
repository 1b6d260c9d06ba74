export type { SizeOptions } from './decide.ts'
export { type Fork, missedRecalls } from './fork.ts'
export { History } from './history.ts'
export { type Plan, type PlanOptions, planRecall } from './plan.ts'
export { type Preview, previewRecall } from './preview.ts'
export { type Replacement, type ReplacementKind, isTombstone } from './replacements.ts'
export type {
  BusyReason,
  Outcome,
  RecallRequest,
  Refusal,
  RejectionReason,
  Request,
  UndoRequest,
} from './request.ts'
export type { SeqSpan } from './spans.ts'
export { PLUGIN_NAME } from './tombstone.ts'
export {
  type Effect,
  type Notice,
  type Prompt,
  Visibility,
  shapesVisibility,
  visibility,
} from './visibility.ts'
