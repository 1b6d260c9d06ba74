import { randomInt } from 'node:crypto'
import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'
import { LINES } from './test/support/dsh/lines.ts'

const MINUTE = 60_000

const suite = (name: string, options = {}) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.{ts,tsx}`],
    testTimeout: 2 * MINUTE,
    hookTimeout: 2 * MINUTE,
    expect: { poll: { timeout: MINUTE / 2 } },
    ...options,
  },
})

/** The whole of `test/e2e` runs on the newest line of DSH, and two of its folders on each older one too. */
const olderLines = LINES.slice(1).flatMap(({ name }) => [
  suite(`dsh-${name}`, { include: ['test/e2e/core/*.test.ts'], env: { DSH_LINE: name } }),
  suite(`release-dsh-${name}`, { include: ['test/e2e/every-line/*.test.ts'], env: { DSH_LINE: name } }),
])

/** `--mode quick` is a short run of the properties, and `--mode fresh` a short one with a new seed. */
function propertiesIn(mode: string): Record<string, string> {
  if (mode === 'quick') return { SHARE_OF_RUNS: '0.1' }
  if (mode !== 'fresh') return {}
  const SEED = process.env.SEED ?? String(randomInt(2 ** 31))
  console.log(`The properties run with SEED=${SEED}.`)
  return { SEED, SHARE_OF_RUNS: '0.25' }
}

export default defineConfig(({ mode }) => ({
  test: {
    // By default vitest spares a core, which on two cores means one file at a time. A DSH and a browser take a gigabyte.
    maxWorkers: Math.min(availableParallelism(), 4),
    projects: [
      suite('unit'),
      suite('property', { env: propertiesIn(mode) }),
      suite('durable'),
      suite('e2e'),
      ...olderLines,
      suite('release'),
      suite('previous'),
      suite('corpus'),
    ],
  },
}))
