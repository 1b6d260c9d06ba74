/** What the host says that people see of each session. The page works none of it out for itself. */
import { within } from '../../../recall/tree/spans.ts'
import type { View } from '../../../conversation/view.ts'
import { ROUTES } from '../../protocol.ts'
import { post } from './api.ts'
import { createStore, when, type Observable } from './store.ts'
import type { Warnings } from './warnings.ts'

export const NOTHING_HIDDEN: View = {
  eventCount: 0,
  hidden: [],
  skipped: [],
  notices: [],
  attempts: [],
  dropped: [],
  shortened: [],
  uncounted: { turns: 0, steps: 0 },
  todosRecalled: false,
}

/** Before each try. */
const PAUSES_MS = [0, 200, 1000, 3000]

export function isHidden({ hidden }: View, seq: number): boolean {
  return within([{ seq }], hidden).length > 0
}

export class Views {
  readonly #sessions = new Map<string, SessionView>()
  readonly #warnings: Warnings

  constructor(warnings: Warnings) {
    this.#warnings = warnings
  }

  of(sessionId: string): SessionView {
    const view = this.#sessions.get(sessionId) ?? new SessionView(sessionId, this.#warnings)
    this.#sessions.set(sessionId, view)
    return view
  }
}

/** Undefined until the host has first answered. */
export class SessionView implements Observable<View | undefined> {
  readonly #store = createStore<View | undefined>(undefined)
  readonly getSnapshot = this.#store.getSnapshot
  readonly subscribe = this.#store.subscribe
  /** The loaded turns that have no message of their own, because they go on with the turn that failed before them. */
  readonly continuingTurns = new Set<unknown>()
  /** The id of each loaded tool result, by its seq. */
  readonly resultIds = new Map<number | undefined, string | undefined>()
  readonly #sessionId: string
  readonly #warnings: Warnings
  #isAsking = false
  /** The seq that the next answer has to cover, if one is wanted. */
  #wanted: number | undefined

  constructor(sessionId: string, warnings: Warnings) {
    this.#sessionId = sessionId
    this.#warnings = warnings
  }

  /** Asks for a view that knows of the event at `seq`. One request is under way at a time, so answers keep their order. */
  refresh(seq = -1): void {
    this.#wanted = Math.max(seq, this.#wanted ?? -1)
    if (!this.#isAsking) void this.#keepAsking()
  }

  /** Settles once the view knows of the event at `seq`. */
  reach(seq: number): Promise<void> {
    const knows = (view: View | undefined): boolean => view !== undefined && view.eventCount > seq
    if (!knows(this.getSnapshot())) this.refresh(seq)
    return when(this, knows)
  }

  async #keepAsking(): Promise<void> {
    this.#isAsking = true
    for (let seq = this.#wanted; seq !== undefined; seq = this.#wanted) {
      this.#wanted = undefined
      const view = await this.#ask(seq)
      const sessionId = this.#sessionId
      this.#warnings.remove((it) => it.sessionId === sessionId && it.phrase[0] === 'missing.view')
      if (!view) this.#warnings.add(sessionId, 'missing.view')
      // If the host does not answer, carry on with the last view, or the page would stay empty for good. The next event
      // asks again.
      const last = this.getSnapshot() ?? NOTHING_HIDDEN
      const eventCount = Math.max(last.eventCount, seq + 1, (this.#wanted ?? -1) + 1)
      this.#store.set(view ?? { ...last, eventCount })
    }
    this.#isAsking = false
  }

  async #ask(seq: number): Promise<View | undefined> {
    for (const pause of PAUSES_MS) {
      if (pause > 0) await new Promise((resolve) => setTimeout(resolve, pause))
      const answer = await post<View>(ROUTES.view, { sessionId: this.#sessionId })
      if (answer.ok && answer.value.eventCount > seq) return answer.value
      // DSH refuses the session, so the page has no events of it, and there is nothing to hide.
      if (!answer.ok && answer.error.code === 'log-unreadable' && seq < 0) return NOTHING_HIDDEN
    }
    return undefined
  }
}
