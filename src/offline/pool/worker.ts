/** The script of each worker in `inThreads`. A job takes a log and an input, and gives plain data. */
import type { LocatedLog } from '../home/locate.ts'
import { searchFile } from '../search/search-file.ts'
import { verifyFile } from '../verify/verify.ts'

const JOBS = { searchFile, verifyFile }

export type JobName = keyof typeof JOBS
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[1]
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>

export default function work([name, log, input]: readonly [JobName, LocatedLog, unknown]): Promise<unknown> {
  const job: (log: LocatedLog, input: never) => Promise<unknown> = JOBS[name]
  return job(log, input as never)
}
