import type { Block } from '../log/events.ts'

/** What a recall or an undo would do, for the person who has to confirm it. */
export interface Preview {
  readonly action: 'recall' | 'undo'
  /** The seq of the target: a message for a recall, a tombstone for an undo. */
  readonly boundary: number
  /** The id of the newest visible human message. Send it back as `expectLast`. */
  readonly last: string | null
  /** How many human messages leave the conversation. */
  readonly removedTurns: number
  /** How many human messages come back. */
  readonly restoredTurns: number
  /** The recalled human message as it was typed; for an undo, the one that comes back. */
  readonly prompt: readonly Block[] | null
  /** Earlier messages that the model will get as a quoted transcript. */
  readonly carry: { readonly messages: number; readonly tokens: number } | null
  /** What the removed turns did, and no recall takes back. */
  readonly stays: {
    readonly files: readonly string[]
    readonly commands: readonly string[]
    readonly planMode: boolean
    readonly goal: string | null
  }
}
