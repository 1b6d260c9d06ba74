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
export { type Recall, type Replay, type ReplayOptions, replayLog } from './replay.ts'
export { type Reading, isIncomplete } from './salvage.ts'
export { verifyLogs } from './verify-all.ts'
export { type Verdict, verifyLog } from './verify.ts'
export type { WriteOptions } from './write-access.ts'
