import { readdirSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { eraseSecret } from '../../src/offline/index.ts'
import { story } from '../../src/testing/index.ts'
import { scratchHome } from '../support/home.ts'
import { SEED } from '../support/property.ts'
import { seededRandom } from '../support/random.ts'
import { filesHolding, storedText } from '../support/stored-text.ts'
import { FailingDisk } from './failing-disk.ts'

const KEY = 'sk-live-4Fq9Zr7Lm2Xc8Vb1Nd6Hs3Tj5Wp0'
const random = seededRandom(SEED)

async function attempt(encoding, fault) {
  const { home, store } = scratchHome()
  const file = store(story().turn(`use ${KEY}`, { reply: KEY }), { encoding })
  const old = storedText(file)
  const disk = new FailingDisk(file, fault, random)
  const erase = async (storage) =>
    (await eraseSecret(KEY, 'all', { home, tempFolder: home, write: true, storage })).value
  const [report] = await erase(disk)
  if (fault.kind === 'crash') disk.losePower()
  return { home, file, old, disk, report, erase }
}

test.for(['zstd', 'plain'])(
  'whatever call fails, a %s log is old or new, and a second run finishes',
  async (encoding) => {
    const rehearsal = await attempt(encoding, { kind: 'none' })
    const clean = storedText(rehearsal.file)
    const faults = [...rehearsal.disk.calls.keys()].flatMap((call) => [
      { kind: 'crash', call },
      { kind: 'error', call, forGood: false },
      { kind: 'error', call, forGood: true },
    ])
    const outcomes = new Set()
    for (const fault of [...faults, { kind: 'full', freeBytes: 300 }]) {
      const { home, file, old, report, erase } = await attempt(encoding, fault)
      expect(report.erased ? [clean] : [old, clean]).toContain(storedText(file))
      expect(report.erased).toBe(report.stays === undefined)
      outcomes.add(storedText(file))

      await erase(undefined)
      expect(storedText(file)).toBe(clean)
      expect(readdirSync(dirname(file))).toHaveLength(2)
      expect(filesHolding(KEY, home)).toEqual([])
      rmSync(home, { recursive: true })
    }
    expect(outcomes.size).toBe(2)
  },
)
