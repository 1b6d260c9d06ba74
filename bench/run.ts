/** `npm run bench -- [speed] [scale] [replacements] [home] [live] [--rounds N] [--logs FOLDER]` */
import { mkdtempSync, rmSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { live } from './live.ts'
import { home, replacements, scale, speed } from './offline.ts'
import { Workbench } from './workbench.ts'

const BENCHMARKS = { speed, scale, replacements, home, live }

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '7' }, logs: { type: 'string' } },
})
const names = positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name))
if (unknown)
  throw new Error(`There is no benchmark "${unknown}". Choose from ${Object.keys(BENCHMARKS).join(', ')}.`)

const folder = mkdtempSync(join(tmpdir(), 'dsh-recall-bench-'))
try {
  const bench = new Workbench(folder, resolve(values.logs ?? join(folder, 'logs')), Number(values.rounds))
  await bench.build()
  console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}`)
  for (const name of names) await BENCHMARKS[name](bench)
} finally {
  rmSync(folder, { recursive: true })
}
