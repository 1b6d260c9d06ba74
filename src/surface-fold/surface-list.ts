import type { NodeRange } from '../log/formats.ts'
import type { SurfaceChange, SurfaceNode, SurfaceView } from './surface.ts'

interface Link {
  node: SurfaceNode
  previous: Link | undefined
  next: Link | undefined
}

type Splice = [removed: readonly SurfaceNode[], added: readonly SurfaceNode[]]

/** The fold's own, mutable surface. It is a linked list, so a replacement costs only what it removes. */
export class SurfaceList implements SurfaceView {
  readonly #links = new Map<number, Link>()
  #head: Link | undefined
  #tail: Link | undefined
  /** While `tryOut` runs: the splices that undo each change made so far. */
  #inverses: Splice[] | undefined

  get first(): SurfaceNode | undefined {
    return this.#head?.node
  }

  node(seq: number): SurfaceNode | undefined {
    return this.#links.get(seq)?.node
  }

  span({ start, end }: NodeRange): SurfaceNode[] | undefined {
    const first = this.#links.get(start)
    const last = this.#links.get(end)
    return first && last && first.node.origin <= last.node.origin ? collect(first, last.next) : undefined
  }

  toArray(): SurfaceNode[] {
    return collect(this.#head, undefined)
  }

  apply(change: SurfaceChange): void {
    switch (change.kind) {
      case 'append':
        this.#inverses?.push([[change.node], []])
        return void this.#insert(change.node, this.#tail, undefined)
      case 'replace':
        return this.#splice(change.shadowed, [change.node])
      case 'project':
        for (const node of change.nodes) this.#splice([this.node(node.seq) as SurfaceNode], [node])
    }
  }

  /** Runs `trial`, and then undoes every change that it applied to this list. */
  tryOut<Result>(trial: () => Result): Result {
    const inverses: Splice[] = (this.#inverses = [])
    try {
      return trial()
    } finally {
      this.#inverses = undefined
      for (const [removed, added] of inverses.reverse()) this.#splice(removed, added)
    }
  }

  #splice(removed: readonly SurfaceNode[], added: readonly SurfaceNode[]): void {
    this.#inverses?.push([added, removed])
    const links = removed.map(({ seq }) => this.#links.get(seq) as Link)
    let previous = links[0]?.previous
    const next = links.at(-1)?.next
    for (const link of links) this.#retire(link)
    this.#join(previous, next)
    for (const node of added) previous = this.#insert(node, previous, next)
  }

  #insert(node: SurfaceNode, previous: Link | undefined, next: Link | undefined): Link {
    const link = { node, previous, next }
    this.#links.set(node.seq, link)
    this.#join(previous, link)
    this.#join(link, next)
    return link
  }

  #join(previous: Link | undefined, next: Link | undefined): void {
    if (previous) previous.next = next
    else this.#head = next
    if (next) next.previous = previous
    else this.#tail = previous
  }

  /**
   * Clears the link's fields. V8 treats an old object as alive until its next full collection, and until then a removed
   * link would keep its message and all later links in memory.
   */
  #retire(link: Link): void {
    this.#links.delete(link.node.seq)
    link.node = link.previous = link.next = undefined as never
  }
}

function collect(from: Link | undefined, until: Link | undefined): SurfaceNode[] {
  const nodes: SurfaceNode[] = []
  for (let link = from; link && link !== until; link = link.next) nodes.push(link.node)
  return nodes
}
