/** Spreads a task over the cores. Each thread claims the next log as it falls idle, the caller's thread too. */
import { availableParallelism } from 'node:os'
import { extname } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { Worker } from 'node:worker_threads'
import type { LocatedLog } from './locate.ts'
import type { SessionSummary } from './summary.ts'
import type { Verdict } from './verdict.ts'

export interface ThreadOptions {
  /** How many threads may work, the caller's included. The default suits the cores and the size of the logs. */
  readonly threads?: number
  /** Called before each result is handed on. */
  readonly onProgress?: (done: number, total: number) => void
}

interface Results {
  verify: Verdict
  summarise: SessionSummary
}

/** A function cannot be sent to a thread, so tasks go by name. */
export const TASKS: { [Name in keyof Results]: () => Promise<(log: LocatedLog) => Promise<Results[Name]>> } =
  {
    verify: async () => (await import('./verify.ts')).verifyFile,
    summarise: async () => (await import('./summary.ts')).summarise,
  }

export interface Job<Name extends keyof Results = keyof Results> {
  readonly task: Name
  readonly logs: readonly LocatedLog[]
  /** Shared by all threads: the index of the first log that none has claimed. */
  readonly unclaimed: Int32Array
}

/** Each holds a log's surface, so more would cost memory for little gain. */
const MOST_THREADS = 4
/** A thread takes about as long to start as the task does for this many bytes of logs. */
const BYTES_WORTH_A_THREAD = { verify: 2 ** 20, summarise: 2 ** 23 }

/** The task's results, in the order of `logs`. */
export async function* inThreads<Name extends keyof Results>(
  task: Name,
  logs: readonly LocatedLog[],
  { threads = threadsFor(task, logs), onProgress }: ThreadOptions,
): AsyncGenerator<Results[Name]> {
  const job: Job<Name> = { task, logs, unclaimed: new Int32Array(new SharedArrayBuffer(4)) }
  const results = new Map<number, Results[Name]>()
  let arrival = Promise.withResolvers<void>()
  let failure: Error | undefined
  const workers = await startWorkers(Math.min(threads, logs.length) - 1, job)
  for (const worker of workers) {
    worker.on('message', ([index, result]: [number, Results[Name]]) => {
      results.set(index, result)
      arrival.resolve()
    })
    worker.on('error', (error: Error) => {
      failure = error
      arrival.resolve()
    })
  }
  try {
    const work = await TASKS[task]()
    for (let next = 0; next < logs.length; next++) {
      while (!results.has(next)) {
        if (failure) throw failure
        const claimed = claim(job)
        if (!claimed) await (arrival = Promise.withResolvers()).promise
        else results.set(claimed.index, await work(claimed.log))
        // A task may never wait for anything, and the other threads' results come in only between tasks.
        if (workers.length > 0) await setImmediate()
      }
      onProgress?.(next + 1, logs.length)
      yield results.get(next) as Results[Name]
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

function threadsFor(task: keyof Results, logs: readonly LocatedLog[]): number {
  const bytes = logs.reduce((sum, log) => sum + log.bytes, 0)
  return Math.min(availableParallelism(), MOST_THREADS, 1 + Math.floor(bytes / BYTES_WORTH_A_THREAD[task]))
}

async function startWorkers(count: number, workerData: Job): Promise<Worker[]> {
  if (count < 1) return []
  const { Worker } = await import('node:worker_threads')
  // It lies beside this file, in the source and in the build.
  const script = new URL(`./thread${extname(import.meta.url)}`, import.meta.url)
  return Array.from({ length: count }, () => new Worker(script, { workerData }))
}
