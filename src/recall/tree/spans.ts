/** The seqs from `from` up to, but not including, `to`. */
export interface SeqSpan {
  readonly from: number
  readonly to: number
}

/** How many items have a seq below `seq`. The items must be sorted by seq; this is a binary search. */
export function countBelow(sorted: readonly { readonly seq: number }[], seq: number): number {
  let low = 0
  let high = sorted.length
  while (low < high) {
    const middle = (low + high) >>> 1
    if ((sorted[middle]?.seq ?? seq) < seq) low = middle + 1
    else high = middle
  }
  return low
}

export function within<Item extends { readonly seq: number }>(
  sorted: readonly Item[],
  spans: readonly SeqSpan[],
): Item[] {
  return spans.flatMap(({ from, to }) => sorted.slice(countBelow(sorted, from), countBelow(sorted, to)))
}

/** Leaves out empty spans, and merges each span with the next if they touch. */
export function joinSpans(spans: Iterable<SeqSpan>): SeqSpan[] {
  const joined: SeqSpan[] = []
  for (const { from, to } of spans) {
    if (from >= to) continue
    const touches = joined.at(-1)?.to === from
    joined.push({ from: (touches ? joined.pop()?.from : undefined) ?? from, to })
  }
  return joined
}

/** The parts of `spans` that lie in none of `holes`. Each list must be ascending, with no overlap. */
export function subtractSpans(spans: readonly SeqSpan[], holes: readonly SeqSpan[]): SeqSpan[] {
  const left: SeqSpan[] = []
  let index = 0
  for (const { from, to } of spans) {
    let start = from
    for (let hole = holes[index]; hole && hole.from < to; hole = holes[++index]) {
      left.push({ from: start, to: hole.from })
      start = Math.max(start, hole.to)
      // The hole may reach into the next span too.
      if (hole.to > to) break
    }
    left.push({ from: start, to })
  }
  return joinSpans(left)
}

/** The spans that hold just these seqs. */
export function spansOfSeqs(seqs: readonly number[]): SeqSpan[] {
  return joinSpans([...new Set(seqs)].sort((a, b) => a - b).map((seq) => ({ from: seq, to: seq + 1 })))
}
