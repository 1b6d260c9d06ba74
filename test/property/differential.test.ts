/** Our verdict against real DSH 0.2's. For a long run, set `RUNS` and `SEED`. */
import { zstdCompressSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { LogError } from '../../src/log/index.ts'
import { checkLog } from '../../src/surface-fold/index.ts'
import { CASES } from '../support/differential/cases.ts'
import { recordedLogs, rowsOf, textOf, vectors } from '../support/differential/logs.ts'
import { mutant } from '../support/differential/mutants.ts'
import { rulesBrokenBy } from '../support/differential/short-log.ts'
import { judge } from '../support/dsh/judge.ts'
import { inUsualRun, runs } from '../support/property.ts'

/** Why we say that DSH 0.2 refuses the log; undefined if we say that it goes on with it. */
async function refusal(text: string) {
  try {
    const { ok, upgrades = ok, problems } = await checkLog(Buffer.from(text), { upgrade: true })
    return upgrades ? undefined : `${problems[0].rule}: ${problems[0].message}`
  } catch (error) {
    if (error instanceof LogError) return error.message
    throw error
  }
}

const FORMATS = [4, 3, 0]
const MOST_DIFFERENCES = 0.005

/** DSH 0.1.0 gives a subagent's log a descriptor that DSH 0.2 refuses. */
const isDoomed = ({ text }) => /"subagent\/descriptor".*"version":2/.test(text)

test.for(FORMATS)('on the recorded logs of format v%i, both verdicts are as expected', async (format) => {
  const logs = recordedLogs(format)
  expect(logs.length).toBeGreaterThan(4)
  for (const log of logs) {
    const verdicts = [(await refusal(log.text))?.slice(0, 2), (await judge(log.text)).ok]
    expect(verdicts, log.name).toEqual(isDoomed(log) ? ['M4', false] : [undefined, true])
  }
})

test.for(FORMATS)("on mutants of format v%i, our verdict is DSH 0.2's", { timeout: 0 }, async (format) => {
  const logs = recordedLogs(format).filter((log) => !isDoomed(log))
  const { seed, numRuns } = runs(250)
  const differences = []
  let refused = 0
  for (let index = 0; index < numRuns; index++) {
    const { name, text } = mutant(logs, seed, index)
    const [ours, { ok, error }] = [await refusal(text), await judge(text)]
    if (!ok) refused++
    if (ok === (ours === undefined)) continue
    differences.push(
      `${index} ${name}\n    ${ours ? `we: ${ours}` : `DSH: ${error.replace(/\s+/g, ' ').slice(0, 300)}`}`,
    )
  }
  const summary = `v${format}, seed ${seed}: DSH refuses ${refused} of ${numRuns}; we differ on ${differences.length}`
  const report = [summary, ...differences].join('\n')
  if (process.env.RUNS) console.log(report)
  // The known differences are rare, but a short run can meet one.
  expect(differences.length, report).toBeLessThan(Math.max(2, MOST_DIFFERENCES * numRuns))
  inUsualRun(() =>
    expect(Math.min(refused, numRuns - refused) / numRuns, 'both verdicts are common').toBeGreaterThan(0.1),
  )
})

test("each vector holds DSH 0.2's verdict", async () => {
  // The judge names a file after its header, so it cannot misname one.
  for (const { name, lines, ok, error, nodes } of vectors.filter(({ rule }) => rule !== 'F8')) {
    const verdict = await judge(textOf(lines))
    const surface = verdict.nodes?.slice(0, nodes?.length)
    expect([verdict.ok, surface], name).toEqual([ok, nodes])
    expect(verdict.error ?? '', name).toContain(error ?? '')
  }
})

test.for([
  { end: 'last', at: -1, keys: { own: 1 }, upgrades: true },
  { end: 'last', at: -1, keys: { seq: 0 }, upgrades: false },
  { end: 'first', at: 0, keys: { own: 1 }, upgrades: false },
])(
  'a v3 log whose $end turn/end has $keys is not ok, and upgrades: $upgrades',
  async ({ at, keys, upgrades }) => {
    const rows = rowsOf(recordedLogs(3)[0].text)
    Object.assign(rows.filter(({ type }) => type === 'turn/end').at(at), keys)
    const [header, ...events] = rows
    const frames = [[header], events].map((part) => zstdCompressSync(textOf(part)))
    for (const log of [Buffer.from(textOf(rows)), Buffer.concat(frames)]) {
      const ours = await checkLog(log, { upgrade: true })
      expect([ours.ok, ours.upgrades, (await judge(log)).ok]).toEqual([false, upgrades, upgrades])
      expect(ours.problems[0].message.endsWith('DSH 0.2 drops the log from here on')).toBe(upgrades)
    }
  },
)

test.for(CASES)('a short log of v$version: $name', async ({ version, drafts, keys, rule }) => {
  expect((await rulesBrokenBy(version, drafts, keys))[0]).toBe(rule)
})
