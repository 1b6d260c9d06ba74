/** Reads a `History` that is already in memory: the whole conversation, or one attempt. */
import type { TypedEvent } from '../log/typed.ts'
import type { History } from '../recall/tree/history.ts'
import { type SeqSpan, countBelow } from '../recall/tree/spans.ts'
import { type Conversation, type Entry, isSpoken, takenOutBy } from './conversation.ts'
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

/**
 * What was said in these parts of the log, whether or not they are set aside. What is out of every attempt is left
 * out. `Visibility.spansOf` gives the spans of an attempt, and `Visibility.effect` those that a recall removed.
 */
export function transcriptOf(history: History, spans: readonly SeqSpan[]): Transcript {
  const { visibility } = history
  const events = spans.flatMap((span) => [...turnOpenAt(history, span.from), ...history.eventsIn([span])])
  const { entries, turns } = read(history, [...new Set(events)], {
    includeRecalled: true,
    keep: ({ seq }, message) => saidIn({ ...message, content: history.contentOf(seq) }),
  })
  const shown = entries.filter(
    (entry) => isSpoken(entry) && entry.kind !== 'edit' && !takenOutBy(visibility, entry.seq),
  )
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
