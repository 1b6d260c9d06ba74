import { LogError } from '../../log/problem.ts'
import { WriteError } from '../../log/store/write-error.ts'
import { type LocatedLog, locateHome } from '../home/locate.ts'
import { withHeaders } from '../home/select.ts'
import { type Repair, type RepairOptions, repairLog } from './repair.ts'
import { type ThreadOptions, inThreads } from '../pool/pool.ts'
import { isSystemError, refusedFor } from '../verify/verdict.ts'
import { RootProblems, verifyRest } from '../verify/verify-all.ts'

export type RepairAllOptions = RepairOptions & ThreadOptions & { readonly out?: undefined }

/** A log that could not be read or written. */
export interface FailedRepair {
  readonly file: string
  readonly ok: false
  readonly error: Error
}

/**
 * Repairs every session of the home, and goes on after one that fails. A subagent is repaired before its parent: DSH may
 * upgrade a parent as soon as it opens, and would then list for good as unknown each subagent that it still refuses.
 */
export async function* repairHome(options: RepairAllOptions = {}): AsyncGenerator<Repair | FailedRepair> {
  const { logs, listing } = locateHome(options)
  const rootProblems = new RootProblems(listing)
  const { write, foreignTypes, dshRefused, threads } = options
  const harmed: LocatedLog[] = []
  const waiting = logs.values()
  let done = 0
  const advance = (): void => {
    done++
    options.onProgress?.(done, logs.length)
  }
  for await (const planned of inThreads('planFile', logs, { write, foreignTypes, dshRefused }, { threads })) {
    const log = waiting.next().value as LocatedLog
    if (!planned) {
      harmed.push(log)
      continue
    }
    const plan = refusedFor(rootProblems.of(log), planned)
    await options.onPlan?.(plan)
    advance()
    yield plan
  }
  for (const log of await childrenFirst(harmed)) {
    const result = await repairLog(log, options, rootProblems).catch(failedAt(log))
    advance()
    yield result
  }
  for (const { file, problems } of verifyRest(listing))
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

export async function childrenFirst(logs: readonly LocatedLog[]): Promise<LocatedLog[]> {
  const sessions = await withHeaders(logs)
  const parents = new Map(sessions.map(({ header }) => [header?.id, header?.parentSession]))
  const depthOf = (id: string | undefined): number => {
    const line = new Set<string>()
    for (let at = id; at !== undefined && !line.has(at); at = parents.get(at)) line.add(at)
    return line.size
  }
  const placed = sessions.map(({ log, header }) => ({ log, depth: depthOf(header?.id) }))
  return placed.sort((a, b) => b.depth - a.depth).map(({ log }) => log)
}
