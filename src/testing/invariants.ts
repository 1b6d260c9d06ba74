/** Checks a rule of the caller's own after every move of generated histories. */
import type { Move } from './script.ts'
import { Counterexample, type SearchOptions, forAllHistories } from './search.ts'
import type { Story } from './story.ts'
import { type Appender, appendAsPlugin } from './survival.ts'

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

/** Rejects with a `BrokenInvariant` for the shortest history that it finds to break the invariant. */
export function assertInvariant(invariant: Invariant, options: InvariantOptions = {}): Promise<void> {
  const { plugin } = options
  return forAllHistories({ ...options, pluginMoves: plugin !== undefined }, async (script) => {
    for (const { story, move } of script.steps()) {
      if (plugin && move.kind === 'plugin') appendAsPlugin(story, await plugin(story))
      try {
        if ((await invariant(story, move)) === false) throw new Error('It returned false.')
      } catch (error) {
        throw new BrokenInvariant(story, move, error)
      }
    }
  })
}
