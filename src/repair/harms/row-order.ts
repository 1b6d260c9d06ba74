/** Two writes that overtake each other, or a merge of two copies, leave every row in the file but not in its place. */
import type { Harm, Remedy } from '../harm.ts'

const remedy: Remedy = ({ events }, note) => {
  const first = events.find(({ seq }, index) => seq !== index)
  const sorted = first ? events.toSorted((a, b) => a.seq - b.seq) : events
  if (first && sorted.every(({ seq }, index) => seq === index))
    note({ kind: 'row-order', seq: first.seq, message: 'put the rows in the order of their seqs' })
  return sorted
}

export const rowOrder: Harm = { remedy }
