import { readHeader } from '../../log/codec/read.ts'
import { LogError } from '../../log/problem.ts'
import { WriteError } from '../../log/store/write-error.ts'
import { verifyContent } from '../verify/verify-content.ts'
import { type HomeOptions, type LocatedLog, locateSessions, rootFrom } from '../home/locate.ts'
import { type Repair, type RepairOptions, repairLog } from './repair.ts'
import type { ThreadOptions } from '../pool/pool.ts'
import { isSystemError, refusedFor } from '../verify/verdict.ts'
import { RootProblems, verifyRest } from '../verify/verify-all.ts'

export type RepairAllOptions = RepairOptions &
  Pick<ThreadOptions, 'onProgress'> & { readonly out?: undefined }

/** A log that could not be read or written. */
export interface FailedRepair {
  readonly file: string
  readonly ok: false
  readonly error: Error
}

/**
 * Repairs every session of the home, and goes on after one that fails. A subagent comes before its parent: DSH may
 * upgrade a parent as soon as it opens, and would then list for good as unknown each subagent that it still refuses.
 */
export async function* repairHome(options: RepairAllOptions = {}): AsyncGenerator<Repair | FailedRepair> {
  const logs = await childrenFirst(options)
  const rootProblems = new RootProblems()
  for (const [index, log] of logs.entries()) {
    const result = await repairIfHarmed(log, options, rootProblems).catch(failedAt(log))
    options.onProgress?.(index + 1, logs.length)
    yield result
  }
  for (const { file, problems } of verifyRest(rootFrom(options)))
    for (const problem of problems) yield { file, ok: false, error: LogError.from(problem) }
}

/** Turns the failure to read or write a log into a result. Any other error is a bug, and is thrown again. */
export function failedAt({ file }: LocatedLog): (error: unknown) => FailedRepair {
  return (error) => {
    if (error instanceof LogError || error instanceof WriteError || isSystemError(error))
      return { file, ok: false, error }
    throw error
  }
}

/** A sound log is only streamed, so it may be of any size. */
async function repairIfHarmed(
  log: LocatedLog,
  options: RepairOptions,
  rootProblems: RootProblems,
): Promise<Repair> {
  const { eventCount: _count, notes: _notes, ...found } = await verifyContent(log, log.file)
  if (found.problems.length > 0) return repairLog(log, options, rootProblems)
  const plan = refusedFor(rootProblems.of(log), { file: log.file, ...found, fixes: [] })
  await options.onPlan?.(plan)
  return plan
}

export async function childrenFirst(options: HomeOptions): Promise<LocatedLog[]> {
  const parents = new Map<string | undefined, string | undefined>()
  const sessions: { log: LocatedLog; id?: string }[] = []
  for (const log of locateSessions(options)) {
    // Its repair says why a log has no header.
    const header = await readHeader(log.file).catch(() => undefined)
    parents.set(header?.id, header?.parentSession)
    sessions.push({ log, id: header?.id })
  }
  const depthOf = (id: string | undefined): number => {
    const line = new Set<string>()
    for (let at = id; at !== undefined && !line.has(at); at = parents.get(at)) line.add(at)
    return line.size
  }
  const placed = sessions.map(({ log, id }) => ({ log, depth: depthOf(id) }))
  return placed.sort((a, b) => b.depth - a.depth).map(({ log }) => log)
}
