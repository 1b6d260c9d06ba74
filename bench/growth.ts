import { statSync } from 'node:fs'
import type { LogSpec, StoredLog } from './logs.ts'
import { heading, megabytes, table, whole } from './report.ts'
import type { Workbench } from './workbench.ts'

/** The larger size of each shape. The smaller is a tenth of it. */
const COUNTS: Partial<Record<LogSpec['shape'], number>> = {
  ordinary: 300_000,
  compactions: 8000,
  undos: 20_000,
  attempts: 8000,
  'recalls past compactions': 2000,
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
  const { scale, shapes = Object.keys(COUNTS) } = bench.settings
  const specOf = (shape, count): LogSpec => ({ version: 4, shape, count })
  const logs = await bench.logs(
    shapes.flatMap((shape) => [scale, scale / 10].map((factor) => specOf(shape, COUNTS[shape] * factor))),
  )
  heading('Ten times the size')
  const row = table('Log', ...Object.keys(COMMANDS).map((name) => `\`${name}\``), 'Size of the HTML')
  while (logs.length > 0) {
    const [large, small] = logs.splice(0, 2)
    let html = ''
    const cells = Object.values(COMMANDS).map((args) => {
      const [before, after] = [small, large].map((log) => {
        const cost = bench.ours(args(log), { input: 'The last word', mayRefuse: true })()
        return { ...cost, bytes: statSync(bench.outputOf('ours')).size }
      })
      if (after.limit) return `Refused: ${after.limit}`
      const ratio = (key) => `${(after[key] / before[key]).toFixed(1)}×`
      if (args(large).includes('html')) html = `${megabytes(after.bytes)}, ${ratio('bytes')}`
      return `${(after.ms / 1000).toFixed(1)} s, ${whole(after.peakMib)} MiB, ${ratio('cpuMs')}`
    })
    const what = large.shape === 'ordinary' ? 'events' : large.shape
    row(`${whole(large.count)} ${what}, ${megabytes(large.plainBytes)} plain`, ...cells, html)
  }
}
