import { statSync } from 'node:fs'
import { lastTimeIn } from '../../log/codec/last-time.ts'
import { whyUnreadable } from '../verify/verdict.ts'
import type { LocatedLog } from './locate.ts'

/** A session's date, in epoch milliseconds, is that of its last event. A log that has none to read has the file's. */
export async function updatedAtOf({ file, bytes }: Pick<LocatedLog, 'file' | 'bytes'>): Promise<number> {
  const time = await lastTimeIn(file, bytes).catch((error: unknown) => void whyUnreadable(error))
  return time ?? Math.floor(statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0)
}
