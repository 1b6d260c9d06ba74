/** Spreads `verify` over the cores. Each thread claims the next log as it falls idle, the caller's thread too. */
import { availableParallelism } from 'node:os'
import { extname } from 'node:path'
import type { Worker } from 'node:worker_threads'
import type { LocatedLog } from './locate.ts'
import type { Verdict } from './verdict.ts'
import { verifyFile } from './verify.ts'

export interface ThreadOptions {
  /** How many threads may work, the caller's included. The default suits the cores and the size of the logs. */
  readonly threads?: number
  /** Called before each result is handed on. */
  readonly onProgress?: (done: number, total: number) => void
}

export interface Job {
  readonly logs: readonly LocatedLog[]
  /** Shared by all threads: the index of the first log that none has claimed. */
  readonly unclaimed: Int32Array
}

/** Each holds a log's surface, so more would cost memory for little gain. */
const MOST_THREADS = 4
/** A thread takes about as long to start as it takes to verify this much. */
const BYTES_WORTH_A_THREAD = 2 ** 20

/** Each file's verdict, in the order of `logs`. */
export async function* verifyInThreads(
  logs: readonly LocatedLog[],
  { threads = threadsFor(logs), onProgress }: ThreadOptions,
): AsyncGenerator<Verdict> {
  const job: Job = { logs, unclaimed: new Int32Array(new SharedArrayBuffer(4)) }
  const results = new Map<number, Verdict>()
  let arrival = Promise.withResolvers<void>()
  let failure: Error | undefined
  const workers = await startWorkers(Math.min(threads, logs.length) - 1, job)
  for (const worker of workers) {
    worker.on('message', ([index, result]: [number, Verdict]) => {
      results.set(index, result)
      arrival.resolve()
    })
    worker.on('error', (error: Error) => {
      failure = error
      arrival.resolve()
    })
  }
  try {
    for (let next = 0; next < logs.length; next++) {
      while (!results.has(next)) {
        if (failure) throw failure
        const claimed = claim(job)
        if (!claimed) await (arrival = Promise.withResolvers()).promise
        else results.set(claimed.index, await verifyFile(claimed.log))
      }
      onProgress?.(next + 1, logs.length)
      yield results.get(next) as Verdict
      results.delete(next)
    }
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()))
  }
}

export function claim({ logs, unclaimed }: Job): { index: number; log: LocatedLog } | undefined {
  const index = Atomics.add(unclaimed, 0, 1)
  const log = logs[index]
  return log && { index, log }
}

function threadsFor(logs: readonly LocatedLog[]): number {
  const bytes = logs.reduce((sum, log) => sum + log.bytes, 0)
  return Math.min(availableParallelism(), MOST_THREADS, 1 + Math.floor(bytes / BYTES_WORTH_A_THREAD))
}

async function startWorkers(count: number, workerData: Job): Promise<Worker[]> {
  if (count < 1) return []
  const { Worker } = await import('node:worker_threads')
  // It lies beside this file, in the source and in the build.
  const script = new URL(`./thread${extname(import.meta.url)}`, import.meta.url)
  return Array.from({ length: count }, () => new Worker(script, { workerData }))
}
