/** Spreads a job on many logs over the cores. */
import { availableParallelism } from 'node:os'
import { extname } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { Tinypool } from 'tinypool'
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
/** A message to a thread costs as much as a small log does, so logs go in batches of up to this size. */
const BATCH_BYTES = 2 ** 18
/** With two, a worker has one to go on with while it waits for the disk, or for the caller's thread to answer. */
const BATCHES_AT_ONCE = 2

/** Each log's result, in the order of `logs`. The caller's thread is one of those that work. */
export async function* inThreads<Name extends JobName>(
  name: Name,
  logs: readonly JobFile<Name>[],
  input: JobInput<Name>,
  { threads = threadsFor(logs), onProgress }: ThreadOptions,
): AsyncGenerator<JobResult<Name>> {
  const tasks = batchesOf(logs, threads).map((batch) => ({ batch, ...Promise.withResolvers<unknown[]>() }))
  // Each failure is thrown in its turn. Until then, or if the caller stops early, it must not count as unhandled.
  for (const { promise } of tasks) promise.catch(() => {})
  const waiting = tasks.toReversed()
  const serve = async (run: typeof work): Promise<void> => {
    for (let task = waiting.pop(); task; task = waiting.pop())
      await run([name, task.batch, input]).then(task.resolve, task.reject)
  }
  const workerCount = Math.min(threads, tasks.length) - 1
  const pool = workerCount > 0 ? await startPool(workerCount) : undefined
  // Small logs are read without a pause, so let messages and the rest of the program through between batches.
  const here = serve((job) => setImmediate(job).then(work))
  for (let slot = 0; pool && slot < workerCount * BATCHES_AT_ONCE; slot++) void serve((job) => pool.run(job))
  let done = 0
  try {
    for (const { promise } of tasks) {
      for (const result of await promise) {
        done++
        onProgress?.(done, logs.length)
        yield result as JobResult<Name>
      }
    }
  } finally {
    waiting.length = 0
    await Promise.all([here, pool?.destroy()])
  }
}

interface Sized {
  readonly bytes: number
}

const bytesOf = (logs: readonly Sized[]): number => logs.reduce((sum, log) => sum + log.bytes, 0)

function batchesOf<Log extends Sized>(logs: readonly Log[], threads: number): Log[][] {
  const most = Math.min(BATCH_BYTES, bytesOf(logs) / threads)
  const batches: Log[][] = []
  let bytes = Infinity
  for (const log of logs) {
    if ((bytes += log.bytes) <= most) batches.at(-1)?.push(log)
    else {
      batches.push([log])
      bytes = log.bytes
    }
  }
  return batches
}

function threadsFor(logs: readonly Sized[]): number {
  return Math.min(availableParallelism(), MOST_THREADS, 1 + Math.floor(bytesOf(logs) / BYTES_WORTH_A_THREAD))
}

async function startPool(threads: number): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool')
  // It lies beside this file, in the source and in the build.
  const { href: filename } = new URL(`./worker${extname(import.meta.url)}`, import.meta.url)
  return new Tinypool({
    filename,
    minThreads: threads,
    maxThreads: threads,
    concurrentTasksPerWorker: BATCHES_AT_ONCE,
    // Left alone, V8 grows it by over 100 MiB in each thread.
    resourceLimits: { maxYoungGenerationSizeMb: 48 },
  })
}
