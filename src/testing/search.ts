/** The search for a history that fails, and for the shortest such. */
import * as fc from 'fast-check'
import { type HistoryOptions, histories } from './arbitraries.ts'
import type { Script } from './script.ts'
import type { Story } from './story.ts'

export interface SearchOptions extends HistoryOptions {
  /** How many histories to try. The default is 100. */
  readonly numRuns?: number
  /** The default is fixed, so that a test gives the same verdict every time. */
  readonly seed?: number
}

/** A failure whose message ends with the story that leads to it. */
export class Counterexample extends Error {
  /** The calls that build the log, as code. */
  readonly story: string

  constructor(message: string, story: Story, options?: ErrorOptions) {
    super(`${message}\n\n${story.toString()}`, options)
    this.story = story.toString()
  }
}

/** What the caller's own code threw is thrown on as it is, with the shortest story that leads to it. */
class OwnError extends Counterexample {}

export async function callPlugin<Result>(
  plugin: (story: Story) => Result | Promise<Result>,
  story: Story,
): Promise<Result> {
  try {
    return await plugin(story)
  } catch (cause) {
    throw new OwnError(`Your function threw ${String(cause)}`, story, { cause })
  }
}

export async function forAllHistories(
  options: SearchOptions,
  check: (script: Script) => Promise<void>,
): Promise<void> {
  const { numRuns = 100, seed = 1 } = options
  await fc.assert(fc.asyncProperty(histories(options), check), { numRuns, seed }).catch((error: Error) => {
    const failure = error.cause instanceof Counterexample ? error.cause : error
    throw failure instanceof OwnError && failure.cause instanceof Error
      ? withStory(failure.cause, failure.story)
      : failure
  })
}

/** Node prints an error's stack and test runners its message, so both get the story. */
function withStory(error: Error, story: string): Error {
  const message = `${error.message}\n\n${story}`
  return Object.assign(error, { story, message, stack: error.stack?.replace(error.message, () => message) })
}
