/** The part of `repairHome` that a worker does. It writes nothing. */
import type { ForeignTypes } from '../../repair/harm.ts'
import type { LocatedLog } from '../home/locate.ts'
import { whyUnreadable } from '../verify/verdict.ts'
import { verifyContent } from '../verify/verify-content.ts'
import type { RepairedLog } from './repair-in-memory.ts'

type Plan = Omit<RepairedLog, 'bytes' | 'eventCount' | 'notes'> & { readonly file: string }

/**
 * The plan for a log that is sound, which is only streamed and so may be of any size, or for a small one in a dry run.
 * Undefined for any other. Those are repaired one at a time, since each is held in memory.
 */
export async function planFile(
  log: LocatedLog,
  { write, ...told }: ForeignTypes & { readonly write?: boolean },
): Promise<Plan | undefined> {
  const { file } = log
  try {
    const { eventCount: _count, notes: _notes, ...found } = await verifyContent(log, file)
    if (found.problems.length === 0) return { file, ...found, fixes: [] }
    if (write) return undefined
    const { TRIAL_LIMITS, repairInMemory } = await import('./repair-in-memory.ts')
    const {
      bytes: _bytes,
      eventCount: _events,
      notes: _more,
      ...plan
    } = await repairInMemory(log, TRIAL_LIMITS, told)
    return { file, ...plan }
  } catch (error) {
    // The repair meets the same error, and reports it.
    whyUnreadable(error)
    return undefined
  }
}
