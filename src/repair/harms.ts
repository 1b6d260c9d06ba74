/** What is wrong with a log that DSH opens: it cannot resume, compact or be upgraded, or a provider refuses it. */
import type { SessionEvent, SessionHeader } from '../log/events.ts'
import { NEWEST_VERSION } from '../log/formats.ts'
import { type JsonObject, members, sameJson } from '../log/json.ts'
import type { Problem } from '../log/problem.ts'
import { UpgradeCheck } from '../log/rules/upgrade.ts'
import type { LoadObserver } from '../surface-fold/load.ts'
import type { SurfaceChange, SurfaceNode } from '../surface-fold/surface.ts'
import { RequestHarms } from './harms-requests.ts'
import { Inbox } from '../recall/queue.ts'

const NO_UPGRADE = 'DSH 0.2 will refuse to upgrade this log'

/** Watches `loadLog` go through a log, and keeps only the messages that wait in its inbox. Its findings hold only if DSH opens the log. */
export class Harms {
  readonly #requests = new RequestHarms()
  readonly #firstByRule = new Map<string, Problem>()
  #upgrade: UpgradeCheck | undefined
  #inbox: Inbox | undefined
  #step: JsonObject | undefined
  /** The event before this one, if it told the context meter what is about to be replaced. */
  #price: SessionEvent | undefined

  /** For the `observe` option of `loadLog`. */
  readonly observe = (header: SessionHeader): LoadObserver => {
    if (header.version < NEWEST_VERSION) this.#upgrade = new UpgradeCheck(header)
    this.#inbox = new Inbox(header)
    return (event, change, line) => this.#accept(event, change, line)
  }

  /** A warning for each rule that is broken, at the first place that breaks it. */
  finish(): Problem[] {
    for (const problem of this.#requests.finish()) this.#report(problem)
    for (const problem of this.#upgrade?.finish() ?? [])
      this.#report({ ...problem, message: `${NO_UPGRADE}: ${problem.message}` })
    return [...this.#firstByRule.values()]
  }

  #accept(event: SessionEvent, change: SurfaceChange | undefined, line: number): void {
    const { type, seq } = event
    this.#upgrade?.accept(event, line)
    this.#requests.accept(event, change, line)
    if (!this.#fitsStep(event)) {
      const message = `${type} does not fit the open step, so DSH's token meter fails and the session can never compact`
      this.#report({ rule: 'H1', severity: 'warning', line, seq, message })
    }
    const misfit = this.#inbox?.accept(event)
    if (misfit) {
      const message = `${type} ${misfit}, so DSH's agent fails when the session is resumed`
      this.#report({ rule: 'H6', severity: 'warning', line, seq, message })
    }
    if (this.#price && change?.kind === 'replace') this.#checkPrice(this.#price, change.shadowed, line - 1)
    this.#price = type === 'compaction/prune' || type === 'compaction/summary' ? event : undefined
  }

  #fitsStep({ type, data }: SessionEvent): boolean {
    const open = this.#step
    if (type === 'step/start') {
      this.#step = members(data)
      return !open
    }
    if (type === 'step/end') this.#step = undefined
    else if (type !== 'assistant/message') return true
    const { turn, step } = members(data)
    return open !== undefined && open.turn === turn && open.step === step
  }

  #checkPrice({ type, seq, data }: SessionEvent, shadowed: readonly SurfaceNode[], line: number): void {
    const { shadowedRange, shadowedSeqs } = members(data)
    const { start, end } = members(shadowedRange)
    const seqs = shadowed.map((node) => node.seq)
    const place = { severity: 'warning', line, seq } as const
    if (start !== seqs[0] || end !== seqs.at(-1)) {
      const message = `${type} names another range than the next event replaces, so DSH's context meter fails`
      this.#report({ rule: 'H2', ...place, message })
    } else if (this.#upgrade && !sameJson(shadowedSeqs, seqs)) {
      const message = `${NO_UPGRADE}: the shadowedSeqs of ${type} are not the nodes in its range`
      this.#report({ rule: 'R34', ...place, message })
    }
  }

  #report(problem: Problem): void {
    if (!this.#firstByRule.has(problem.rule)) this.#firstByRule.set(problem.rule, problem)
  }
}
