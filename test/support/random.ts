/** Whole numbers below a bound, from a Lehmer generator. The same seed gives the same numbers. */
export function seededRandom(seed: string | number): (below: number) => number {
  let state = Buffer.from(String(seed)).reduce((hash, byte) => (hash * 31 + byte) % 2_147_483_646, 0) + 1
  return (below) => (state = (state * 48_271) % 2_147_483_647) % below
}
