import { defineConfig } from 'vitest/config'

const MINUTE = 60_000

const suite = (name: string, options = {}) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.{ts,tsx}`],
    testTimeout: 2 * MINUTE,
    expect: { poll: { timeout: MINUTE / 2 } },
    ...options,
  },
})

const withPublishedDsh = { globalSetup: 'test/support/dsh/setup-published.ts' }
const withRunningDsh = {
  globalSetup: 'test/support/dsh/setup-e2e.ts',
  fileParallelism: false,
  hookTimeout: 2 * MINUTE,
}

export default defineConfig({
  test: {
    projects: [
      suite('unit'),
      suite('property', withPublishedDsh),
      suite('durable', withPublishedDsh),
      suite('e2e', withRunningDsh),
      suite('corpus'),
    ],
  },
})
