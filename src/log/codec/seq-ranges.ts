/** `sourceEventSeqs` on disk, where `[first, last]` may stand for a run of seqs. */
import { isCount, isList } from '../json.ts'
import { LIMITS, overLimit } from '../limits.ts'
import { fail, show } from '../problem.ts'
import { Rule } from '../rules/ids.ts'

export type StoredSeqs = (number | [first: number, last: number])[]

const SHORTEST_RUN = 3

export function encodeSeqs(seqs: readonly number[]): StoredSeqs {
  if (!ascends(seqs)) return [...seqs]
  const runs: [number, number][] = []
  for (const seq of seqs) {
    const run = runs.at(-1)
    if (run?.[1] === seq - 1) run[1] = seq
    else runs.push([seq, seq])
  }
  return runs.flatMap(([first, last]): StoredSeqs => {
    if (last - first + 1 >= SHORTEST_RUN) return [[first, last]]
    return first === last ? [first] : [first, last]
  })
}

/** How many more seqs the ranges of one log may stand for. */
export interface SeqBudget {
  remaining: number
}

export function newSeqBudget(): SeqBudget {
  return { remaining: LIMITS.expandedSeqs }
}

/** Expands the stored list of the event at `eventSeq` (D4). */
export function decodeSeqs(
  stored: unknown,
  eventSeq: number,
  budget: SeqBudget = newSeqBudget(),
): readonly number[] {
  if (!isList(stored)) fail(Rule.sourceRanges, `sourceEventSeqs must be a list, but is ${show(stored)}`)
  // Most lists are plain and ascend, and those need no copy.
  if (ascends(stored) && (stored.at(-1) ?? -1) < eventSeq) return stored
  const seqs: number[] = []
  let hasRange = false
  for (const entry of stored) {
    const isRange = isList(entry) && entry.length === 2
    const first = isRange ? entry[0] : entry
    const last = isRange ? entry[1] : entry
    if (!isCount(first) || !isCount(last) || first > last) {
      fail(
        Rule.sourceRanges,
        `sourceEventSeqs holds ${show(entry)}, which is neither a seq nor a [first, last] range`,
      )
    }
    if (last >= eventSeq)
      fail(Rule.sourceRanges, `sourceEventSeqs cites seq ${last}, which is not an earlier event`)
    if (isRange && (budget.remaining -= last - first + 1) < 0) {
      overLimit("the total of the log's seq ranges", LIMITS.expandedSeqs, 'seqs')
    }
    hasRange ||= isRange
    for (let seq = first; seq <= last; seq++) seqs.push(seq)
  }
  if (hasRange && !ascends(seqs)) fail(Rule.sourceRanges, 'sourceEventSeqs must ascend when it holds a range')
  if (!hasRange && new Set(seqs).size < seqs.length)
    fail(Rule.sourceRanges, 'sourceEventSeqs cites a seq twice')
  return seqs
}

function ascends(seqs: readonly unknown[]): seqs is readonly number[] {
  let previous = -1
  for (const seq of seqs) {
    if (!isCount(seq) || seq <= previous) return false
    previous = seq
  }
  return true
}
