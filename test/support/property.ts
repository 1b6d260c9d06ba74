const USUAL_SEED = 20_260_101

/** Property runs are the same every time, unless `SEED` or `RUNS` says otherwise. See the modes in vitest.config.ts. */
export const SEED = Number(process.env.SEED ?? USUAL_SEED)

const SHARE = Number(process.env.SHARE_OF_RUNS ?? 1)

/** fast-check's parameters for a property that takes `numRuns` by default. */
export const runs = (numRuns: number) => ({
  seed: SEED,
  numRuns: Number(process.env.RUNS ?? Math.ceil(numRuns * SHARE)),
})

/**
 * Shows that a property met the cases that it is about, so that it cannot pass by meeting none. Only the usual run is
 * held to that, since a short one with another seed may miss a case by chance.
 */
export function inUsualRun(expectCoverage: () => void): void {
  if (SEED === USUAL_SEED && SHARE === 1) expectCoverage()
}
