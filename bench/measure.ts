/** Time and memory of whole Node processes, start-up included. */
import { spawnSync } from 'node:child_process'
import { closeSync, openSync } from 'node:fs'

export interface Cost {
  readonly ms: number
  /** On all cores together. */
  readonly cpuMs: number
  readonly peakMib: number
}

export interface Run {
  readonly input?: string
  readonly env?: NodeJS.ProcessEnv
  /** The input may be past one of the command's limits. Any other failure ends the benchmark. */
  readonly mayRefuse?: boolean
}

const REPORT_USAGE = `data:text/javascript,${encodeURIComponent(`
  import { writeSync } from 'node:fs'
  import { isMainThread } from 'node:worker_threads'
  if (isMainThread) process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())))`)}`

/** Runs `node` with these arguments. Its output goes to a file, so that no reader slows it down. */
export function measure(
  args: readonly string[],
  outputFile: string,
  { input = '', env, mayRefuse = false }: Run = {},
): Cost & { limit?: string } {
  const output = openSync(outputFile, 'w')
  const start = performance.now()
  // On Linux a child starts with its parent's peak memory on record, which a shell's own fork leaves behind.
  const command = ['-c', '"$@"; exit $?', 'sh', process.execPath, '--import', REPORT_USAGE, ...args]
  const child = spawnSync('sh', command, { input, env, stdio: ['pipe', output, 'pipe', 'pipe'] })
  const ms = performance.now() - start
  closeSync(output)
  const stderr = child.stderr.toString()
  const limit = mayRefuse ? /the [^:\n]* is over the limit of [^;\n]*/.exec(stderr)?.[0] : undefined
  if (child.status !== 0 && !limit)
    throw new Error(`node ${args.join(' ')} exited with ${child.status}:\n${stderr}`)
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(child.output[3].toString())
  return { ms, cpuMs: (userCPUTime + systemCPUTime) / 1000, peakMib: maxRSS / 1024, limit }
}

/** The median cost of each contender. They take turns, so that a busy moment on the machine hits all alike. */
export function compare<Name extends string>(
  contenders: Record<Name, () => Cost>,
  rounds: number,
): Record<Name, Cost> {
  const entries = Object.entries<() => Cost>(contenders)
  const results = Array.from({ length: rounds }, () => entries.map(([, run]) => run()))
  const medianOf = (index: number, key: keyof Cost) => median(results.map((round) => round[index][key]))
  return Object.fromEntries(
    entries.map(([name], index) => [
      name,
      { ms: medianOf(index, 'ms'), cpuMs: medianOf(index, 'cpuMs'), peakMib: medianOf(index, 'peakMib') },
    ]),
  )
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]
}
