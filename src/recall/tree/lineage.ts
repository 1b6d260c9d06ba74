import type { SurfaceChange, SurfaceNode } from '../../surface-fold/surface.ts'
import { type Replacement, isTombstone } from './replacements.ts'
import type { Visibility } from './visibility.ts'
import { hasTranscript, isFilesLine, isWake, originalId } from '../format/tombstone.ts'

/** The same for a message and all of its copies and versions. All lines about files are one message. */
export function identityOf({ message }: Pick<SurfaceNode, 'message'>): string {
  return isFilesLine(message) ? '' : originalId(message.id)
}

/** What each replacement removed, so that the fold can be stepped back. */
export class Lineage {
  readonly #visibility: Visibility
  readonly #shadowed = new Map<number, readonly SurfaceNode[]>()
  /** By identity: the pruned, offloaded or edited version of a message, or the mark of the cut that took it out. */
  readonly #successors = new Map<string, SurfaceNode>()

  constructor(visibility: Visibility) {
    this.#visibility = visibility
  }

  /** Takes the next change of the surface, with its meaning if it is a replacement. */
  add(change: SurfaceChange, replacement: Replacement | undefined): void {
    if (change.kind === 'project')
      for (const node of change.nodes) this.#successors.set(identityOf(node), node)
    if (change.kind !== 'replace') return
    const { node, shadowed } = change
    this.#shadowed.set(node.seq, shadowed)
    if (!replacement || isTombstone(replacement) || replacement.kind === 'summary') return

    const gone = [node, ...this.said(shadowed).filter(({ message }) => !isFilesLine(message))]
    for (const old of gone) {
      this.#successors.set(identityOf(old), node)
      const original = this.#visibility.replacementAt(this.#visibility.originalOf(old.seq))
      if (replacement.kind === 'cut' && original?.kind === 'summary')
        for (const part of this.said(this.#shadowed.get(original.seq) ?? [])) gone.push(part)
    }
  }

  /**
   * The nodes that make up the conversation. System and developer messages are left out, since DSH sends the current
   * ones, and so is whatever only marks the place of a removal.
   */
  said(nodes: readonly SurfaceNode[]): SurfaceNode[] {
    return nodes.filter(({ seq, type, message }) => {
      if (type === 'tool/result') return true
      if (type === 'system/message' || type === 'developer/message' || message.content.length === 0)
        return false
      const replacement = this.#visibility.replacementAt(seq)
      if (replacement && isTombstone(replacement)) return isFilesLine(message) || hasTranscript(message)
      return !isWake(message)
    })
  }

  /** What had been said just before the event at `seq`, each message in the version that is in force now. */
  saidBefore(nodes: readonly SurfaceNode[], seq: number): SurfaceNode[] {
    const then: SurfaceNode[] = []
    const pending = nodes.toReversed()
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (node.seq < seq) then.push(node)
      else if (node.origin < seq)
        for (const part of this.#partsBefore(node, seq).reverse()) pending.push(part)
    }
    let cutOfReply: SurfaceNode | undefined
    const inForce = then.map((node) => {
      // A result goes with its reply, also one that the cut did not meet, such as DSH's for an interrupted call.
      const now = (node.type === 'tool/result' && cutOfReply) || this.#inForce(node)
      if (node.type === 'assistant/message') cutOfReply = now.type === node.type ? undefined : now
      return now
    })
    // The messages that one cut took out all lead to its one mark.
    return this.said(inForce.filter((node, index) => node !== inForce[index - 1]))
  }

  /** Origins ascend, so what was appended later is never looked at. */
  #partsBefore(node: SurfaceNode, seq: number): SurfaceNode[] {
    const parts = this.#shadowed.get(node.seq) ?? []
    const end = parts.findIndex(({ origin }) => origin >= seq)
    return parts.slice(0, end === -1 ? undefined : end)
  }

  #inForce(node: SurfaceNode): SurfaceNode {
    let now = node
    for (let next = this.#successors.get(identityOf(now)); next && next !== now;) {
      now = next
      next = this.#successors.get(identityOf(now))
    }
    // A version may have been made of another copy, whose call ids differ.
    const isVersion = now !== node && now.type === 'tool/result' && node.type === 'tool/result'
    return isVersion ? { ...node, message: { ...node.message, content: now.message.content } } : now
  }
}
