import type { PackedRow } from '../codec/packed-rows.ts'
import type { SessionEvent, SessionHeader } from '../events.ts'
import { type Format, V4, formatOf } from '../formats.ts'
import { type Problem, placeOf, problemIn, toProblem } from '../problem.ts'
import { admitRow } from './admission.ts'
import type { Inbox } from './inbox.ts'
import {
  EARLY_PASSES,
  ProblemsByPass,
  type Pass,
  UPGRADED_PASSES,
  UPGRADE_PASSES,
  V4_PASSES,
  inLogOrder,
} from './passes.ts'
import { Lifecycle, type SurfaceCheck } from './relations/lifecycle.ts'
import { Ownership } from './relations/ownership.ts'
import { checkRestoredEvent } from './restore.ts'
import { State } from './state.ts'
import { checkStoredEvent } from './stored.ts'
import { Turns } from './turns.ts'
import { Chunks } from './upgrade/chunks.ts'
import { checkUpgradeHeader, checkUpgradePayload } from './upgrade/payloads.ts'
import { Upgrade } from './upgrade/upgrade.ts'

export interface RuleOptions {
  /** For a format before v4, also judge whether DSH 0.2 would upgrade the log and go on with it. */
  readonly upgrade?: boolean
}

/**
 * Applies every rule about decoded events, in a single pass over the log. DSH stops at its first problem. This goes on
 * as if each event were valid, so that it finds the problems of all events.
 */
export class LogRules {
  readonly turns: Turns
  readonly #header: SessionHeader
  readonly #format: Format
  readonly #ownership: Ownership
  readonly #lifecycle: Lifecycle
  readonly #state: State
  readonly #upgrade: Upgrade | undefined
  readonly #chunks: Chunks | undefined
  readonly #ofLoading = new ProblemsByPass()
  readonly #ofUpgrade = new ProblemsByPass()

  /**
   * With a `base`, it continues from that object's state. The cost of that does not depend on the length of the log.
   */
  constructor(header: SessionHeader, { upgrade = false }: RuleOptions = {}, base?: LogRules) {
    this.#header = header
    this.#format = formatOf(header)
    this.turns = base?.turns.copy() ?? new Turns()
    this.#ownership = new Ownership(header, base && base.#ownership)
    this.#lifecycle = new Lifecycle(base && base.#lifecycle)
    this.#state = new State(base && base.#state)
    if (!upgrade || this.#format === V4) return
    this.#upgrade = new Upgrade(this.#format, base && base.#upgrade)
    if (this.#format.hasChunkEvents) this.#chunks = new Chunks(header.seedLength, base && base.#chunks)
    if (!base)
      this.#ofUpgrade.add(
        'payload',
        problemIn(() => checkUpgradeHeader(header, this.#format), { line: 1 }),
      )
  }

  /** As DSH 0.2 would hold it. For a format before v4, it needs the option `upgrade`. */
  get inbox(): Inbox {
    return this.#state.inbox
  }

  /**
   * A cheap copy for trying events out, which reports only their problems. It shares state with this object, so use it
   * up before this one accepts another event.
   */
  fork(): LogRules {
    return new LogRules(this.#header, { upgrade: this.#upgrade !== undefined }, this)
  }

  accept(event: SessionEvent, line?: number, checkSurface?: SurfaceCheck): void {
    const format = this.#format
    const passes = format.checksRelationships ? V4_PASSES : EARLY_PASSES
    this.#judge(this.#ofLoading, passes, format, this.turns, event, line, checkSurface)
    if (this.#upgrade) this.#judgeUpgrade(this.#upgrade, event, line, checkSurface)
    this.turns.accept(event)
  }

  /** Takes a packed row whose chunks are not handed on one by one. Without it, replies are not compared with them. */
  acceptPacked(row: PackedRow, line: number): void {
    const problem = problemIn(() => this.#chunks?.acceptPacked(this.turns, row), { line, seq: row.seq0 })
    this.#ofUpgrade.add('chunks', problem)
  }

  /** Records that an event does not fit the surface. Every DSH refuses such a log. */
  refuse(problem: Problem): void {
    this.#ofLoading.add('restore', problem)
    if (this.#upgrade) this.#ofUpgrade.add('restore', problem)
  }

  /** Why the DSH of the log's own format refuses it. The first is the one that DSH would report. */
  errors(): Problem[] {
    return this.#ofLoading.list(V4_PASSES, this.#upgrade ? {} : this.#late())
  }

  /** Why DSH 0.2 refuses to upgrade it, as warnings in the order of the log. */
  upgradeProblems(): Problem[] {
    return this.#ofUpgrade
      .list([...UPGRADE_PASSES, ...UPGRADED_PASSES], this.#upgrade ? this.#late() : {})
      .map((problem): Problem => ({ ...problem, severity: 'warning', stage: 'upgrade' }))
      .sort(inLogOrder)
  }

  #late(): Partial<Record<Pass, readonly Problem[]>> {
    return {
      ownership: this.#ownership.unexcused,
      lifecycle: this.#lifecycle.unexcused,
      state: this.#state.unexcused,
      chunks: this.#chunks?.unexcused,
    }
  }

  #judgeUpgrade(
    upgrade: Upgrade,
    event: SessionEvent,
    line: number | undefined,
    checkSurface?: SurfaceCheck,
  ): void {
    let open = this.turns
    if (upgrade.endsLeftTurn(open, event)) open = Object.assign(open.copy(), { turn: undefined })
    this.#judge(this.#ofUpgrade, UPGRADE_PASSES, this.#format, open, event, line)
    if (event.type === 'assistant/chunk' || !this.#format.knownTypes.has(event.type)) return
    this.#judge(this.#ofUpgrade, UPGRADED_PASSES, V4, open, upgrade.asV4(open, event), line, checkSurface)
  }

  #judge(
    found: ProblemsByPass,
    passes: readonly Pass[],
    format: Format,
    open: Turns,
    event: SessionEvent,
    line: number | undefined,
    checkSurface?: SurfaceCheck,
  ): void {
    for (const pass of passes) {
      try {
        if (pass === 'ownership') this.#ownership.accept(event, line)
        else if (pass === 'lifecycle') this.#lifecycle.accept(open, event, line, checkSurface)
        else if (pass === 'stored') checkStoredEvent(event, format)
        else if (pass === 'restore') checkRestoredEvent(event, format)
        else if (pass === 'state') this.#state.accept(event, line)
        else if (pass === 'payload') checkUpgradePayload(event, format)
        else if (pass === 'chunks') this.#chunks?.accept(open, event)
        else if (pass === 'placement') this.#upgrade?.accept(open, event)
        else admitRow({ ...event })
      } catch (error) {
        found.add(pass, toProblem(error, placeOf(event, line)))
      }
    }
  }
}

/** Why DSH would refuse to upgrade these events, a whole log, to v4. It leaves out the rules that need the surface. */
export function checkUpgrade(header: SessionHeader, events: Iterable<SessionEvent>): Problem[] {
  const rules = new LogRules(header, { upgrade: true })
  for (const event of events) rules.accept(event)
  return rules.upgradeProblems()
}
