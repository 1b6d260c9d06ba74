/** Layer M: what makes DSH 0.2 refuse to upgrade a log that the DSH which wrote it opens. */
import type { SessionEvent, SessionHeader } from '../events.ts'
import { type Format, NEWEST_VERSION, formatOf } from '../formats.ts'
import { type Place, type Problem, placeOf, toProblem } from '../problem.ts'
import { Crossing } from './crossing.ts'
import { Chunks } from './upgrade-chunks.ts'
import { HEADER_KEYS } from './upgrade-keys.ts'
import { UpgradedLifecycle } from './upgrade-lifecycle.ts'
import { checkUpgradePayload, needKeys } from './upgrade-payloads.ts'
import { Rule } from './ids.ts'

const MOST_PROBLEMS = 100

/**
 * Takes the events of a log that passes its own format's rules, with or without the chunks of packed rows. It keeps
 * no payloads. It finds nothing in a v4 log, and leaves out R34, which needs the surface.
 */
export class UpgradeCheck {
  readonly #format: Format
  readonly #problems: Problem[] = []
  readonly #chunks: Chunks | undefined
  /** Dropped at its first fault, since every later verdict would follow from that one. */
  #lifecycle: UpgradedLifecycle | undefined
  readonly #crossing = new Crossing()

  constructor(header: SessionHeader) {
    this.#format = formatOf(header)
    if (header.version === NEWEST_VERSION) return
    this.#lifecycle = new UpgradedLifecycle(header.version)
    if (this.#format.hasChunkEvents) this.#chunks = new Chunks()
    try {
      needKeys(Rule.upgradeKeys, 'the header', { ...header }, HEADER_KEYS)
    } catch (error) {
      this.#report(error, { line: 1 })
    }
  }

  accept(event: SessionEvent, line?: number): void {
    // Most rows of an early log are chunks, and the upgrade moves them without looking inside.
    if (this.#chunks && event.type === 'assistant/chunk') return this.#chunks.accept(event)
    let fault: unknown
    try {
      checkUpgradePayload(event, this.#format)
    } catch (error) {
      fault = error
    }
    try {
      this.#chunks?.accept(event)
    } catch (error) {
      fault ??= error
    }
    try {
      this.#relate(event, line)
    } catch (error) {
      fault ??= error
      this.#lifecycle = undefined
    }
    if (fault) this.#report(fault, placeOf(event, line))
  }

  /** At most one problem for an event, in the order of the log. Any one of them stops the upgrade. */
  finish(): Problem[] {
    return this.#problems
      .concat(this.#crossing.pending ?? [])
      .map((problem) => ({ ...problem, severity: 'warning' }))
  }

  #relate(event: SessionEvent, line: number | undefined): void {
    const crossed = this.#crossing.settle(event)
    if (crossed) {
      this.#problems.push(crossed)
      this.#lifecycle = undefined
    }
    if (this.#lifecycle?.crossesCompaction(event)) this.#crossing.note(event, line)
    this.#lifecycle?.accept(event)
  }

  #report(error: unknown, place: Place): void {
    const problem = toProblem(error, place)
    if (this.#problems.length < MOST_PROBLEMS) this.#problems.push(problem)
  }
}

/** Why DSH would refuse to upgrade these events, a whole log, to v4. Empty if we know of no reason. */
export function checkUpgrade(header: SessionHeader, events: Iterable<SessionEvent>): Problem[] {
  const check = new UpgradeCheck(header)
  for (const event of events) check.accept(event)
  return check.finish()
}
