/** The tree of attempts as people see it. Every switcher, list and drawing of attempts is made from this. */
import type { Attempt } from '../recall/tree/attempts.ts'
import type { Visibility } from '../recall/tree/visibility.ts'

interface CountedAttempt extends Attempt {
  /** How many turns it holds, its own included: now if it is current, or else when it was set aside. */
  readonly turns: number
}

export interface PlacedAttempt extends CountedAttempt {
  /** The attempts that begin at the same point, oldest first. It is among them, at `index`. */
  readonly siblings: readonly CountedAttempt[]
  readonly index: number
}

/**
 * Every attempt by the seq of its prompt, in the order of the log. A prompt that was cut out is in no attempt, so it
 * is not among them. It can still be the `parent` of one. A dropped prompt is among them, but counts in no `turns`.
 */
export function attemptsOf(visibility: Visibility): Map<number, PlacedAttempt> {
  // The prompts that one tombstone set aside form one line of conversation, and so do the current ones.
  const turnsByLine = new Map<number | undefined, number>()
  const all = visibility.allAttempts
    .toReversed()
    .map((attempt) => {
      const turns = (turnsByLine.get(attempt.leftBy) ?? 0) + (visibility.drops.of(attempt) ? 0 : 1)
      turnsByLine.set(attempt.leftBy, turns)
      return { ...attempt, turns }
    })
    .reverse()
  const placed = [...Map.groupBy(all, ({ parent }) => parent).values()].flatMap((siblings) =>
    siblings.map((attempt, index) => ({ ...attempt, siblings, index })),
  )
  return new Map(placed.sort((a, b) => a.seq - b.seq).map((attempt) => [attempt.seq, attempt]))
}
