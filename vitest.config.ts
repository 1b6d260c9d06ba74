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

export default defineConfig({
  test: {
    // By default vitest spares a core, which on two cores means one file at a time. A DSH and a browser take a gigabyte.
    maxWorkers: Math.min(availableParallelism(), 4),
    projects: [
      suite('unit'),
      suite('property'),
      suite('durable'),
      suite('e2e'),
      ...olderLines,
      suite('release'),
      suite('previous'),
      suite('corpus'),
    ],
  },
})
