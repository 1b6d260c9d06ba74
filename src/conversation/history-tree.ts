import type { HistoryEntry } from './history-entries.ts'

/** An entry, and the lines of the tree that are drawn before it. */
export type TreeRow = HistoryEntry & { readonly lines: string }

const DEEPEST_DRAWN = 6

/**
 * The entries in the order of a tree. At each point, the attempts that were set aside come first, each one step to
 * the right with all that followed it. The attempt that goes on stays in line.
 */
export function asTree(entries: readonly HistoryEntry[]): TreeRow[] {
  const children = Map.groupBy(entries, ({ parent }) => parent)
  const rows: TreeRow[] = []
  const pending: { readonly entry: HistoryEntry; readonly depth: number; readonly isAside: boolean }[] = []
  const follow = (parent: number | null, depth: number, isCurrent: boolean): void => {
    const all = children.get(parent) ?? []
    const prompts = all.filter(({ kind }) => kind === 'prompt')
    const main = isCurrent ? prompts.findLast(stands) : prompts.at(-1)
    if (main) pending.push({ entry: main, depth, isAside: false })
    for (const entry of all.toReversed()) {
      const isAside = entry.kind === 'prompt'
      if (entry !== main) pending.push({ entry, depth: depth + Number(isAside), isAside })
    }
  }
  follow(null, 0, true)
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { entry, depth, isAside } = next
    const outer = '│ '.repeat(Math.min(depth, DEEPEST_DRAWN) - Number(isAside))
    rows.push({ ...entry, lines: isAside ? `${outer}┌ ` : outer })
    if (entry.kind === 'prompt') follow(entry.seq, depth, depth === 0)
  }
  return rows
}

/** A prompt that another plugin cut out or edited was not set aside, so it is drawn in line. */
function stands({ removedBy }: HistoryEntry): boolean {
  return removedBy?.kind !== 'recall' && removedBy?.kind !== 'undo'
}
