import { statSync } from 'node:fs'
import type { LogSpec, StoredLog } from './logs.ts'
import { cost, megabytes, size, table, times, whole } from './report.ts'
import type { Workbench } from './workbench.ts'

/** The larger size of each shape. The smaller is a tenth of it. */
const COUNTS: Partial<Record<LogSpec['shape'], number>> = {
  ordinary: 200_000,
  compactions: 8000,
  undos: 20_000,
  'recalls past compactions': 1000,
  'pruned results': 20_000,
}

/** None of them writes. */
const COMMANDS: Record<string, (log: StoredLog) => string[]> = {
  verify: ({ file }) => ['verify', file],
  'replay --json': ({ file }) => ['replay', file, '--json'],
  history: ({ file }) => ['history', file],
  'export --format html': ({ file }) => ['export', file, '--format', 'html', '--include-recalled'],
  list: ({ home }) => ['list', '--home', home],
  search: ({ home }) => ['search', 'last word', '--home', home],
  recall: ({ file }) => ['recall', file, '--last'],
  repair: ({ file }) => ['repair', file],
  erase: ({ file }) => ['erase', file],
}

/** Every command on each shape of log at two sizes, once. A linear command takes at most ten times as long. */
export async function growth(bench: Workbench): Promise<void> {
  const specs = Object.entries(COUNTS).flatMap(([shape, count]) =>
    [count, count / 10].map((each): LogSpec => {
      const scaled = each * bench.settings.scale
      return {
        id: `${shape.replaceAll(' ', '-')}-${scaled}`,
        version: 4,
        shape,
        count: scaled,
        streamed: true,
      }
    }),
  )
  const logs = await bench.logs(specs)
  while (logs.length > 0) {
    const [large, small] = logs.splice(0, 2)
    const what = large.shape === 'ordinary' ? 'events' : large.shape
    const title = `${whole(large.count)} ${what}: ${size(large)}`
    const row = table(title, 'Command', 'Cost', 'CPU time against a tenth of the size', 'Output')
    for (const [name, args] of Object.entries(COMMANDS)) {
      const [before, after] = [small, large].map((log) => bench.ours(args(log), 'The last word')())
      row(
        `\`${name}\``,
        cost(after),
        times(after.cpuMs / before.cpuMs),
        megabytes(statSync(bench.outputOf('ours')).size),
      )
    }
  }
}
