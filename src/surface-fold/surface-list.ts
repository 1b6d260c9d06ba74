import type { NodeRange } from '../log/formats.ts'
import type { SurfaceChange, SurfaceNode, SurfaceView } from './surface.ts'

interface Link {
  node: SurfaceNode
  previous: Link | undefined
  next: Link | undefined
}

/** The bulk fold's own, mutable surface. It is a linked list, so a replacement costs only what it removes. */
export class SurfaceList implements SurfaceView {
  readonly #links = new Map<number, Link>()
  #head: Link | undefined
  #tail: Link | undefined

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
        return this.#insert(change.node, this.#tail, undefined)
      case 'replace': {
        const links = change.shadowed.map(({ seq }) => this.#links.get(seq) as Link)
        const [previous, next] = [links[0]?.previous, links.at(-1)?.next]
        for (const link of links) this.#retire(link, change.node)
        return this.#insert(change.node, previous, next)
      }
      case 'project':
        for (const node of change.nodes) (this.#links.get(node.seq) as Link).node = node
    }
  }

  #insert(node: SurfaceNode, previous: Link | undefined, next: Link | undefined): void {
    const link = { node, previous, next }
    this.#links.set(node.seq, link)
    if (previous) previous.next = link
    else this.#head = link
    if (next) next.previous = link
    else this.#tail = link
  }

  /** Until a full collection, V8 takes an old link for alive. It must not hold its text, or every later link. */
  #retire(link: Link, successor: SurfaceNode): void {
    this.#links.delete(link.node.seq)
    link.node = successor
    link.previous = link.next = undefined
  }
}

function collect(from: Link | undefined, until: Link | undefined): SurfaceNode[] {
  const nodes: SurfaceNode[] = []
  for (let link = from; link && link !== until; link = link.next) nodes.push(link.node)
  return nodes
}
