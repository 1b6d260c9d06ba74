import type { HistoryEntry } from './history-entries.ts'

/** An entry, and the lines of the tree that are drawn before it. */
export type TreeRow = HistoryEntry & { readonly lines: string }

const DEEPEST_DRAWN = 6

/** The entries in the order of a tree, each with the characters that draw it. */
export function asTree(entries: readonly HistoryEntry[]): TreeRow[] {
  const placed = inTreeOrder(entries, (entry) => ({
    id: entry.seq,
    parent: entry.parent,
    isPrompt: entry.kind === 'prompt',
    stands: stands(entry),
  }))
  return placed.map(({ node, depth, isAside }) => {
    const outer = '│ '.repeat(Math.min(depth, DEEPEST_DRAWN) - Number(isAside))
    return { ...node, lines: isAside ? `${outer}┌ ` : outer }
  })
}

interface Shape {
  readonly id: string | number
  /** The id of the prompt before it. */
  readonly parent: string | number | null
  readonly isPrompt: boolean
  readonly stands: boolean
}

interface Placed<Node> {
  readonly node: Node
  /** How many steps to the right it is drawn. */
  readonly depth: number
  /** It is the first of an attempt that was set aside. */
  readonly isAside: boolean
}

/**
 * At each point, the attempts that were set aside come first, each one step to the right with all that followed it.
 * The attempt that goes on stays in line.
 */
export function inTreeOrder<Node>(nodes: readonly Node[], shapeOf: (node: Node) => Shape): Placed<Node>[] {
  const children = Map.groupBy(nodes, (node) => shapeOf(node).parent)
  const placed: Placed<Node>[] = []
  const pending: Placed<Node>[] = []
  const follow = (parent: Shape['parent'], depth: number): void => {
    const all = children.get(parent) ?? []
    const prompts = all.filter((node) => shapeOf(node).isPrompt)
    const main = depth === 0 ? prompts.findLast((node) => shapeOf(node).stands) : prompts.at(-1)
    if (main) pending.push({ node: main, depth, isAside: false })
    for (const node of all.toReversed()) {
      const isAside = shapeOf(node).isPrompt
      if (node !== main) pending.push({ node, depth: depth + Number(isAside), isAside })
    }
  }
  follow(null, 0)
  for (let next = pending.pop(); next; next = pending.pop()) {
    placed.push(next)
    const { id, isPrompt } = shapeOf(next.node)
    if (isPrompt) follow(id, next.depth)
  }
  return placed
}

/** A prompt that another plugin cut out or edited was not set aside, so it is drawn in line. */
function stands({ removedBy }: HistoryEntry): boolean {
  return removedBy?.kind !== 'recall' && removedBy?.kind !== 'undo'
}
