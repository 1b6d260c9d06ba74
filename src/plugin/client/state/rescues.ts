/** What is known of stored sessions, and the work on them. It outlives the views, so a repair goes on if one is closed. */
import { ROUTES } from '../../protocol.ts'
import type { Checkup, Rewritten, StoredSessions } from '../../rescue-protocol.ts'
import { refreshSessionList, reopenSession } from '../dsh/reopen.ts'
import type { Context } from '../dsh/types.ts'
import { post, type Answer, type ApiFailure } from './api.ts'
import { createStore } from './store.ts'

/** The largest log that can be repaired takes a few minutes. */
const PATIENCE_MS = 15 * 60_000

export interface Patient {
  readonly checkup?: Checkup
  readonly isBusy?: boolean
  /** Why the last request about it failed. */
  readonly failure?: ApiFailure
  /** Set once this page has had its log rewritten. */
  readonly needsRestart?: boolean
}

export interface Round {
  readonly task: 'check' | 'repair'
  readonly done: number
  readonly total: number
}

export class Rescues {
  /** By session id. */
  readonly patients = createStore<ReadonlyMap<string, Patient>>(new Map())
  /** Undefined until the host has listed its sessions. */
  readonly stored = createStore<Answer<StoredSessions> | undefined>(undefined)
  /** The work on many sessions that is under way. There is one at a time. */
  readonly round = createStore<Round | undefined>(undefined)
  readonly #ctx: Context
  #isStopped = false

  constructor(ctx: Context) {
    this.#ctx = ctx
    ctx.effect(() => () => this.stop())
  }

  async check(sessionId: string): Promise<void> {
    await this.#ask(ROUTES.check, sessionId)
  }

  async repair(sessionId: string): Promise<void> {
    const repaired = await this.#ask(ROUTES.repair, sessionId)
    if (!repaired) return
    if (!repaired.needsRestart) await reopenSession(this.#ctx, sessionId)
    if (!repaired.checkup?.troubles.length && this.round.getSnapshot()?.task !== 'repair')
      await refreshSessionList(this.#ctx)
  }

  async restore(sessionId: string): Promise<void> {
    await this.#ask(ROUTES.restore, sessionId)
  }

  async checkAll(): Promise<void> {
    await this.#inRound('check', async () => {
      const stored = await post<StoredSessions>(ROUTES.sessions, {}, PATIENCE_MS)
      this.stored.set(stored)
      return stored.ok ? stored.value.sessionIds : []
    })
  }

  async repairAll(): Promise<void> {
    const stored = this.stored.getSnapshot()
    const patients = this.patients.getSnapshot()
    const due = (stored?.ok ? stored.value.sessionIds : []).filter((id) =>
      canRepair(patients.get(id)?.checkup),
    )
    await this.#inRound('repair', async () => due)
    await refreshSessionList(this.#ctx)
  }

  /** Ends the round after the session that it is at. */
  stop(): void {
    this.#isStopped = true
  }

  async #inRound(task: Round['task'], find: () => Promise<readonly string[]>): Promise<void> {
    const current = this.round.getSnapshot()
    // A round that was stopped a moment ago goes on instead.
    if (!current || current.task === task) this.#isStopped = false
    if (current) return
    this.round.set({ task, done: 0, total: 0 })
    const sessionIds = await find()
    for (const [done, sessionId] of sessionIds.entries()) {
      if (this.#isStopped) break
      this.round.set({ task, done, total: sessionIds.length })
      await this[task](sessionId)
    }
    this.round.set(undefined)
  }

  /** Gives what is then known of the session, or undefined if the request did not go through. */
  async #ask(route: string, sessionId: string): Promise<Patient | undefined> {
    const before = this.patients.getSnapshot().get(sessionId)
    if (before?.isBusy) return undefined
    const known = { checkup: before?.checkup, needsRestart: before?.needsRestart }
    this.#set(sessionId, { ...known, isBusy: true })
    const answer = await post<Checkup | Rewritten>(route, { sessionId }, PATIENCE_MS)
    if (!answer.ok) {
      this.#set(sessionId, { ...known, failure: answer.error })
      return undefined
    }
    const { value } = answer
    const patient = {
      checkup: 'opens' in value ? value : undefined,
      needsRestart: 'needsRestart' in value ? value.needsRestart : known.needsRestart,
    }
    this.#set(sessionId, patient)
    return patient
  }

  #set(sessionId: string, patient: Patient): void {
    this.patients.set(new Map(this.patients.getSnapshot()).set(sessionId, patient))
  }
}

export function canRepair(checkup: Checkup | undefined): boolean {
  return checkup !== undefined && checkup.fixes.length > 0 && checkup.blocked === undefined
}
