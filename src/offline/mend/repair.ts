import { realpath } from 'node:fs/promises'
import type { WholeLimits } from '../../log/codec/read.ts'
import { createFile, replaceFile, expectFile } from '../../log/store/write.ts'
import type { Fix, ForeignTypes } from '../../repair/harm.ts'
import type { FoundHarm } from '../../repair/harms.ts'
import { repairInMemory } from './repair-in-memory.ts'
import { type HomeOptions, type LocatedLog, locateLog } from '../home/locate.ts'
import { type Opening, refusedFor } from '../verify/verdict.ts'
import { RootProblems } from '../verify/verify-all.ts'
import { type WriteOptions, forgetProjections, withWriteAccess } from '../home/write-access.ts'

/** A repair holds the whole log in memory. */
export const REPAIR_LIMITS: WholeLimits = { bytes: 512 * 2 ** 20, events: 3_000_000 }

export type RepairOptions = HomeOptions &
  ForeignTypes &
  WriteOptions & {
    /** Sees the plan before anything is asked or written. */
    readonly onPlan?: (plan: Repair) => void | Promise<void>
  } & (
    | { /** Change the log in place. */ readonly write?: boolean; readonly out?: undefined }
    | { /** Write the result to this new file. */ readonly out: string; readonly write?: false }
  )

/** The verdicts and the problems are those of the log once the fixes are made. */
export interface Repair extends Opening {
  readonly file: string
  readonly format: number
  readonly fixes: readonly Fix[]
  readonly problems: readonly FoundHarm[]
  /** The problem that no remedy fits. */
  readonly obstacle?: string
  /** The file that now holds the result. */
  readonly written?: string
  /** The old bytes of a log that was changed in place. */
  readonly backup?: string
}

/**
 * Plans a repair, and with `write` or `out` makes it. Nothing is written that no DSH would open. Throws a
 * `LogError` for a file with no header or past a limit, and a `WriteError` if the write is refused or fails.
 */
export async function repairLog(
  name: string | LocatedLog,
  options: RepairOptions = {},
  rootProblems = new RootProblems(),
): Promise<Repair> {
  const log = await locateLog(name, options)
  const planned = options.write && log.isFile ? await expectFile(await realpath(log.file)) : undefined
  const {
    bytes,
    eventCount: _count,
    notes: _notes,
    ...repaired
  } = await repairInMemory(log, REPAIR_LIMITS, options)
  // A copy leaves the root behind.
  const plan = refusedFor(options.out === undefined ? rootProblems.of(log) : [], {
    file: log.file,
    ...repaired,
  })
  await options.onPlan?.(plan)

  if (options.out !== undefined && (plan.fixes.length > 0 || !plan.obstacle)) {
    await createFile(options.out, [bytes], options.storage)
    return { ...plan, written: options.out }
  }
  if (!options.write || plan.fixes.length === 0) return plan
  // The lock is taken only now, so the swap is held to the file as it was before it was read.
  const backup = await withWriteAccess(log, options, async (expected) => {
    if (log.session) await forgetProjections(log.session.folder, options)
    return replaceFile(planned ?? expected, [bytes], options.storage)
  })
  return { ...plan, written: log.file, backup }
}
