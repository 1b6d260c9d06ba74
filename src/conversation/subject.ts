/** The part of a log that a reader means when it names an attempt or a recall. */
import type { History } from '../recall/tree/history.ts'
import { isRecallable } from '../recall/tree/prompts.ts'
import { isTombstone } from '../recall/tree/replacements.ts'
import type { SeqSpan } from '../recall/tree/spans.ts'

/**
 * For a prompt or a reply, that message and all that followed it, as it is now or as it was left. For a tombstone,
 * what it removed. Undefined for any other seq.
 */
export function spansAt(history: History, seq: number): readonly SeqSpan[] | undefined {
  const { visibility } = history
  const replacement = visibility.replacementAt(seq)
  if (replacement && isTombstone(replacement)) return visibility.effect(replacement.target, seq).leaving
  const event = history.eventAt(visibility.appendedOf(seq))
  return event && isRecallable(event) ? visibility.spansOf(event.seq) : undefined
}

/** The turn of the prompt at `seq`, as far as it was dropped. Undefined if that turn is not dropped. */
export function spansOfDroppedTurn({ visibility }: History, seq: number): readonly SeqSpan[] | undefined {
  const drop = visibility.turnDropOf(seq)
  const attempt = visibility.attemptsAt(seq).find((other) => other.seq === seq)
  return drop && attempt && visibility.pathBefore(attempt.leftBy ?? Infinity).spansOfTurn(seq, drop.by)
}

/** The attempt that holds the prompt at `seq`, from the point where it parts from the one that holds `otherSeq`. */
export function spansApart({ visibility }: History, seq: number, otherSeq: number): readonly SeqSpan[] {
  const endOf = (prompt: number): number =>
    visibility.attemptsAt(prompt).find((attempt) => attempt.seq === prompt)?.leftBy ?? Infinity
  return visibility.effect(endOf(otherSeq), endOf(seq)).leaving
}
