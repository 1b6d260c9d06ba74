/** Checks a rule of the caller's own after every move of generated histories. */
import type { Move } from './script.ts'
import { Counterexample, type SearchOptions, callPlugin, forAllHistories } from './search.ts'
import type { Story } from './story.ts'
import { type Appender, appendAsPlugin, assertOpens, assertPriced } from './survival.ts'

/** It fails by throwing, or by returning false. To try something out, it goes on with `story.copy()`. */
export type Invariant = (story: Story, move: Move) => boolean | void | Promise<boolean | void>

export interface InvariantOptions extends SearchOptions {
  /** Appends these events too, at any number of places among the other moves. */
  readonly plugin?: Appender
}

/** The story ends with the move after which the invariant failed. `cause` is what it threw. */
export class BrokenInvariant extends Counterexample {
  override readonly name = 'BrokenInvariant'
  readonly move: Move

  constructor(story: Story, move: Move, cause: unknown) {
    const reason = cause instanceof Error ? cause.message : String(cause)
    super(`The invariant fails after the move "${move.kind}".\n${reason}`, story, { cause })
    this.move = move
  }
}

/**
 * Rejects with a `BrokenInvariant` for the shortest history that it finds to break the invariant. With a plugin it also
 * rejects with a `BrokenLaw` if the log no longer opens, and with an `Error` if the plugin never wrote.
 */
export async function assertInvariant(invariant: Invariant, options: InvariantOptions = {}): Promise<void> {
  const { plugin } = options
  let hasWritten = false
  await forAllHistories({ ...options, pluginMoves: plugin !== undefined }, async (script) => {
    for (const { story, move } of script.steps()) {
      const drafts = plugin && move.kind === 'plugin' ? await callPlugin(plugin, story) : []
      hasWritten ||= drafts.length > 0
      appendAsPlugin(story, drafts)
      if (plugin) assertOpens(story)
      assertPriced(story, drafts)
      try {
        if ((await invariant(story, move)) === false) throw new Error('It returned false.')
      } catch (error) {
        throw new BrokenInvariant(story, move, error)
      }
    }
  })
  if (plugin && !hasWritten)
    throw new Error('The plugin appended nothing in any history, so it was not tested.')
}
