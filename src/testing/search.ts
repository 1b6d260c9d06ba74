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

export async function forAllHistories(
  options: SearchOptions,
  check: (script: Script) => Promise<void>,
): Promise<void> {
  const { numRuns = 100, seed = 1 } = options
  await fc.assert(fc.asyncProperty(histories(options), check), { numRuns, seed }).catch((error: Error) => {
    throw error.cause instanceof Counterexample ? error.cause : error
  })
}
