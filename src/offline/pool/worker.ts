/** The script of each worker in `inThreads`. A job takes a file and an input, and gives plain data. */
import { scanFile, traceFile } from '../erase/jobs.ts'
import { searchFile } from '../search/search-file.ts'
import { verifyFile } from '../verify/verify.ts'

const JOBS = { scanFile, searchFile, traceFile, verifyFile }

export type JobName = keyof typeof JOBS
export type JobFile<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0]
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[1]
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>

export default function work([name, file, input]: readonly [JobName, unknown, unknown]): Promise<unknown> {
  const job: (file: never, input: never) => Promise<unknown> = JOBS[name]
  return job(file as never, input as never)
}
