/** How an exported page lays out a conversation: which passages it has, and under which attempt each one stands. */
import { isTombstone } from '../recall/tree/replacements.ts'
import { attemptsOf } from './attempts.ts'
import type { Conversation } from './conversation.ts'
import { noticeOf } from './notice.ts'
import { type Passage, readingOrder } from './reading-order.ts'

/** The parent of a first prompt. */
const START = -1

/** A prompt at which the reader can choose. Unlike an attempt, it may be one that another plugin cut out. */
export interface Branch {
  readonly seq: number
  readonly parent: number
  /** The prompts with the same parent, oldest first, and its index among them. */
  readonly siblings: readonly number[]
  readonly index: number
  /** How many prompts the attempt holds, its own included. */
  readonly turns: number
  /** Whether it is the one shown after its parent, until the reader picks another. */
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
  const attempts = attemptsOf(visibility)
  const branches = new Map<number, Branch>()
  for (const [parent, siblings] of children) {
    // Go on with the prompt that was set aside together with its parent, or that is current like it.
    const leaver = leftBy(parent)
    const next = siblings.findLast((seq) => leftBy(seq) === leaver) ?? (leaver && siblings.at(-1))
    for (const [index, seq] of siblings.entries())
      branches.set(seq, {
        seq,
        parent,
        siblings,
        index,
        turns: attempts.get(seq)?.turns ?? 1,
        isDefault: seq === next,
      })
  }

  // The page has no other way into attempts that come after the last prompt, so those get a notice even if an undo left them.
  const shows = children.get(promptOver(Infinity))?.at(-1)
  const noticeSeq = noticeOf(visibility)?.seq ?? (shows && leftBy(shows))

  const passages = new Map<Passage, number>()
  let current = START
  for (const passage of all) {
    const { seq, kind, visible } = passage
    if (branches.has(seq) && leftBy(seq) === undefined) current = seq
    if (seq === noticeSeq) passages.set(passage, promptOver(Infinity))
    else if (kind === 'drop' || kind === 'put-back' ? visible : kind !== 'recall' && kind !== 'undo')
      passages.set(passage, visible ? current : promptOver(seq))
  }
  return { passages, branches, notice: noticeSeq === undefined ? undefined : { seq: noticeSeq, shows } }
}
