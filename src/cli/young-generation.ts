import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8'

const ENOUGH_BYTES = 32 * 2 ** 20
const CHECK_EVERY_MS = 10

/**
 * While a log streams through, V8 would grow its young generation by over 100 MiB and gain little by it. Its
 * size can be set only on Node's command line, so we stop its growth once it is large enough.
 */
export function capYoungGeneration(): void {
  const timer = setInterval(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space')
    if (young && young.space_size < ENOUGH_BYTES) return
    setFlagsFromString('--semi-space-growth-factor=1')
    clearInterval(timer)
  }, CHECK_EVERY_MS).unref()
}
