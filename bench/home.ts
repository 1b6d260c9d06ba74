import { join } from 'node:path'
import { copyLog } from './logs.ts'
import { compare } from './measure.ts'
import { cost, heading, table, whole } from './report.ts'
import type { Workbench } from './workbench.ts'

const SESSIONS = 500

/** Most sessions are short, and a few are long. */
export async function makeHome(bench: Workbench) {
  const [long, middling, short] = await bench.logs(
    [20_000, 4000, 600].map((count) => ({
      version: 4,
      shape: 'ordinary',
      count,
    })),
  )
  const folder = join(bench.folder, 'home')
  let events = 0
  for (let index = 0; index < SESSIONS; index++) {
    const log = index % 25 === 0 ? long : index % 5 === 0 ? middling : short
    await copyLog(log, folder, `session-${index}`, `/project-${index % 20}`)
    events += log.events
  }
  return { folder, events }
}

export async function home(bench: Workbench): Promise<void> {
  const { folder, events } = await makeHome(bench)
  const command = (...args: string[]) => bench.ours([...args, '--json', '--home', folder])
  const costs = compare(
    {
      '`verify`': command('verify'),
      '`search`': command('search', 'last word'),
      '`search --regex`': command('search', '--regex', 'l.st w\\w+d'),
      '`list`': command('list'),
      'Decompressing alone': bench.homeFloor(folder),
    },
    Math.min(3, bench.settings.rounds),
  )
  heading('A whole home')
  const row = table(
    `${SESSIONS} sessions, ${whole(events)} events`,
    'Cost',
    "Share of verify's time",
    'Cores in use',
  )
  for (const [name, each] of Object.entries(costs))
    row(
      name,
      cost(each),
      `${whole((100 * each.ms) / costs['`verify`'].ms)}%`,
      (each.cpuMs / each.ms).toFixed(1),
    )
}
