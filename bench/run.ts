/** `npm run bench -- [SECTION…] [OPTION…]` prints the tables of docs/figures.md, which lists the sections and options. */
import { mkdtempSync, rmSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { browse } from './browse.ts'
import { growth } from './growth.ts'
import { home } from './home.ts'
import { limits } from './limits.ts'
import { live } from './live.ts'
import { release } from './release.ts'
import { speed } from './speed.ts'
import { Workbench } from './workbench.ts'

const BENCHMARKS = { speed, release, live, browse, home, limits, growth }

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '5' },
    scale: { type: 'string', default: '1' },
    logs: { type: 'string' },
    shape: { type: 'string', multiple: true },
    against: { type: 'string', default: '0e4e6a9' },
  },
})
const names = positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name))
if (unknown)
  throw new Error(`There is no benchmark "${unknown}". Choose from ${Object.keys(BENCHMARKS).join(', ')}.`)

const folder = mkdtempSync(join(tmpdir(), 'dsh-recall-bench-'))
try {
  const bench = new Workbench(folder, {
    rounds: Number(values.rounds),
    scale: Number(values.scale),
    logs: resolve(values.logs ?? join(folder, 'logs')),
    shapes: values.shape,
    against: values.against,
  })
  await bench.build()
  console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}`)
  for (const name of names) {
    // One that fails must not cost the figures of the others.
    try {
      await BENCHMARKS[name](bench)
    } catch (error) {
      console.error(error)
      process.exitCode = 1
    }
    console.error(`(${name} done after ${Math.round(process.uptime())} s)`)
  }
} finally {
  rmSync(folder, { recursive: true })
}
