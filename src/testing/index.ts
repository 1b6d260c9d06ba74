export { type HistoryOptions, histories } from './arbitraries.ts'
export type { CompactOptions } from './compaction.ts'
export {
  type Appender,
  BrokenLaw,
  type Stage,
  type SurvivalOptions,
  assertEventsSurvive,
  assertSurvives,
} from './laws.ts'
export type { LoopOptions, Tool, TurnOptions } from './loop.ts'
export { type Move, Script } from './script.ts'
export { type RecallOptions, Story, type StoryOptions, type Target, type Version, story } from './story.ts'
