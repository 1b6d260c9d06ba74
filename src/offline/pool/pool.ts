/** Spreads a job on many logs over the cores. */
import { availableParallelism } from 'node:os'
import { extname } from 'node:path'
import { Tinypool } from 'tinypool'
import work, { type JobFile, type JobInput, type JobName, type JobResult } from './worker.ts'

export interface ThreadOptions {
  /** How many threads may work. The default suits the cores and the size of the logs. */
  readonly threads?: number
  /** Called before each result is handed on. */
  readonly onProgress?: (done: number, total: number) => void
}

/** Each holds a log's surface, so more would cost memory for little gain. */
const MOST_THREADS = 4
/** A thread takes about as long to start as it takes to read this much. */
const BYTES_WORTH_A_THREAD = 2 ** 20

/** Each log's result, in the order of `logs`. With one thread, the caller's does the work. */
export async function* inThreads<Name extends JobName>(
  name: Name,
  logs: readonly JobFile<Name>[],
  input: JobInput<Name>,
  { threads = threadsFor(logs), onProgress }: ThreadOptions,
): AsyncGenerator<JobResult<Name>> {
  const pool = startPool(Math.min(threads, logs.length))
  const started = pool ? logs.map((log) => pool.run([name, log, input])) : []
  // Each failure is thrown in its turn. Until then, or if the caller stops early, it must not count as unhandled.
  for (const result of started) result.catch(() => {})
  try {
    for (const [index, log] of logs.entries()) {
      const result = await (started[index] ?? work([name, log, input]))
      onProgress?.(index + 1, logs.length)
      yield result as JobResult<Name>
    }
  } finally {
    await pool?.destroy()
  }
}

function threadsFor(logs: readonly { readonly bytes: number }[]): number {
  const bytes = logs.reduce((sum, log) => sum + log.bytes, 0)
  return Math.min(availableParallelism(), MOST_THREADS, 1 + Math.floor(bytes / BYTES_WORTH_A_THREAD))
}

function startPool(threads: number): Tinypool | undefined {
  if (threads < 2) return undefined
  // It lies beside this file, in the source and in the build.
  const { href: filename } = new URL(`./worker${extname(import.meta.url)}`, import.meta.url)
  return new Tinypool({
    filename,
    minThreads: threads,
    maxThreads: threads,
    // A thread with two logs has one to parse while the other is read and decompressed.
    concurrentTasksPerWorker: 2,
    // Left alone, V8 grows it by over 100 MiB in each thread.
    resourceLimits: { maxYoungGenerationSizeMb: 48 },
  })
}
