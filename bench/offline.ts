import { deepStrictEqual } from 'node:assert'
import type { LogSpec } from './logs.ts'
import { compare } from './measure.ts'
import { cost, size, table, times, whole } from './report.ts'
import type { Workbench } from './workbench.ts'

const LOGS: Record<string, LogSpec> = {
  'v0, streamed': { id: 'v0-streamed', version: 0, events: 1_000_000, streamed: true },
  'v0, no chunks': { id: 'v0-plain', version: 0, events: 100_000 },
  v4: { id: 'v4', version: 4, events: 200_000, streamed: true },
  'v0, no chunks, never compacted': { id: 'v0-uncompacted', version: 0, events: 100_000, uncompacted: true },
  'v4, never compacted': {
    id: 'v4-uncompacted',
    version: 4,
    events: 200_000,
    streamed: true,
    uncompacted: true,
  },
}

export function speed(bench: Workbench): void {
  const row = table(
    'Opening one log',
    'Log',
    'Size',
    'Floor',
    'DSH',
    '`replay --json`',
    'Against the floor',
    'Against DSH',
  )
  for (const [name, spec] of Object.entries(LOGS)) {
    const log = bench.log(spec)
    const contenders = { floor: bench.floor(log), ours: bench.ours('replay', log.file, '--json') }
    const { floor, ours, dsh } = compare(
      { ...contenders, ...(spec.version === 0 && { dsh: bench.dsh(log) }) },
      bench.rounds,
    )
    if (dsh)
      deepStrictEqual(
        bench.output('ours').messages.map(({ id }) => id),
        bench.output('dsh'),
      )
    const againstDsh =
      dsh &&
      `${times(dsh.ms / ours.ms)} as fast in ${whole((100 * ours.peakMib) / dsh.peakMib)}% of the memory`
    row(
      `${name}, ${whole(spec.events)} events`,
      size(log),
      cost(floor),
      dsh ? cost(dsh) : '',
      cost(ours),
      times(ours.ms / floor.ms),
      againstDsh ?? '',
    )
  }
}

export function scale(bench: Workbench): void {
  const row = table('Ten times the size', 'Log', 'Size', '`replay --json`', 'Growth in time', '`verify`')
  for (const [name, spec] of Object.entries(LOGS)) {
    const large = bench.log({ ...spec, id: `${spec.id}-x10`, events: 10 * spec.events })
    const { small, replay, verify } = compare(
      {
        small: bench.ours('replay', bench.log(spec).file, '--json'),
        replay: bench.ours('replay', large.file, '--json'),
        verify: bench.ours('verify', large.file),
      },
      Math.min(3, bench.rounds),
    )
    row(
      `${name}, ${whole(10 * spec.events)} events`,
      size(large),
      cost(replay),
      times(replay.ms / small.ms),
      cost(verify),
    )
  }
}

export function replacements(bench: Workbench): void {
  const row = table('Replacements on a long surface', 'Rewritten tool results', '`replay --json`', 'For each')
  for (const rewrites of [25_000, 50_000, 100_000]) {
    const { file } = bench.log({ id: `rewrites-${rewrites}`, version: 4, events: 0, rewrites })
    const { ours } = compare({ ours: bench.ours('replay', file, '--json') }, bench.rounds)
    row(whole(rewrites), cost(ours), `${whole((1000 * ours.ms) / rewrites)} µs`)
  }
}

export function home(bench: Workbench): void {
  // Most sessions are short, and a few are long.
  const lengthOf = (index: number) => (index % 25 === 0 ? 20_000 : index % 5 === 0 ? 4000 : 600)
  const logs = Array.from({ length: 500 }, (_, index) =>
    bench.log(
      {
        id: `session-${index}`,
        version: 4,
        events: lengthOf(index),
        streamed: true,
        cwd: `/project-${index % 20}`,
      },
      'home',
    ),
  )
  const command = (...args: string[]) => bench.ours(...args, '--json', '--home', logs[0].home)
  const costs = compare(
    {
      '`verify`': command('verify'),
      '`list`': command('list'),
      'Decompressing alone': bench.homeFloor(logs[0].home),
    },
    bench.rounds,
  )
  const events = logs.reduce((total, log) => total + log.events, 0)
  const row = table(
    `500 sessions, ${whole(events)} events`,
    'Work',
    'Cost',
    "Share of verify's time",
    'Cores in use',
  )
  for (const [name, each] of Object.entries(costs)) {
    row(
      name,
      cost(each),
      `${whole((100 * each.ms) / costs['`verify`'].ms)}%`,
      (each.cpuMs / each.ms).toFixed(1),
    )
  }
}
