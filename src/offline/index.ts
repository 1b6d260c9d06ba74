export type { Trace } from '../repair/secrets/eraser.ts'
export type { SecretRefusal } from '../repair/secrets/parts.ts'
export type { Change, ChangeKind } from '../conversation/conversation.ts'
export type { TurnReport, Usage } from '../conversation/turns.ts'
export { type EraseOptions, type ErasedFile, eraseSecret } from './erase/erase.ts'
export type { PlaceKind } from './erase/places.ts'
export { type Scan, type ScanOptions, scanLogs } from './erase/scan.ts'
export { type Export, type ExportFormat, type ExportOptions, exportLog } from './export/export.ts'
export type { ChangeEntry, HistoryEntry, PromptEntry, TurnEntry } from '../conversation/history-entries.ts'
export { changesInLog } from './read/changes.ts'
export { historyOf } from './read/history.ts'
export { type ListOptions, listSessions } from './home/list.ts'
export { type HomeOptions, LocateError, type LocatedLog, type SessionPlace } from './home/locate.ts'
export { type RecallOptions, type StoredRecall, type StoredRequest, recallInLog } from './mend/recall.ts'
export {
  type RelocateOptions,
  type RelocateRequest,
  type Relocation,
  relocateSessions,
} from './mend/relocate.ts'
export { type Repair, type RepairOptions, repairLog } from './mend/repair.ts'
export { type FailedRepair, type RepairAllOptions, repairHome } from './mend/repair-all.ts'
export { restoreHome } from './mend/restore-all.ts'
export { type RestoreOptions, type RestoreRefusal, type Restored, restoreLog } from './mend/restore.ts'
export { type Recall, type Replay, type ReplayOptions, replayLog } from './read/replay.ts'
export type { Reading } from './read/reading.ts'
export type { SessionSummary } from './read/summary.ts'
export type { ThreadOptions } from './pool/pool.ts'
export type { VerifiedProblem, Opening, Verdict } from './verify/verdict.ts'
export { type VerifyOptions, verifyLog, verifyLogs } from './verify/verify-all.ts'
export type { WriteOptions } from './home/write-access.ts'
export {
  type ModelRequest,
  type RequestFormat,
  type RequestOptions,
  replayRequest,
} from './request/request.ts'
export type { Part, Said } from '../conversation/parts.ts'
export { type Match, type SearchOptions, type SearchResult, searchLogs } from './search/search.ts'
export type { UsageGrouping } from './usage/tally-file.ts'
export { type Spending, type UsageOptions, type UsageReport, type UsageRow, usageOf } from './usage/usage.ts'
export type { SelectOptions } from './home/select.ts'
