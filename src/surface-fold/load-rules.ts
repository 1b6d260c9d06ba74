import type { SessionEvent, SessionHeader } from '../log/events.ts'
import { type Format, formatOf } from '../log/formats.ts'
import { type Problem, placeOf, toProblem } from '../log/problem.ts'
import { Crossing } from '../log/rules/crossing.ts'
import { Lifecycle } from '../log/rules/lifecycle.ts'
import { Ownership } from '../log/rules/ownership.ts'
import { checkRestoredEvent } from '../log/rules/restore.ts'
import { checkStoredEvent } from '../log/rules/stored.ts'
import { planChange } from './change.ts'
import { checkAgainstSurface } from './replace-rules.ts'
import type { SurfaceChange, SurfaceView } from './surface.ts'

/** In the order in which DSH runs them, each over the whole log. */
const PASSES = ['ownership', 'lifecycle', 'stored', 'restore'] as const
type Pass = (typeof PASSES)[number]

const MOST_SKIPPED = 100

/**
 * Layers R, S and B in a single pass. DSH stops at the first fault of its first failing pass, so each pass here
 * keeps its own first fault, and the order is settled at the end.
 */
export class LoadRules {
  readonly #format: Format
  readonly #ownership: Ownership
  readonly #lifecycle = new Lifecycle()
  readonly #faults: Partial<Record<Pass, Problem>> = {}
  readonly #skipped: Problem[] = []
  readonly #crossing = new Crossing()

  constructor(header: SessionHeader) {
    this.#format = formatOf(header)
    this.#ownership = new Ownership(header)
  }

  /** Makes an event known as one that later events may cite, without judging it. */
  remember(event: SessionEvent): void {
    this.#lifecycle.citations.remember(event)
  }

  /** Judges the next event, and says what it does to the surface. An event that cannot be folded does nothing. */
  accept(surface: SurfaceView, event: SessionEvent, line?: number): SurfaceChange | undefined {
    const crossed = this.#crossing.settle(event)
    if (crossed) this.#faults.lifecycle = crossed
    for (const pass of PASSES) {
      try {
        if (!this.#faults[pass]) this.#run(pass, surface, event, line)
      } catch (error) {
        this.#faults[pass] = toProblem(error, placeOf(event, line))
      }
    }
    try {
      return planChange(surface, event, this.#format)
    } catch (error) {
      const problem: Problem = { ...toProblem(error, placeOf(event, line)), lost: true }
      this.#faults.restore ??= problem
      if (this.#skipped.length < MOST_SKIPPED) this.#skipped.push(problem)
      return undefined
    }
  }

  /** The faults, at most one for an event. The first is the one that DSH would report. */
  finish(): Problem[] {
    try {
      this.#ownership.finish()
    } catch (error) {
      this.#faults.ownership ??= toProblem(error)
    }
    const faults = { ...this.#faults, lifecycle: this.#crossing.pending ?? this.#faults.lifecycle }
    const bySeq = new Map<number | undefined, Problem>()
    for (const problem of [...PASSES.flatMap((pass) => faults[pass] ?? []), ...this.#skipped]) {
      bySeq.set(problem.seq, { ...(bySeq.get(problem.seq) ?? problem), ...(problem.lost && { lost: true }) })
    }
    return [...bySeq.values()]
  }

  #run(pass: Pass, surface: SurfaceView, event: SessionEvent, line: number | undefined): void {
    const format = this.#format
    if (pass === 'stored') return checkStoredEvent(event, format)
    if (pass === 'restore') return checkRestoredEvent(event, format)
    if (!format.checksRelationships) return
    if (pass === 'ownership') return this.#ownership.accept(event, line)

    if (this.#lifecycle.crossesCompaction(event)) this.#crossing.note(event, line)
    this.#lifecycle.accept(event, (_, data) => checkAgainstSurface(surface, event, data, format))
  }
}
