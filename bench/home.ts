import { join } from 'node:path'
import { HOMES, KEY, makeHome } from './homes.ts'
import { compare } from './measure.ts'
import { cost, heading, table, times } from './report.ts'
import type { Workbench } from './workbench.ts'

const CHINESE = '5,000 Chinese prompts'

const COMMANDS = {
  list: ['list'],
  search: ['search', 'last word'],
  verify: ['verify'],
  usage: ['usage'],
  repair: ['repair', '--all'],
  scan: ['scan'],
  erase: ['erase', '--all'],
}

export async function home(bench: Workbench): Promise<void> {
  const { shapes, rounds } = bench.settings
  const names = Object.keys(HOMES).filter((name) => shapes?.includes(name) ?? true)
  // `erase` also reads what DSH has left in the folder for temporary files, which is no part of these homes.
  const forErase = { input: KEY, env: { ...process.env, TMPDIR: bench.folder } }
  heading('A whole home')
  const row = table('Home', 'Floor', ...Object.keys(COMMANDS).map((name) => `\`${name}\``))
  for (const name of names.filter((name) => name !== CHINESE)) {
    const folder = await makeHome(bench, name)
    const commands = Object.entries(COMMANDS).map(([command, args]) => [
      command,
      bench.ours([...args, '--home', folder], command === 'erase' ? forErase : {}),
    ])
    const { floor, ...costs } = compare(
      { floor: bench.floor({ file: join(folder, 'sessions') }), ...Object.fromEntries(commands) },
      Math.min(3, rounds),
    )
    const cells = Object.values(costs).map(
      ({ ms, cpuMs, peakMib }) =>
        `${times(ms / floor.ms)} (${times(cpuMs / floor.cpuMs)}), ${Math.round(peakMib)} MiB`,
    )
    row(name, cost(floor), ...cells)
  }
  if (names.includes(CHINESE)) await historyTable(bench)
}

async function historyTable(bench: Workbench): Promise<void> {
  const args = ['history', 'story', '--home', await makeHome(bench, CHINESE)]
  const { json, text } = compare(
    { json: bench.ours([...args, '--json']), text: bench.ours(args) },
    Math.min(3, bench.settings.rounds),
  )
  const row = table('Log', '`history --json`', '`history`', 'The table against the JSON')
  row(CHINESE, cost(json), cost(text), times(text.ms / json.ms))
}
