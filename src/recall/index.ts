export type { Attempt } from './tree/attempts.ts'
export type { DroppedOfMessage } from './format/dropped-content.ts'
export type { DropChange } from './tree/drops.ts'
export { type Fork, missedRecall } from './plan/fork.ts'
export { History } from './tree/history.ts'
export { type Plan, type PlanOptions, planRecall } from './plan/plan.ts'
export { type Preview, previewRecall } from './plan/preview.ts'
export type { Prompt, PromptSource } from './tree/prompts.ts'
export type { Replacement, ReplacementKind } from './tree/replacements.ts'
export type {
  BusyReason,
  Catchup,
  DropRequest,
  DropTarget,
  Outcome,
  RecallRequest,
  Refusal,
  RejectionReason,
  Request,
  SwitchRequest,
  UndoRequest,
} from './plan/request.ts'
export type { SeqSpan } from './tree/spans.ts'
export { type Effect, type Notice, type Visibility, visibility } from './tree/visibility.ts'

// Planning a repair needs no I/O either, so it shares this entry.
export type { Fix, ForeignTypes, Surroundings, WholeLog } from '../repair/harm.ts'
export { type FoundHarm, Harms } from '../repair/harms.ts'
export { type RepairPlan, planRepair } from '../repair/plan.ts'
