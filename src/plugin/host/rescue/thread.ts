/** One thread for the jobs of `worker.ts`, so that DSH stays responsive. It exists only while there is work. */
import { Tinypool } from 'tinypool'
import { warn } from '../warn.ts'
import type * as worker from './worker.ts'

type Jobs = typeof worker

const IDLE_MS = 10_000

/**
 * The pool is never destroyed, not even when the plugin unloads. A thread that was ended in the middle of a write would
 * keep the session's lock until DSH exits.
 */
const pool = new Tinypool({
  // The build puts the script beside the file that this one becomes part of.
  filename: new URL('./rescue-worker.js', import.meta.url).href,
  minThreads: 0,
  maxThreads: 1,
  idleTimeout: IDLE_MS,
  resourceLimits: { maxYoungGenerationSizeMb: 48 },
})
pool.on('error', (error: unknown) => warn('the thread that checks sessions failed', error))

export function inThread<Name extends keyof Jobs>(
  name: Name,
  job: Parameters<Jobs[Name]>[0],
): ReturnType<Jobs[Name]> {
  return pool.run(job, { name }) as ReturnType<Jobs[Name]>
}
