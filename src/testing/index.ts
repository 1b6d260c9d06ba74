export { type HistoryOptions, histories } from './arbitraries.ts'
export { type Cut, type Edit, type Note, cut, edit, note } from '../builders/builders.ts'
export type { CompactOptions } from './compaction.ts'
export { type InstalledDsh, type JudgedLog, type Opened, type Refused, installedDsh } from './dsh/judge.ts'
export { BrokenInvariant, type Invariant, type InvariantOptions, assertInvariant } from './invariants.ts'
export type { LoopOptions, TurnOptions } from './loop.ts'
export type { Tool } from './tools.ts'
export { recallLaws } from './recall-laws.ts'
export { type Move, Script } from './script.ts'
export type { SearchOptions } from './search.ts'
export {
  type DropOptions,
  type RecallOptions,
  Story,
  type StoryOptions,
  type Target,
  type Version,
  story,
} from './story.ts'
export {
  type Appender,
  BrokenLaw,
  type Stage,
  type SurvivalOptions,
  assertEventsSurvive,
  assertSurvives,
} from './survival.ts'
