import type { Message } from '../../log/events.ts'
import { members } from '../../log/json.ts'
import type { TypedEvent } from '../../log/typed.ts'
import type { Fold } from '../../surface-fold/fold.ts'
import type { SurfaceChange, SurfaceNode } from '../../surface-fold/surface.ts'
import { isDropMark } from '../format/drop-record.ts'
import { bodyOf, omissionsOf, withAttachmentsBack, withBody } from '../format/dropped-content.ts'
import { hasTranscript, isCopy, isCopyId, isFilesLine, isWake, originalId } from '../format/tombstone.ts'
import type { Visibility } from './visibility.ts'
import { type Replacement, isOfDrop, isTombstone } from './replacements.ts'

/** The same for a message and all of its copies and versions. The lines that recalls leave about files are one message. */
export function identityOf({ message }: Pick<SurfaceNode, 'message'>): string {
  if (!isFilesLine(message)) return originalId(message.id)
  return isDropMark(message) ? 'the line of a dropped turn' : 'the line of a recall'
}

/** What a `Lineage` needs of the `History` that owns it. */
interface IndexedLog {
  readonly visibility: Visibility
  readonly fold: Fold
  messageAt(seq: number): Message | undefined
}

/** Keeps the nodes that each replacement removed, so that the surface of any earlier moment can be worked out. */
export class Lineage {
  /** Every summary and carry of the log, oldest first. */
  readonly digests: SurfaceNode[] = []
  readonly #history: IndexedLog
  readonly #shadowed = new Map<number, readonly SurfaceNode[]>()
  /** By identity: the pruned, offloaded or edited version of a message, or the mark of the cut that took it out. */
  readonly #successors = new Map<string, SurfaceNode>()

  constructor(history: IndexedLog) {
    this.#history = history
  }

  /** Takes the next change of the surface, with its meaning if it is a replacement. */
  add(change: SurfaceChange, replacement: Replacement | undefined): void {
    const { visibility } = this.#history
    if (change.kind === 'project')
      for (const node of change.nodes) this.#successors.set(identityOf(node), this.#asIfWhole(node, node))
    if (change.kind !== 'replace') return
    const { shadowed } = change
    this.#shadowed.set(change.node.seq, shadowed)
    if (visibility.isDigest(change.node.seq)) this.digests.push(change.node)
    if (!replacement || isTombstone(replacement) || isOfDrop(replacement) || replacement.kind === 'summary')
      return

    const node = replacement.kind === 'cut' ? change.node : this.#asIfWhole(change.node, shadowed[0])
    const gone = [node, ...this.said(shadowed).filter(({ message }) => !isFilesLine(message))]
    for (const old of gone) {
      this.#successors.set(identityOf(old), node)
      const original = visibility.replacementAt(visibility.originalOf(old.seq))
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
      const replacement = this.#history.visibility.replacementAt(seq)
      const isMark =
        replacement && (isTombstone(replacement) || isOfDrop(replacement)) && !isCopyId(message.id)
      return isMark ? isFilesLine(message) || hasTranscript(message) : !isWake(message)
    })
  }

  /** What had been said just before the event at `seq`. Each message is whole, and in the version that is in force now. */
  saidBefore(seq: number, nodes = this.#history.fold.nodes.toArray()): SurfaceNode[] {
    return this.#allInForce(this.surfaceBefore(seq, nodes))
  }

  /** The surface just before the event at `seq`, as it was then. */
  surfaceBefore(seq: number, nodes: readonly SurfaceNode[]): SurfaceNode[] {
    const then: SurfaceNode[] = []
    const pending = nodes.toReversed()
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (node.seq < seq) then.push(node)
      else if (node.origin < seq)
        for (const part of this.#partsBefore(node, seq).reverse()) pending.push(part)
    }
    return then
  }

  /** The same for the messages that these events appended, whether they are on the surface or not. */
  saidIn(events: readonly TypedEvent[]): SurfaceNode[] {
    const { visibility } = this.#history
    const nodes = events.flatMap((event) => {
      const { seq, type, surfaceOp, data } = event
      const message =
        surfaceOp === 'append' && !isCopy(event) && !visibility.isCut(seq) && this.#history.messageAt(seq)
      return message ? { seq, type, origin: seq, message, data: members(data) } : []
    })
    return this.#allInForce(nodes)
  }

  /** The same for the messages that a summary or a carry tells of. */
  partsOf(digest: Pick<SurfaceNode, 'seq'>): SurfaceNode[] {
    const { visibility } = this.#history
    const original = visibility.replacementAt(visibility.originalOf(digest.seq))
    if (!original) return []
    if (original.kind === 'summary') return this.#allInForce(this.#shadowed.get(original.seq) ?? [])
    // A carry quotes the conversation up to its target, from the first node that it replaced.
    const said = this.saidBefore(original.target)
    return said.slice(said.findLastIndex(({ seq }) => visibility.extentOf(seq).first < original.first) + 1)
  }

  /** The message of which the node holds a copy, or else its own. */
  originalOf({ seq, message }: Pick<SurfaceNode, 'seq' | 'message'>): Message {
    return this.#history.messageAt(this.#history.visibility.originalOf(seq)) ?? message
  }

  /** Origins ascend along the surface, so the parts that were appended at `seq` or later are all at the end. */
  #partsBefore(node: SurfaceNode, seq: number): SurfaceNode[] {
    const parts = this.#shadowed.get(node.seq) ?? []
    const end = parts.findIndex(({ origin }) => origin >= seq)
    return parts.slice(0, end === -1 ? undefined : end)
  }

  #allInForce(nodes: readonly SurfaceNode[]): SurfaceNode[] {
    let cutOfReply: SurfaceNode | undefined
    const inForce = nodes.map((node) => {
      // If another plugin has cut a reply, its results go too. The cut may not have met them all: after a crash, DSH
      // writes a result of its own for a call that was interrupted.
      const now = (node.type === 'tool/result' && cutOfReply) || this.#inForce(node)
      if (node.type === 'assistant/message') cutOfReply = now.type === node.type ? undefined : now
      return now
    })
    // The messages that one cut took out all lead to its one mark.
    return this.said(inForce.filter((node, index) => node !== inForce[index - 1]))
  }

  #inForce(node: SurfaceNode): SurfaceNode {
    let now = node
    for (let next = this.#successors.get(identityOf(now)); next && next !== now;) {
      now = next
      next = this.#successors.get(identityOf(now))
    }
    if (now === node && this.#lacksParts(node))
      return { ...node, message: withBody(node.message, bodyOf(this.originalOf(node))) }
    // A version may have been made of another copy, whose call ids differ.
    const isVersion = now !== node && now.type === 'tool/result' && node.type === 'tool/result'
    return isVersion ? { ...node, message: { ...node.message, content: now.message.content } } : now
  }

  /** A new version that was made of `old` while an attachment was dropped must not lose that attachment for good. */
  #asIfWhole(version: SurfaceNode, old: SurfaceNode | undefined): SurfaceNode {
    if (!old || !this.#lacksParts(old)) return version
    const whole = bodyOf(this.#inForce(old).message)
    const body = withAttachmentsBack(bodyOf(version.message), whole, version.type === 'user/message')
    return { ...version, message: withBody(version.message, body) }
  }

  #lacksParts({ message }: SurfaceNode): boolean {
    return !this.#history.visibility.drops.isUnused && omissionsOf(bodyOf(message)) !== ''
  }
}
