/** Hands text back to the composer of each session. */
import type { Block } from '../../../log/events.ts'
import type { Context } from '../dsh/types.ts'
import type { Word } from '../locale/words.ts'
import { type Returning, SessionDraft } from './session-draft.ts'
import type { Warnings } from './warnings.ts'

export class Drafts {
  readonly #ctx: Context
  readonly #warnings: Warnings
  readonly #sessions = new Map<string, SessionDraft>()
  #isLoaded = true

  constructor(ctx: Context, warnings: Warnings) {
    this.#ctx = ctx
    this.#warnings = warnings
    ctx.effect(() => () => {
      this.#isLoaded = false
      for (const draft of this.#sessions.values()) draft.close()
    })
  }

  /**
   * The messages go after what the user has typed, and before any that came back earlier.
   * `reason` is shown until the draft is sent or cleared.
   */
  restore(sessionId: string, messages: readonly Returning[], reason?: Word): void {
    this.#of(sessionId).restore(messages, reason)
  }

  /** Saves what a write is about to take from the user, until it is called again. After a reload, that comes back. */
  expect(sessionId: string, messages: readonly Returning[]): void {
    this.#of(sessionId).expect(messages)
  }

  /** Takes a recalled prompt out again, if `restore` put it there and it has not been changed since. */
  withdraw(sessionId: string, prompt: readonly Block[]): void {
    this.#of(sessionId).withdraw(prompt)
  }

  focus(sessionId: string): void {
    this.#of(sessionId).focus()
  }

  /** Call it when a session comes into view. DSH 0.2 gives it a new composer each time. */
  visit(sessionId: string): void {
    this.#of(sessionId).follow()
  }

  #of(sessionId: string): SessionDraft {
    const draft = this.#sessions.get(sessionId) ?? new SessionDraft(this.#ctx, sessionId, this.#warnings)
    this.#sessions.set(sessionId, draft)
    // A request may end after the plugin has been turned off. Its text is then saved for the next time.
    if (!this.#isLoaded) draft.close()
    return draft
  }
}
