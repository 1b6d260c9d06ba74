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
