import { setTimeout as pause } from 'node:timers/promises'

const PATIENCE_MS = 60_000
const POLL_MS = 15

/** Polls until `probe` gives something truthy, and gives that. */
export async function until<Value>(what: string, probe: () => Value | Promise<Value>) {
  const deadline = Date.now() + PATIENCE_MS
  while (Date.now() < deadline) {
    const value = await probe()
    if (value) return value
    await pause(POLL_MS)
  }
  throw new Error(`Gave up waiting for ${what}`)
}
