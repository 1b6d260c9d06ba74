import { offloadImages } from '../surface-fold/offload.ts'
import type { SurfaceChange, SurfaceNode } from '../surface-fold/surface.ts'
import { type Replacements, isTombstone } from './replacements.ts'
import { hasCarry } from './tombstone.ts'
import { attachmentsOf, isWorthQuoting } from './transcript.ts'

/** The one operation, on nodes: what a tombstone keeps, replaces and carries. */
export interface Cut {
  readonly kept: readonly SurfaceNode[]
  readonly shadowed: readonly SurfaceNode[]
  readonly carried: readonly SurfaceNode[]
}

/**
 * What each replacement removed, so that the fold can be stepped back. A carry is never parsed: which messages
 * it holds follows from the nodes that its tombstone replaced and from its target.
 */
export class Lineage {
  readonly #replacements: Replacements
  readonly #shadowed = new Map<number, readonly SurfaceNode[]>()
  readonly #carried = new Map<number, readonly SurfaceNode[]>()
  /** Images of a message that DSH offloaded while the message was inside a carry. */
  readonly #offloaded = new Map<number, Set<number>>()

  constructor(replacements: Replacements) {
    this.#replacements = replacements
  }

  /** Takes the next change, once `replacements` has seen its event. */
  add(change: SurfaceChange): void {
    if (change.kind === 'project') for (const node of change.nodes) this.#noteOffloads(node)
    if (change.kind !== 'replace') return
    const { node, shadowed } = change
    const target = this.#replacements.get(node.seq)?.target
    this.#shadowed.set(node.seq, shadowed)
    if (target !== undefined && hasCarry(node.message))
      this.#carried.set(node.seq, this.cut(shadowed, target).carried)
  }

  /** The messages that the tombstone at `seq` quotes; none for any other event. */
  carriedBy(seq: number): readonly SurfaceNode[] {
    return this.#carried.get(seq) ?? []
  }

  /** Makes `nodes` what they were just before `target`. */
  cut(nodes: readonly SurfaceNode[], target: number): Cut {
    const holder = this.#holderOf(nodes, target)
    const index = holder?.index ?? nodes.findIndex((node) => !this.#stands(node, target))
    if (index === -1) return { kept: nodes, shadowed: [], carried: [] }
    const shadowed = nodes.slice(index)
    const carried = holder?.before ?? this.#asBefore(shadowed, target).flatMap((node) => this.#quotable(node))
    return { kept: nodes.slice(0, index), shadowed, carried: carried.map((node) => this.#withOffloads(node)) }
  }

  /**
   * The short cut: a message that the model still has word for word, as a node or inside a carry, keeps all that
   * stands before it, later summaries of earlier messages included.
   */
  #holderOf(
    nodes: readonly SurfaceNode[],
    target: number,
  ): { index: number; before: SurfaceNode[] } | undefined {
    if (this.#replacements.get(target)) return undefined
    // Origins ascend, so only the last node that starts at or before the target can hold it.
    const index = nodes.findLastIndex(({ origin }) => origin <= target)
    const node = nodes[index]
    if (!node) return undefined
    const messages = this.#carried.get(node.seq) ?? [node]
    const position = messages.findIndex(
      ({ seq, origin }) =>
        origin === target && (this.#replacements.get(seq)?.last ?? seq) === target && this.#isInPlace(seq),
    )
    return position === -1 ? undefined : { index, before: messages.slice(0, position) }
  }

  /** Whether the node was there before `target`, or is another version of something that was. */
  #stands({ seq }: SurfaceNode, target: number): boolean {
    return seq < target || (this.#isInPlace(seq) && (this.#replacements.get(seq)?.last ?? seq) < target)
  }

  /** An appended message, or a rewrite, edit or cut: these apply to the past as well. */
  #isInPlace(seq: number): boolean {
    const replacement = this.#replacements.get(seq)
    return !replacement || (replacement.kind !== 'summary' && !isTombstone(replacement))
  }

  /** Opens up each later replacement, and drops what was appended from `target` on. */
  #asBefore(nodes: readonly SurfaceNode[], target: number): SurfaceNode[] {
    const before: SurfaceNode[] = []
    const pending = nodes.toReversed()
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (this.#stands(node, target)) before.push(node)
      else if (node.origin < target)
        for (const part of this.#shadowed.get(node.seq)?.toReversed() ?? []) pending.push(part)
    }
    return before
  }

  /** A carry within a carry is flattened, and what only marks a removal is left out. */
  #quotable(node: SurfaceNode): readonly SurfaceNode[] {
    const replacement = this.#replacements.get(node.seq)
    if (replacement && (isTombstone(replacement) || replacement.kind === 'cut'))
      return this.carriedBy(node.seq)
    return isWorthQuoting(node) ? [node] : []
  }

  #noteOffloads(tombstone: SurfaceNode): void {
    const imagesOf = ({ message }: SurfaceNode) =>
      attachmentsOf(message).filter(({ type }) => type === 'image')
    const images = imagesOf(tombstone).values()
    for (const node of this.carriedBy(tombstone.seq)) {
      const offloaded = this.#offloaded.get(node.seq) ?? new Set()
      for (const index of imagesOf(node).keys())
        if (images.next().value?.offloaded === true) offloaded.add(index)
      if (offloaded.size > 0) this.#offloaded.set(node.seq, offloaded)
    }
  }

  #withOffloads(node: SurfaceNode): SurfaceNode {
    const indexes = this.#offloaded.get(node.seq)
    return indexes ? { ...node, message: offloadImages(node.message, indexes) } : node
  }
}
