/**
 * DSH checks a log in several passes, and we check it in one. We still note which pass each problem belongs to, because
 * that decides which one DSH would report first.
 */
import type { Problem } from '../problem.ts'

/** In the order in which DSH runs them, each over the whole log. */
export const V4_PASSES = ['ownership', 'lifecycle', 'stored', 'restore', 'state'] as const
export const EARLY_PASSES = ['stored', 'restore'] as const
/**
 * The upgrade runs these on the event as it is stored. Then it converts the event to v4, and runs `UPGRADED_PASSES`.
 */
export const UPGRADE_PASSES = ['payload', 'chunks', 'placement'] as const
export const UPGRADED_PASSES = ['admission', ...V4_PASSES] as const

export type Pass = (typeof UPGRADE_PASSES | typeof UPGRADED_PASSES)[number]

const MOST_PROBLEMS_OF_A_PASS = 1000

/**
 * The problems that one judge of the log finds, by pass. A judge is either the DSH that wrote the log, or the upgrade.
 */
export class ProblemsByPass {
  readonly #byPass = new Map<Pass, Problem[]>()

  add(pass: Pass, problem: Problem | undefined): void {
    if (!problem) return
    const problems = this.#byPass.get(pass) ?? []
    if (problems.length < MOST_PROBLEMS_OF_A_PASS) problems.push(problem)
    this.#byPass.set(pass, problems)
  }

  /**
   * The first problem of each event, in the order of `passes`. `late` holds the problems that a later event could still
   * have excused, and that so count only at the end of the log.
   */
  list(passes: readonly Pass[], late: Partial<Record<Pass, readonly Problem[]>>): Problem[] {
    const bySeq = new Map<number | undefined, Problem>()
    for (const pass of passes) {
      for (const problem of [...(late[pass] ?? []), ...(this.#byPass.get(pass) ?? [])].sort(inLogOrder)) {
        bySeq.set(problem.seq, {
          ...(bySeq.get(problem.seq) ?? problem),
          ...(problem.lost && { lost: true }),
        })
      }
    }
    return [...bySeq.values()]
  }
}

export function inLogOrder(a: Problem, b: Problem): number {
  return (a.seq ?? -1) - (b.seq ?? -1)
}
