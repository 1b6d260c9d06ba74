/** The seqs from `from` up to, but not including, `to`. */
export interface SeqSpan {
  readonly from: number
  readonly to: number
}

/** How many of the ascending `sorted` have a seq below `seq`. */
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

/** Leaves out empty spans, and makes one of those that touch. */
export function joinSpans(spans: Iterable<SeqSpan>): SeqSpan[] {
  const joined: SeqSpan[] = []
  for (const { from, to } of spans) {
    if (from >= to) continue
    const touches = joined.at(-1)?.to === from
    joined.push({ from: (touches ? joined.pop()?.from : undefined) ?? from, to })
  }
  return joined
}
