import type { PromptSource } from '../../recall/tree/prompts.ts'
import type { Conversation } from './conversation.ts'

/** Where a prompt stands in the tree of attempts. */
export interface PromptPlace {
  readonly source: PromptSource
  /** The seq of the prompt before it in the conversation. */
  readonly parent: number | null
  /** Its place, from 1, among the prompts with the same parent, and how many those are. */
  readonly attempt: number
  readonly attempts: number
}

/** By seq. A prompt that another plugin cut out is no attempt, and is not among them. */
export function promptPlaces({ visibility }: Conversation): Map<number, PromptPlace> {
  const places = new Map<number, PromptPlace>()
  for (const siblings of Map.groupBy(visibility.allAttempts, ({ parent }) => parent).values()) {
    for (const [index, { seq, source, parent = null }] of siblings.entries())
      places.set(seq, { source, parent, attempt: index + 1, attempts: siblings.length })
  }
  return places
}
