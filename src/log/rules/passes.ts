/** DSH makes several passes over a log, and we make one. Their order still decides which problem comes first. */
import type { Problem } from '../problem.ts'

/** In the order in which DSH runs them, each over the whole log. */
export const V4_PASSES = ['ownership', 'lifecycle', 'stored', 'restore', 'state'] as const
export const EARLY_PASSES = ['stored', 'restore'] as const
/** On the event as it is stored. The passes of v4 follow, on what the upgrade makes of it. */
export const UPGRADE_PASSES = ['payload', 'chunks', 'placement'] as const
export const UPGRADED_PASSES = ['admission', ...V4_PASSES] as const

export type Pass = (typeof UPGRADE_PASSES | typeof UPGRADED_PASSES)[number]

const MOST_PROBLEMS_OF_A_PASS = 1000

/** What one reader of the log finds, by pass: the DSH of its format, or the upgrade. */
export class ProblemsByPass {
  readonly #byPass = new Map<Pass, Problem[]>()

  add(pass: Pass, problem: Problem | undefined): void {
    if (!problem) return
    const problems = this.#byPass.get(pass) ?? []
    if (problems.length < MOST_PROBLEMS_OF_A_PASS) problems.push(problem)
    this.#byPass.set(pass, problems)
  }

  /** The first problem of each event, in the order of `passes`. `late` are those that only the log's end settles. */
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
