import { setTimeout as pause } from 'node:timers/promises'

const PATIENCE_MS = 60_000

/** Polls until `probe` gives something truthy, and gives that. */
export async function until<Value>(what: string, probe: () => Value | Promise<Value>) {
  const start = Date.now()
  while (Date.now() - start < PATIENCE_MS) {
    const value = await probe()
    if (value) return value
    // A probe takes DSH's time, so the slower DSH is, the less often it is asked.
    await pause(Math.min(15 + (Date.now() - start) / 5, 500))
  }
  throw new Error(`Gave up waiting for ${what}`)
}
