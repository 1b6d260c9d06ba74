/** A compaction that has no end is abandoned by a restart. If a turn or another compaction comes first, DSH 0.2 refuses the log. */
import { Rule } from '../../log/rules/ids.ts'
import { added, cleared, seqsBreaking } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

const remedy: Remedy = (log, note) => {
  const parts = log.events.filter(({ type }) => /^(?:compaction\/(?!prune)|session\/end-seed)/.test(type))
  const fixed = log.events.map((event) => [event])
  for (const [index, start] of parts.entries()) {
    if (start.type !== 'compaction/start') continue
    const summary = parts[index + 1]?.type === 'compaction/summary' ? parts[index + 1] : undefined
    const next = parts[index + (summary ? 2 : 1)]
    const crossings = [...seqsBreaking(log, Rule.noTurnInCompaction)]
    const isCrossed = !next && crossings.some((seq = 0) => seq > start.seq)
    if (next?.type !== 'compaction/start' && !isCrossed) continue

    const fix = (message: string): void => note({ kind: 'open-compaction', seq: start.seq, message })
    if (summary) {
      fix('add the end of this compaction; later seqs move up')
      const last = log.events[summary.seq + 1]?.surfaceOp ? summary.seq + 1 : summary.seq
      fixed[last]?.push(added({ type: 'compaction/end', data: start.data }, summary))
    } else {
      fix('clear the start of a compaction that came to nothing')
      fixed[start.seq] = [cleared(start)]
    }
  }
  return fixed.flat()
}

export const openCompaction: Harm = { remedy }
