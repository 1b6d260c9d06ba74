import { resolve } from 'node:path'
import { defineConfig } from 'vitest/config'

// The durable suite once more, on the Node of this folder, whose `node:zlib` treats zstd frames differently.
export default defineConfig({
  root: resolve(import.meta.dirname, '../..'),
  test: {
    include: ['test/durable/**/*.test.ts', 'test/node22/*.test.ts'],
    testTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
})
