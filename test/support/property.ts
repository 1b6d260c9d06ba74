/** Property runs are the same every time, unless `SEED` or `RUNS` says otherwise. */
export const SEED = Number(process.env.SEED ?? 20_260_101)

/** fast-check's parameters for a property that takes `numRuns` by default. */
export const runs = (numRuns: number) => ({ seed: SEED, numRuns: Number(process.env.RUNS ?? numRuns) })
