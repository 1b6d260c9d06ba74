/** Reads a `History` that is already in memory: the whole conversation, or one attempt. */
import type { Block } from '../log/events.ts'
import type { TypedEvent } from '../log/typed.ts'
import { bodyOf, withBody, withoutDropped } from '../recall/format/dropped-content.ts'
import type { History } from '../recall/tree/history.ts'
import { type SeqSpan, countBelow } from '../recall/tree/spans.ts'
import { type Conversation, type Entry, isSpoken } from './conversation.ts'
import { saidIn } from './parts.ts'
import { ConversationReader, type ReaderOptions } from './reader.ts'
import type { Turn } from './turns.ts'

export interface Transcript {
  /**
   * Prompts, replies with their tool calls, tool results, summaries and reports, oldest first. Each has its `said`.
   * A message that another plugin edited keeps its seq and id, and has the new text.
   */
  readonly entries: readonly Entry[]
  /** The turns that hold those entries, each with its model, its tokens and how it ended. */
  readonly turns: readonly Turn[]
}

/** The whole log as a conversation. It has no stays. */
export function conversationOf(history: History, options?: ReaderOptions): Conversation {
  return read(history, history.events, options)
}

/** A message's blocks as people are shown them: as typed or last edited, with a line for each part that is dropped. */
export function shownContentOf(history: History, seq: number): readonly Block[] {
  const content = history.contentOf(seq)
  const message = history.messageAt(seq)
  const dropped = history.visibility.drops.ofMessage(seq)
  if (!message || !dropped) return content
  const whole = { ...message, content }
  return withBody(whole, withoutDropped(bodyOf(whole), dropped)).content
}

/**
 * What was said in these parts of the log, whether or not they are set aside. What another plugin cut out is left
 * out, and so is what is dropped, unless it is asked for. `Visibility.spansOf` gives the spans of an attempt, and
 * `Visibility.effect` those that a recall removed.
 */
export function transcriptOf(
  history: History,
  spans: readonly SeqSpan[],
  { includeDropped = false } = {},
): Transcript {
  const { visibility } = history
  const events = spans.flatMap((span) => [...turnOpenAt(history, span.from), ...history.eventsIn([span])])
  const { entries, turns } = read(history, [...new Set(events)], {
    includeRecalled: true,
    keep: ({ seq }, message) =>
      saidIn({ ...message, content: includeDropped ? history.contentOf(seq) : shownContentOf(history, seq) }),
  })
  const isOut = (seq: number): boolean =>
    includeDropped ? visibility.isCut(seq) : visibility.takenOutBy(seq) !== undefined
  const shown = entries.filter((entry) => isSpoken(entry) && entry.kind !== 'edit' && !isOut(entry.seq))
  const holdsEntry = ({ seq, end }: Turn, index: number): boolean =>
    countBelow(shown, seq) < countBelow(shown, end?.seq ?? turns[index + 1]?.seq ?? Infinity)
  return { entries: shown, turns: turns.filter(holdsEntry) }
}

function read(history: History, events: readonly TypedEvent[], options?: ReaderOptions): Conversation {
  const reader = new ConversationReader(history.header, options, history.visibility)
  for (const event of events) reader.add(event)
  return reader.finish()
}

/** A span begins at a message, so the start of that message's turn lies before the span. */
function turnOpenAt({ events }: History, seq: number): TypedEvent[] {
  for (let index = countBelow(events, seq) - 1; index >= 0; index--) {
    const event = events[index] as TypedEvent
    if (event.type === 'turn/start') return [event]
    if (event.type === 'turn/end') break
  }
  return []
}
