import { makeHome } from './homes.ts'
import { compare } from './measure.ts'
import { cost, heading, table, times } from './report.ts'
import { LOGS } from './speed.ts'
import type { Workbench } from './workbench.ts'

/** Today's command beside that of an earlier commit, on the same logs. */
export async function release(bench: Workbench): Promise<void> {
  const { against, rounds } = bench.settings
  const cli = await bench.buildCommit(against)
  const logs = await bench.logs(Object.values(LOGS))
  const work = Object.keys(LOGS).flatMap((name, index) => [
    [`\`replay --json\`, ${name}`, ['replay', logs[index].file, '--json']],
    [`\`verify\`, ${name}`, ['verify', logs[index].file]],
  ])
  const folder = await makeHome(bench, '100 mixed sessions')
  for (const name of ['verify', 'list']) work.push([`\`${name}\`, the whole home`, [name, '--home', folder]])

  heading('Against an earlier commit')
  const row = table('Work', `Commit ${against}`, 'Now', 'Time now, against then')
  for (const [name, args] of work) {
    const contenders = { before: bench.ours(args, { cli }), now: bench.ours(args) }
    const { before, now } = compare(contenders, rounds)
    row(name, cost(before), cost(now), times(now.ms / before.ms))
  }
}
