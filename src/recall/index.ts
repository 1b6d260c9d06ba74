export type { Attempt } from './attempts.ts'
export { type Fork, missedRecall } from './fork.ts'
export { History } from './history.ts'
export { type Plan, type PlanOptions, planRecall } from './plan.ts'
export { type Preview, previewRecall } from './preview.ts'
export { type Prompt, type PromptSource, isPrompt } from './prompts.ts'
export { type Replacement, type ReplacementKind, isTombstone } from './replacements.ts'
export type {
  BusyReason,
  Catchup,
  Outcome,
  RecallRequest,
  Refusal,
  RejectionReason,
  Request,
  SwitchRequest,
  UndoRequest,
} from './request.ts'
export type { SeqSpan } from './spans.ts'
export { PLUGIN_NAME, isCopy, originalId } from './tombstone.ts'
export { type View, type ViewNotice, viewOf } from './view.ts'
export { type Effect, type Notice, Visibility, visibility } from './visibility.ts'
