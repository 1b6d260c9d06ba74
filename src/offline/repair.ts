import { realpath } from 'node:fs/promises'
import type { Problem } from '../log/problem.ts'
import { createFile, replaceFile, seeFile } from '../log/store/write.ts'
import type { Fix } from '../repair/harm.ts'
import { healLog } from './heal.ts'
import { type HomeOptions, type LocatedLog, locateLog } from './locate.ts'
import type { RepairLimits } from './repair-read.ts'
import { type WriteOptions, forgetProjections, withWriteAccess } from './write-access.ts'

/** A repair holds the whole log in memory. */
export const REPAIR_LIMITS: RepairLimits = { bytes: 512 * 2 ** 20, events: 3_000_000 }

export type RepairOptions = HomeOptions &
  WriteOptions & {
    /** Sees the plan before anything is asked or written. */
    readonly onPlan?: (plan: Repair) => void | Promise<void>
  } & (
    | { /** Change the log in place. */ readonly write?: boolean; readonly out?: undefined }
    | { /** Write the result to this new file. */ readonly out: string; readonly write?: false }
  )

export interface Repair {
  readonly file: string
  readonly format: number
  /** Whether DSH opens the log once the fixes are made. */
  readonly ok: boolean
  readonly fixes: readonly Fix[]
  /** What is still wrong once the fixes are made. */
  readonly problems: readonly Problem[]
  /** Why no fix is made, although something is wrong. */
  readonly obstacle?: string
  /** The file that now holds the result. */
  readonly written?: string
  /** The old bytes of a log that was changed in place. */
  readonly backup?: string
}

/**
 * Plans a repair, and with `write` or `out` makes it. Nothing is written that DSH would not open. Throws a
 * `LogError` for a file with no header or past a limit, and a `WriteError` if the write is refused or fails.
 */
export async function repairLog(name: string | LocatedLog, options: RepairOptions = {}): Promise<Repair> {
  const log = await locateLog(name, options)
  const planned = options.write && log.isFile ? await seeFile(await realpath(log.file)) : undefined
  const { format, ok, fixes, problems, obstacle, bytes } = await healLog(log, REPAIR_LIMITS)
  const plan = { file: log.file, format, ok, fixes, problems, ...(obstacle && { obstacle }) }
  await options.onPlan?.(plan)

  if (options.out !== undefined && ok) {
    await createFile(options.out, [bytes], options.storage)
    return { ...plan, written: options.out }
  }
  if (!options.write || fixes.length === 0) return plan
  // The lock is taken only now, so the swap is held to the file as it was before it was read.
  const backup = await withWriteAccess(log, options, async (seen) => {
    if (log.session) await forgetProjections(log.session.folder, options)
    return replaceFile(planned ?? seen, [bytes], options.storage)
  })
  return { ...plan, written: log.file, backup }
}
