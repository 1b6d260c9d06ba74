/** The script of each worker in `inThreads`. A job takes a file and an input, and gives plain data. */

/** A thread loads only the job that it does. */
const JOBS = {
  planFile: async () => (await import('../mend/plan-file.ts')).planFile,
  scanFile: async () => (await import('../erase/jobs.ts')).scanFile,
  searchFile: async () => (await import('../search/search-file.ts')).searchFile,
  summarise: async () => (await import('../read/summary.ts')).summarise,
  tallyFile: async () => (await import('../usage/tally-file.ts')).tallyFile,
  traceFile: async () => (await import('../erase/jobs.ts')).traceFile,
  verifyFile: async () => (await import('../verify/verify.ts')).verifyFile,
}

export type JobName = keyof typeof JOBS
type Job<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>
export type JobFile<Name extends JobName> = Parameters<Job<Name>>[0]
export type JobInput<Name extends JobName> = Parameters<Job<Name>>[1]
export type JobResult<Name extends JobName> = Awaited<ReturnType<Job<Name>>>

export default async function work([name, files, input]: readonly [
  JobName,
  readonly unknown[],
  unknown,
]): Promise<unknown[]> {
  const job: (file: never, input: never) => Promise<unknown> = await JOBS[name]()
  const results = []
  for (const file of files) results.push(await job(file as never, input as never))
  return results
}
