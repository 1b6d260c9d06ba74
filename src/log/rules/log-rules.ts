import type { PackedRow } from '../codec/packed-rows.ts'
import type { SessionEvent, SessionHeader } from '../events.ts'
import { type Format, formatOf } from '../formats.ts'
import { type Problem, placeOf, toProblem } from '../problem.ts'
import { admitRow } from './admission.ts'
import type { Inbox } from './inbox.ts'
import { Lifecycle, type SurfaceCheck } from './lifecycle.ts'
import { Ownership } from './ownership.ts'
import { checkRestoredEvent } from './restore.ts'
import { State, checkStateValues } from './state.ts'
import { checkStoredEvent } from './stored.ts'
import { Turns } from './turns.ts'
import { Chunks } from './upgrade-chunks.ts'
import { checkUpgradeHeader, checkUpgradePayload } from './upgrade-payloads.ts'
import { Upgrade, V4 } from './upgrade.ts'

export interface RuleOptions {
  /** For a format before v4, also judge whether DSH 0.2 would upgrade the log and go on with it. */
  readonly upgrade?: boolean
}

/** In the order in which DSH runs them, each over the whole log. */
const V4_PASSES = ['ownership', 'lifecycle', 'stored', 'restore', 'state'] as const
const EARLY_PASSES = ['stored', 'restore'] as const
/** On the event as it is stored. The passes of v4 follow, on what the upgrade makes of it. */
const UPGRADE_PASSES = ['payload', 'chunks', 'placement'] as const
const UPGRADED_PASSES = ['admission', ...V4_PASSES] as const

type Pass = (typeof UPGRADE_PASSES | typeof UPGRADED_PASSES)[number]

const MOST_PROBLEMS_OF_A_PASS = 1000

/** The faults that one reader of the log finds, by pass. */
class Faults {
  readonly #byPass = new Map<Pass, Problem[]>()

  add(pass: Pass, problem: Problem): void {
    const problems = this.#byPass.get(pass) ?? []
    if (problems.length < MOST_PROBLEMS_OF_A_PASS) problems.push(problem)
    this.#byPass.set(pass, problems)
  }

  /** The first fault of each event, in the order of `passes`. `late` are those that only the log's end settles. */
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

/**
 * Every rule that judges decoded events, in a single pass over the log. DSH stops at its first fault. These go on,
 * taking each event at its word, so that they find every event at fault.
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
  readonly #ofLoading = new Faults()
  readonly #ofUpgrade = new Faults()

  /** With a `base`, it goes on from where that stands, at a cost that does not follow the length of the log. */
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
    try {
      if (!base) checkUpgradeHeader(header)
    } catch (error) {
      this.#ofUpgrade.add('payload', toProblem(error, { line: 1 }))
    }
  }

  /** As DSH 0.2 would hold it. For a format before v4, it needs the option `upgrade`. */
  get inbox(): Inbox {
    return this.#state.inbox
  }

  /** Superseded by `fork`. */
  remember(event: SessionEvent): void {
    this.#lifecycle.citations.remember(event)
  }

  /** For trying events out. It reports only their problems, and this one must not go on while it is in use. */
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
    try {
      this.#chunks?.acceptPacked(this.turns, row)
    } catch (error) {
      this.#ofUpgrade.add('chunks', toProblem(error, { line, seq: row.seq0 }))
    }
  }

  /** Takes the fault of an event that does not fit the surface, which no DSH survives. */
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
    faults: Faults,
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
        faults.add(pass, toProblem(error, placeOf(event, line)))
      }
    }
  }
}

function inLogOrder(a: Problem, b: Problem): number {
  return (a.seq ?? -1) - (b.seq ?? -1)
}

/** Why DSH would refuse to upgrade these events, a whole log, to v4. It leaves out the rules that need the surface. */
export function checkUpgrade(header: SessionHeader, events: Iterable<SessionEvent>): Problem[] {
  const rules = new LogRules(header, { upgrade: true })
  for (const event of events) rules.accept(event)
  return rules.upgradeProblems()
}

/**
 * The first fault that an event has on its own, wherever in a log it stands: for the DSH of its format, for the
 * upgrade, or for DSH 0.2's state, were it the last of its type.
 */
export function faultOf(event: SessionEvent, format: Format): Problem | undefined {
  try {
    checkUpgradePayload(event, format)
    checkStoredEvent(event, format)
    checkRestoredEvent(event, format)
    if (event.type === 'assistant/chunk' || !format.knownTypes.has(event.type)) return undefined
    const upgraded = format === V4 ? event : new Upgrade(format).asV4(new Turns(), event)
    admitRow({ ...upgraded })
    checkStoredEvent(upgraded, V4)
    checkRestoredEvent(upgraded, V4)
    checkStateValues(upgraded)
    return undefined
  } catch (error) {
    return toProblem(error, { seq: event.seq })
  }
}
