/** Browsing with the arrows. The count follows each click at once, and the switch is written where the clicks end. */
import type { Flow } from './flow.ts'
import type { MessageAddress } from './intent.ts'
import { createStore, type Store } from './store.ts'
import type { Views } from './views.ts'

/** How long after a click another may follow. */
const PAUSE_MS = 600

export interface Step {
  readonly sessionId: string
  /** The attempt that is in the conversation, and the one that the click leads to. */
  readonly from: string
  readonly to: string
  /** No attempt lies beyond it, so there is no further click to wait for. */
  readonly isLast: boolean
  /** Hands the focus to the same arrow under `to`. */
  readonly handFocus: () => void
}

export class Browsing {
  /** Where the clicks have led, until the page shows that attempt. */
  readonly target: Store<MessageAddress | undefined> = createStore<MessageAddress | undefined>(undefined)
  readonly #flow: Flow
  readonly #views: Views
  #latest: Step | undefined
  #timer: ReturnType<typeof setTimeout> | undefined
  #isSwitching = false

  constructor(flow: Flow, views: Views) {
    this.#flow = flow
    this.#views = views
  }

  step(step: Step): void {
    this.#latest = step
    this.target.set({ sessionId: step.sessionId, messageId: step.to })
    clearTimeout(this.#timer)
    this.#timer = setTimeout(
      () => {
        this.#timer = undefined
        if (!this.#isSwitching && this.#latest) void this.#go(this.#latest)
      },
      step.isLast ? 0 : PAUSE_MS,
    )
  }

  async #go(step: Step): Promise<void> {
    this.#isSwitching = true
    const hasArrived = step.to === step.from || (await this.#switch(step))
    this.#isSwitching = false

    // There may have been further clicks in the meantime.
    const latest = this.#latest
    if (!hasArrived || latest === undefined || latest === step) return this.#end()
    this.#latest = { ...latest, from: step.to }
    if (this.#timer === undefined) return this.#go(this.#latest)
  }

  async #switch({ sessionId, to, handFocus }: Step): Promise<boolean> {
    // The rows may change before the reply comes, and the next key must find the arrow there.
    handFocus()
    const written = await this.#flow.switchTo({ sessionId, messageId: to })
    if (written === undefined) return false
    // If a dialog asked about the switch, it has held the focus until now.
    handFocus()
    await this.#views.of(sessionId).reach(written.seq)
    return true
  }

  #end(): void {
    clearTimeout(this.#timer)
    this.#timer = this.#latest = undefined
    this.target.set(undefined)
  }
}
