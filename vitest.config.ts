import { defineConfig } from 'vitest/config'

const MINUTE = 60_000

const suite = (name: string, options = {}) => ({
  test: { name, include: [`test/${name}/**/*.test.{ts,tsx}`], testTimeout: 2 * MINUTE, ...options },
})

export default defineConfig({
  test: {
    projects: [suite('unit'), suite('property'), suite('durable'), suite('e2e'), suite('corpus')],
  },
})
