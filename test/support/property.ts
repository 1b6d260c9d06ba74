/** Property runs are the same every time, unless `SEED` or `RUNS` says otherwise. See the modes in vitest.config.ts. */
export const SEED = Number(process.env.SEED ?? 20_260_101)

const SHARE = Number(process.env.SHARE_OF_RUNS ?? 1)

/** fast-check's parameters for a property that takes `numRuns` by default. */
export const runs = (numRuns: number) => ({
  seed: SEED,
  numRuns: Number(process.env.RUNS ?? Math.ceil(numRuns * SHARE)),
})
