import type { PackedRow } from '../log/codec/packed-rows.ts'
import type { SessionEvent, SessionHeader } from '../log/events.ts'
import { type Format, formatOf } from '../log/formats.ts'
import type { JsonObject } from '../log/json.ts'
import { type Problem, placeOf, toProblem } from '../log/problem.ts'
import type { Inbox } from '../log/rules/inbox.ts'
import { LogRules, type RuleOptions } from '../log/rules/log-rules.ts'
import type { Turns } from '../log/rules/turns.ts'
import { planChange } from './change.ts'
import { checkAgainstSurface } from './replace-rules.ts'
import type { SurfaceChange, SurfaceView } from './surface.ts'

/** All the load rules: those in `log/rules`, which need only the events, and those that also need the surface. */
export class LoadRules {
  readonly #header: SessionHeader
  readonly #format: Format
  readonly #rules: LogRules
  #surface!: SurfaceView
  readonly #checkSurface = (event: SessionEvent, data: JsonObject): void =>
    checkAgainstSurface(this.#surface, event, data)

  constructor(header: SessionHeader, options: RuleOptions | LogRules = {}) {
    this.#header = header
    this.#format = formatOf(header)
    this.#rules = options instanceof LogRules ? options : new LogRules(header, options)
  }

  /** What is open after the events so far. */
  get turns(): Turns {
    return this.#rules.turns
  }

  get inbox(): Inbox {
    return this.#rules.inbox
  }

  /** Whether these rules let DSH 0.2 upgrade the log. It needs the option `upgrade`. */
  get upgrades(): boolean {
    return this.#rules.upgradeProblems().length === 0
  }

  /**
   * A cheap copy for trying events out, which reports only their problems. It shares state with this object, so use it
   * up before this one accepts another event.
   */
  fork(): LoadRules {
    return new LoadRules(this.#header, this.#rules.fork())
  }

  /** Judges the next event, and says what it does to the surface. An event that cannot be folded does nothing. */
  accept(surface: SurfaceView, event: SessionEvent, line?: number): SurfaceChange | undefined {
    this.#surface = surface
    this.#rules.accept(event, line, this.#checkSurface)
    try {
      return planChange(surface, event, this.#format)
    } catch (error) {
      this.#rules.refuse({ ...toProblem(error, placeOf(event, line)), lost: true })
      return undefined
    }
  }

  acceptPacked(row: PackedRow, line: number): void {
    this.#rules.acceptPacked(row, line)
  }

  /** The errors, of which the first is the one that DSH would report, and then what else stops the upgrade. */
  finish(): Problem[] {
    const errors = this.#rules.errors()
    const said = new Set(errors.map(({ rule, seq }) => `${rule} ${seq}`))
    return [
      ...errors,
      ...this.#rules.upgradeProblems().filter(({ rule, seq }) => !said.has(`${rule} ${seq}`)),
    ]
  }
}
