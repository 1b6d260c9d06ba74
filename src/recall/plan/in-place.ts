/**
 * DSH lets one node take the place of any stretch of the surface. So a turn can be taken out, and a prompt or a result
 * be given in another version, without writing again all that follows. Nothing can be put between two nodes, though,
 * and a reply cannot be replaced. From the first place that needs either, a tombstone and copies take over.
 */
import { members } from '../../log/json.ts'
import { NOT_STARTED } from '../../log/rules/closers.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import { isDropMark } from '../format/drop-record.ts'
import { bodyOf, omissionsOf } from '../format/dropped-content.ts'
import { withoutSignatures } from '../format/signatures.ts'
import type { Drops } from '../tree/drops.ts'
import { identityOf } from '../tree/lineage.ts'
import type { Visibility } from '../tree/visibility.ts'
import type { Wanted } from './wanted.ts'

export interface InPlaceEdit {
  /** Neighbours on the surface. */
  readonly shadowed: SurfaceNode[]
  /** Another version of the one shadowed message, or a dropped turn's line. Without it, the nodes leave a gap. */
  readonly wanted?: Wanted
}

export interface InPlace {
  readonly edits: readonly InPlaceEdit[]
  /** How many of the messages that the surface has, and of those that it should have, are settled by the edits. */
  readonly settled: { readonly have: number; readonly want: number }
}

/** Whether two are the same message, with the same parts dropped, and signed alike. */
export function isSameVersion(a: Wanted, b: Wanted): boolean {
  return identityOf(a) === identityOf(b) && (a.message === b.message || versionOf(a) === versionOf(b))
}

/** `have` are those of `nodes` that make up the conversation, and `drops` is the set after the write. */
export function editsInPlace(
  visibility: Visibility,
  drops: Drops,
  nodes: readonly SurfaceNode[],
  have: readonly SurfaceNode[],
  want: readonly Wanted[],
): InPlace {
  const wantedIdentities = new Set(want.map(identityOf))
  const before = new Map(nodes.map((node, index) => [node, nodes[index - 1]]))
  const placeOf = ({ seq }: Wanted): number => visibility.extentOf(seq).first
  const edits: InPlaceEdit[] = []
  let next = 0
  const stopAt = (index: number): InPlace => ({ edits, settled: { have: index, want: next } })

  for (const [index, node] of have.entries()) {
    const wanted = want[next]
    if (wanted && identityOf(node) === identityOf(wanted)) {
      if (node.type === 'assistant/message' && !canStay(have, index, want, next)) return stopAt(index)
      if (!isSameVersion(node, wanted)) edits.push({ shadowed: [node], wanted })
      next++
    } else if (
      visibility.isDigest(node.seq) ||
      isDropMark(node.message) ||
      wantedIdentities.has(identityOf(node)) ||
      !visibility.turnDropOf(placeOf(node), drops)
    ) {
      // A summary goes or comes back, or something has to come before this node. Only a dropped turn may leave a gap,
      // because nothing else is looked for again if the write is torn after it.
      return stopAt(index)
    } else if (wanted && isDropMark(wanted.message) && placeOf(wanted) === placeOf(node)) {
      // This is the prompt of a dropped turn, and the line about files takes its place.
      edits.push({ shadowed: [node], wanted })
      next++
    } else {
      const last = edits.at(-1)
      const isGap = last && (!last.wanted || isDropMark(last.wanted.message))
      if (isGap && last.shadowed.at(-1) === before.get(node)) last.shadowed.push(node)
      else edits.push({ shadowed: [node] })
    }
  }
  return stopAt(have.length)
}

/** A reply cannot be replaced. And it can stay only with its results, since a copy of one needs a copy of its call. */
function canStay(have: readonly Wanted[], reply: number, want: readonly Wanted[], wanted: number): boolean {
  for (let offset = 0; ; offset++) {
    const [old, next] = [have[reply + offset], want[wanted + offset]]
    if (offset > 0 && old?.type !== 'tool/result' && next?.type !== 'tool/result') return true
    if (!old || !next || identityOf(old) !== identityOf(next)) return false
    // DSH checks the result that it wrote for a call which never started so closely that only a copy can differ.
    const isFixed = offset === 0 || members(old.data?.error).code === NOT_STARTED.code
    if (isFixed && !isSameVersion(old, next)) return false
  }
}

function versionOf({ type, message }: Wanted): string | boolean {
  return type === 'assistant/message'
    ? withoutSignatures(message.source) === message.source
    : omissionsOf(bodyOf(message))
}
