/**
 * Ctrl+C would end the process in the middle of a write. This holds such a signal back until the write has cleaned up.
 */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

let jobCount = 0
let held: NodeJS.Signals | undefined

/** A program with a listener of its own is not ended by the signal, and decides for itself. */
function hold(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) === 1) held = signal
}

export async function holdingSignals(job: () => Promise<void>): Promise<void> {
  if (jobCount++ === 0) for (const signal of SIGNALS) process.prependListener(signal, hold)
  try {
    await job()
  } finally {
    if (--jobCount === 0) {
      for (const signal of SIGNALS) process.off(signal, hold)
      if (held) process.kill(process.pid, held)
      held = undefined
    }
  }
}

/** Lets a long write give up early. */
export function throwIfInterrupted(): void {
  if (held) throw new Error(`the write was interrupted by ${held}`)
}
