/** `npm run bench -- [speed] [growth] [home] [live] [--rounds N] [--scale N] [--logs FOLDER] [--cli FILE]` */
import { mkdtempSync, rmSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { growth } from './growth.ts'
import { home } from './home.ts'
import { live } from './live.ts'
import { speed } from './speed.ts'
import { Workbench } from './workbench.ts'

const BENCHMARKS = { speed, growth, home, live }

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '3' },
    scale: { type: 'string', default: '1' },
    logs: { type: 'string' },
    cli: { type: 'string' },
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
    cli: values.cli && resolve(values.cli),
  })
  await bench.build()
  console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}`)
  for (const name of names) await BENCHMARKS[name](bench)
} finally {
  rmSync(folder, { recursive: true })
}
