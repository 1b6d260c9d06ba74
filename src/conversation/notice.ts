import type { Visibility } from '../recall/tree/visibility.ts'

/** The line that stands where messages were recalled, and offers to show them or bring them back. */
export interface RecallNotice {
  /** The tombstone, in whose place the notice stands. */
  readonly seq: number
  /** What an undo takes as its `boundary`. */
  readonly boundary: number
  /** The recalled prompt; null if the recall began at a reply. */
  readonly messageId: string | null
  readonly turns: number
}

/** A recall has a notice until the next prompt is sent, so there is at most one. After that, the switcher takes over. */
export function noticeOf(visibility: Visibility): RecallNotice | undefined {
  const torn = visibility.unfinished
  if (torn && torn.kind !== 'recall') {
    // A crash cut an undo or a drop short, so the notice offers what has not come back yet.
    const { restored } = visibility.effect(torn.target)
    return {
      seq: torn.seq,
      boundary: torn.target,
      messageId: restored[0]?.id ?? null,
      turns: restored.length,
    }
  }
  const [recall] = visibility.recalls(visibility.promptOver(Infinity)?.seq)
  if (!recall) return undefined
  const { seq, target } = recall
  const { removed } = visibility.effect(target, seq)
  const messageId = removed[0]?.seq === target ? removed[0].id : null
  return { seq, boundary: seq, messageId, turns: removed.length }
}
