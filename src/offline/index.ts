export type { WholeLimits } from '../log/codec/read.ts'
export type { Trace } from '../repair/erase-rows.ts'
export type { SecretRefusal } from '../repair/erase-secret.ts'
export type { Change, ChangeKind } from './conversation/conversation.ts'
export type { TurnReport } from './conversation/turns.ts'
export { type EraseOptions, type ErasedFile, eraseSecret } from './erase/erase.ts'
export type { PlaceKind } from './erase/places.ts'
export { type Export, type ExportFormat, type ExportOptions, exportLog } from './export/export.ts'
export {
  type ChangeEntry,
  type HistoryEntry,
  type PromptEntry,
  type TurnEntry,
  historyOf,
} from './history.ts'
export { type ListOptions, listSessions } from './list.ts'
export {
  type HomeOptions,
  LocateError,
  type LocatedLog,
  type SessionPlace,
  locateLog,
  locateLogs,
  openLog,
} from './locate.ts'
export { type RecallOptions, type StoredRecall, type StoredRequest, recallInLog } from './recall.ts'
export { REPAIR_LIMITS, type Repair, type RepairOptions, repairLog } from './repair.ts'
export { type FailedRepair, type RepairAllOptions, repairHome } from './repair-all.ts'
export { type RestoreOptions, type RestoreRefusal, type Restored, restoreLog } from './restore.ts'
export { type Recall, type Replay, type ReplayOptions, replayLog } from './replay.ts'
export { type Reading, isIncomplete } from './reading.ts'
export type { SessionSummary } from './summary.ts'
export type { ThreadOptions } from './threads.ts'
export type { Finding, Opening, Verdict } from './verdict.ts'
export { type VerifyOptions, verifyLog, verifyLogs } from './verify-all.ts'
export type { WriteOptions } from './write-access.ts'
export {
  type ModelRequest,
  type RequestFormat,
  type RequestOptions,
  replayRequest,
} from './request/request.ts'
export type { Part, Said } from './parts.ts'
export type { Query } from './search-file.ts'
export { type Match, type SearchOptions, type SearchResult, searchLogs } from './search.ts'
