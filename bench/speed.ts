import { deepStrictEqual } from 'node:assert'
import { readFileSync } from 'node:fs'
import type { LogSpec } from './logs.ts'
import { compare, median } from './measure.ts'
import { cost, heading, size, table, times, whole } from './report.ts'
import type { Workbench } from './workbench.ts'

export const LOGS: Record<string, LogSpec> = {
  v4: { version: 4, shape: 'ordinary', count: 100_000 },
  'v4, small events': { version: 4, shape: 'unstreamed', count: 100_000 },
  'v4, never compacted': {
    version: 4,
    shape: 'uncompacted',
    count: 100_000,
  },
  'v0, with stream chunks': { version: 0, shape: 'ordinary', count: 1_000_000 },
  'v0, without them': { version: 0, shape: 'unstreamed', count: 100_000 },
}

/** `replay --json` beside the floor, and on v4 beside DSH 0.2's own resume. */
export async function speed(bench: Workbench): Promise<void> {
  const logs = await bench.logs(Object.values(LOGS))
  const output = (name) => JSON.parse(readFileSync(bench.outputOf(name), 'utf8'))
  const columns = ['Log', 'Size', 'Floor', '`replay --json`', 'DSH 0.2', 'Of that, start-up', 'Against DSH']
  heading('Opening one log')
  const row = table(...columns)
  for (const [index, name] of Object.keys(LOGS).entries()) {
    const log = logs[index]
    const startUps: number[] = []
    const resume = log.version === 4 && bench.dsh(log)
    const timedResume = () => {
      const taken = resume()
      startUps.push(taken.ms - output('dsh').ms)
      return taken
    }
    const contenders = { floor: bench.floor(log), ours: bench.ours(['replay', log.file, '--json']) }
    const { floor, ours, dsh } = compare(
      { ...contenders, ...(resume && { dsh: timedResume }) },
      bench.settings.rounds,
    )
    const cells = [`${name}, ${whole(log.count)} events`, size(log), cost(floor), cost(ours)]
    if (dsh) {
      deepStrictEqual(
        output('ours').messages.map(({ id }) => id),
        output('dsh').ids,
      )
      const memory = whole((100 * ours.peakMib) / dsh.peakMib)
      const against = `${times(dsh.ms / ours.ms)} as fast (${times(dsh.cpuMs / ours.cpuMs)} by CPU time), in ${memory}% of the memory`
      cells.push(cost(dsh), `${whole(median(startUps))} ms`, against)
    }
    row(...columns.map((_, column) => cells[column] ?? 'Not run'))
  }
}
