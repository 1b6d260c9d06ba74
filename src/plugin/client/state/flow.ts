/** Preview, confirm, write, hand back. It outlives the row that starts it, which vanishes halfway. */
import { flushSync } from 'react-dom'
import { sameJson } from '../../../log/json.ts'
import type { LivePreview, PreviewBody } from '../../protocol.ts'
import { fetchPreview, write, type Problem } from './api.ts'
import type { Drafts } from './drafts.ts'
import { createStore, type Store } from './store.ts'
import type { Warnings } from './warnings.ts'
import { explain } from '../locale/words.ts'

/** What the dialog shows. With neither a preview nor a problem, it is still loading. */
export interface Question {
  readonly request: PreviewBody
  readonly preview?: LivePreview
  readonly problem?: Problem
  /** The scope is no longer the one that was first confirmed. */
  readonly changed?: boolean
  readonly writing?: boolean
}

export class Flow {
  readonly question: Store<Question | undefined> = createStore<Question | undefined>(undefined)
  readonly #drafts: Drafts
  readonly #warnings: Warnings

  constructor(drafts: Drafts, warnings: Warnings) {
    this.#drafts = drafts
    this.#warnings = warnings
  }

  async ask(request: PreviewBody): Promise<void> {
    this.#warnings.remove(({ sessionId }) => sessionId === request.sessionId)
    this.question.set({ request })
    this.#update(await previewOf(request))
  }

  /** Closing the dialog does not call off a write that has begun. */
  close(): void {
    this.question.set(undefined)
  }

  async confirm(): Promise<void> {
    const { request, preview, writing } = this.question.getSnapshot() ?? {}
    if (request === undefined || preview === undefined || writing) return
    this.#update({ request, preview, writing: true })

    // The host discards the whole queue, so nothing may have joined it unseen.
    const discardQueued = preview.queued.length > 0
    if (discardQueued) {
      const fresh = await previewOf(request)
      if (!sameJson(fresh.preview?.queued, preview.queued)) return this.#askAgain(fresh)
    }
    const answer = await write({ ...request, expectLast: preview.last, stop: preview.running, discardQueued })
    if (answer.ok) return this.#finish(request, preview, answer.value.saved)
    if (isStale(answer.error)) return this.#askAgain(await previewOf(request))
    if (!this.#update({ request, preview, problem: answer.error })) {
      this.#warnings.add(request.sessionId, ...explain(answer.error))
    }
  }

  #askAgain(fresh: Question): void {
    if (!this.#update({ ...fresh, changed: true })) {
      this.#warnings.add(fresh.request.sessionId, 'refused.history-changed')
    }
  }

  async #finish(request: PreviewBody, { prompt }: LivePreview, saved: boolean): Promise<void> {
    // At once, because a dialog that closes later would take the focus back from the composer.
    if (this.#isOpen(request)) flushSync(() => this.close())
    if (!saved) this.#warnings.add(request.sessionId, 'warning.unsaved')
    if (prompt === null) return
    if (request.undo) await this.#drafts.withdraw(request.sessionId, prompt)
    else await this.#drafts.restore(request.sessionId, prompt)
  }

  /** False if the dialog has been closed since, or asks about something else. */
  #update(question: Question): boolean {
    const isOpen = this.#isOpen(question.request)
    if (isOpen) this.question.set(question)
    return isOpen
  }

  #isOpen(request: PreviewBody): boolean {
    return this.question.getSnapshot()?.request === request
  }
}

async function previewOf(request: PreviewBody): Promise<Question> {
  const answer = await fetchPreview(request)
  return answer.ok ? { request, preview: answer.value } : { request, problem: answer.error }
}

/** A new preview would show the cause, and confirming that one would deal with it. */
function isStale(problem: Problem): boolean {
  if (problem.code !== 'agent-busy') return problem.code === 'history-changed'
  return problem.details.reason === 'running' || problem.details.reason === 'queued'
}
