/** What people are told about a session that opens but fails on every turn. `repair/stuck` works it out. */
import type { ContextItem } from './context.ts'

export const CAUSES = {
  'lost-image': 'An image of this conversation is gone from DSH’s store, or damaged there.',
  'refused-image': 'The provider most likely refuses an image, which every turn sends again.',
  'bad-call': 'The model wrote a tool call whose arguments are not JSON, and every turn sends it again.',
  'malformed-message':
    'Every turn sends a message that is empty or malformed, which strict providers refuse.',
  'too-long': 'The conversation is too long for this model.',
  'new-output': 'The failures began with a tool’s output, which every turn sends again.',
  'new-prompt': 'The failures began with a message, which every turn sends again.',
  'last-reply': 'Other messages fail as well, so the cause is most likely the last turn that had a reply.',
  'lost-folder': 'The session’s folder has been moved or deleted. Put it back, or create it again.',
  key: 'The provider does not accept your key. Nothing in the conversation needs to change.',
  quota: 'Your balance or rate limit is used up. Nothing in the conversation needs to change.',
  model: 'The chosen model is not available, or is not the one that replied last. Choose another.',
  provider: 'The provider or the network is failing. Nothing in the conversation needs to change.',
  unknown:
    'Nothing in the conversation explains the failures. Try a new session, to see whether that fails too.',
} as const

export type Cause = keyof typeof CAUSES

export interface Diagnosis {
  readonly cause: Cause
  /** How many turns have failed since the last reply. It is 0 if the cause was found before any did. */
  readonly failedTurns: number
  /** The parts that hold the cause. Empty if it lies outside the conversation. */
  readonly suspects: readonly ContextItem[]
  /** Drop every suspect, or recall the first. Absent if neither is possible. */
  readonly cure?: 'drop' | 'recall'
  /** The id of the prompt to send again after a drop. */
  readonly retry?: string
}
