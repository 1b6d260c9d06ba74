/**
 * Carries a request through: it fetches the preview, asks the user, writes, and hands the prompt back to the composer.
 * This state cannot live in the row that was clicked, because the write makes that row vanish.
 */
import { flushSync } from 'react-dom'
import { sameJson } from '../../../log/json.ts'
import type { LivePreview, Written } from '../../protocol.ts'
import { scrollToEnd } from '../dsh/scroll.ts'
import { brokenSeams } from '../dsh/seams.ts'
import type { Answer, ApiFailure } from './api.ts'
import type { Drafts } from './drafts.ts'
import {
  asksAlways,
  previewOf,
  reachesOutside,
  writerOf,
  type Consent,
  type Intent,
  type MessageAddress,
} from './intent.ts'
import { createStore, type Store } from './store.ts'
import type { Warnings } from './warnings.ts'

/** What the dialog shows. */
export type Question = { readonly intent: Intent } & (
  | { readonly stage: 'loading' }
  /** `changed`: the scope is no longer the one that was agreed to. */
  | { readonly stage: 'asking'; readonly preview: LivePreview; readonly changed: boolean }
  /** The write has been sent, and cannot be called off. */
  | { readonly stage: 'writing'; readonly preview: LivePreview }
  /** `retry` sets out again. After a write that got no answer, it repeats that very write. */
  | { readonly stage: 'failed'; readonly problem: ApiFailure; readonly retry: () => Promise<void> }
)

/** One request, from the click to its end. */
interface Run {
  readonly intent: Intent
  readonly settle: (isDone: boolean) => void
  /** The scope of a write that got no answer, and so may have happened. */
  unanswered?: LivePreview
}

export class Flow {
  readonly question: Store<Question | undefined> = createStore<Question | undefined>(undefined)
  readonly #drafts: Drafts
  readonly #warnings: Warnings
  #run: Run | undefined

  constructor(drafts: Drafts, warnings: Warnings) {
    this.#drafts = drafts
    this.#warnings = warnings
  }

  /** Each of these five settles when the request is over: true if it was done. Only one runs at a time. */
  recall(message: MessageAddress): Promise<boolean> {
    return this.#begin({ ...message, action: 'recall' })
  }

  undo(notice: { readonly sessionId: string; readonly boundary: number }): Promise<boolean> {
    return this.#begin({ ...notice, action: 'undo' })
  }

  regenerate(message: MessageAddress): Promise<boolean> {
    return this.#begin({ ...message, action: 'regenerate' })
  }

  edit(message: MessageAddress, text: string): Promise<boolean> {
    return this.#begin({ ...message, action: 'edit', text })
  }

  switchTo(attempt: MessageAddress): Promise<boolean> {
    return this.#begin({ ...attempt, action: 'switch' })
  }

  async confirm(stopWork: boolean): Promise<void> {
    const [run, question] = [this.#run, this.question.getSnapshot()]
    if (question?.stage === 'failed') return question.retry()
    if (run === undefined || question?.stage !== 'asking') return
    const { intent, preview } = question
    this.question.set({ intent, stage: 'writing', preview })

    // The host discards the whole queue, so nothing may have joined it unseen.
    if (preview.queued.length > 0) {
      const fresh = await previewOf(intent)
      if (!fresh.ok || !sameJson(fresh.value.queued, preview.queued)) return this.#show(run, fresh, true)
    }
    return this.#write(run, { preview, stopWork })
  }

  cancel(): void {
    const run = this.#run
    if (run === undefined || this.question.getSnapshot()?.stage === 'writing') return
    this.#end(run, false)
    // If the recall did happen, this is the last chance to give its text back.
    if (run.intent.action === 'recall' && run.unanswered) this.#handBack(run.intent, run.unanswered)
  }

  #begin(intent: Intent): Promise<boolean> {
    if (this.#run !== undefined || brokenSeams().some(({ isNeeded }) => isNeeded))
      return Promise.resolve(false)
    this.#warnings.remove(({ sessionId }) => sessionId === intent.sessionId)
    return new Promise((settle) => void this.#preview((this.#run = { intent, settle })))
  }

  async #preview(run: Run): Promise<void> {
    const { intent } = run
    const isAsking = asksAlways(intent) || this.question.getSnapshot() !== undefined
    if (isAsking) this.question.set({ intent, stage: 'loading' })
    const answer = await previewOf(intent)
    if (this.#run !== run) return
    if (isAsking || !answer.ok || reachesOutside(answer.value)) return this.#show(run, answer, false)
    return this.#write(run, { preview: answer.value, stopWork: false })
  }

  #show(run: Run, answer: Answer<LivePreview>, changed: boolean): void {
    if (answer.ok) this.question.set({ intent: run.intent, stage: 'asking', preview: answer.value, changed })
    else this.#fail(run, answer.error, () => this.#preview(run))
  }

  async #write(run: Run, consent: Consent, write = writerOf(run.intent, consent)): Promise<void> {
    const { intent } = run
    const { preview } = consent
    let answer = await write()
    // Only the reply may have been lost, and then the host repeats it.
    if (isUnanswered(answer)) {
      run.unanswered = preview
      answer = await write()
    }
    if (answer.ok) {
      this.#end(run, true)
      if (answer.value.sent !== undefined) scrollToEnd()
      if (!answer.value.saved) this.#warnings.add(intent.sessionId, 'warning.unsaved')
      return this.#handBack(intent, preview)
    }
    if (isStale(answer.error)) return this.#show(run, await previewOf(intent), true)
    if (!isUnanswered(answer)) return this.#fail(run, answer.error, () => this.#preview(run))
    this.#fail(run, { code: 'unconfirmed' }, () => {
      this.question.set({ intent, stage: 'writing', preview })
      return this.#write(run, consent, write)
    })
  }

  #fail({ intent }: Run, problem: ApiFailure, retry: () => Promise<void>): void {
    this.question.set({ intent, stage: 'failed', problem, retry })
  }

  #end(run: Run, isDone: boolean): void {
    this.#run = undefined
    // At once, because a dialog that closes later would take the focus back from whoever is given it next.
    flushSync(() => this.question.set(undefined))
    run.settle(isDone)
  }

  #handBack({ action, sessionId }: Intent, { prompt, promptSource }: LivePreview): void {
    // What a goal or a schedule sent was never in the composer.
    const typed = (promptSource === 'user' && prompt) || []
    if (action === 'undo' || action === 'switch') void this.#drafts.withdraw(sessionId, typed)
    else if (action === 'recall' && typed.length > 0) void this.#drafts.restore(sessionId, typed)
    else this.#drafts.focus(sessionId)
  }
}

function isUnanswered(answer: Answer<Written>): boolean {
  return !answer.ok && answer.error.code === 'unreachable'
}

/**
 * Whether the request was refused only because the session had moved on. A new preview then shows the user what
 * changed, and they can confirm that.
 */
function isStale(problem: ApiFailure): boolean {
  if (problem.code !== 'agent-busy') return problem.code === 'history-changed'
  return problem.details.reason === 'running' || problem.details.reason === 'queued'
}
