/** Which passages the page's conversation has, and under which attempt each stands. */
import { isTombstone } from '../../../recall/tree/replacements.ts'
import type { Conversation } from '../../conversation/conversation.ts'
import { type Passage, readingOrder } from '../reading-order.ts'

/** Stands for the prompt before the first. */
const START = -1

export interface Branch {
  readonly seq: number
  readonly parent: number
  /** The prompts with the same parent, oldest first, and its index among them. */
  readonly siblings: readonly number[]
  readonly index: number
  /** How many prompts the attempt holds, its own included. */
  readonly turns: number
  /** It is shown after its parent until the reader picks another. */
  readonly isDefault: boolean
}

export interface Outline {
  /** In reading order, each with the seq of the prompt that it is, or that it follows. */
  readonly passages: ReadonlyMap<Passage, number>
  /** By seq. Empty unless recalled text was asked for. */
  readonly branches: ReadonlyMap<number, Branch>
  /** The tombstone that stands for a recall after which nothing was sent, and the prompt that it can show. */
  readonly notice?: { readonly seq: number; readonly shows?: number }
}

export function outlineOf(conversation: Conversation): Outline {
  const { visibility, includesRecalled } = conversation
  const all = readingOrder(conversation)
  const promptOver = (seq: number): number => (includesRecalled && visibility.promptOver(seq)?.seq) || START
  const leftBy = (seq: number): number | undefined => {
    const remover = visibility.removerOf(seq)
    return remover && isTombstone(remover) ? remover.seq : undefined
  }

  const prompts = all
    .filter(({ seq, kind }) => kind === 'message' && promptOver(seq) === seq)
    .map(({ seq }) => seq)
  const children = Map.groupBy(prompts, (seq) => visibility.promptBefore(seq)?.seq ?? START)
  const lengths = new Map(visibility.allAttempts.map(({ seq, turns }) => [seq, turns]))
  const branches = new Map<number, Branch>()
  for (const [parent, siblings] of children) {
    const leaver = leftBy(parent)
    const next = siblings.findLast((seq) => leftBy(seq) === leaver) ?? (leaver && siblings.at(-1))
    for (const [index, seq] of siblings.entries())
      branches.set(seq, {
        seq,
        parent,
        siblings,
        index,
        turns: lengths.get(seq) ?? 1,
        isDefault: seq === next,
      })
  }

  // As in the plugin, a notice stands only until something is sent in its place. Then the count takes over.
  const shows = children.get(promptOver(Infinity))?.at(-1)
  const [recall] = visibility.recalls(visibility.promptOver(Infinity)?.seq)
  const noticeSeq = recall?.seq ?? (shows && leftBy(shows))

  const passages = new Map<Passage, number>()
  let current = START
  for (const passage of all) {
    const { seq, kind, visible } = passage
    if (branches.has(seq) && leftBy(seq) === undefined) current = seq
    if (seq === noticeSeq) passages.set(passage, promptOver(Infinity))
    else if (kind !== 'recall' && kind !== 'undo') passages.set(passage, visible ? current : promptOver(seq))
  }
  return { passages, branches, notice: noticeSeq === undefined ? undefined : { seq: noticeSeq, shows } }
}
