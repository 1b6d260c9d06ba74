/**
 * Carries a request through: it fetches the preview, asks the user, writes, and hands the prompt back to the composer.
 * This state cannot live in the row that was clicked, because the write makes that row vanish.
 */
import { flushSync } from 'react-dom'
import type { NamedPart } from '../../../recall/format/drop-record.ts'
import type { Edited, ListedPrompt, LivePreview, Topic, Written } from '../../protocol.ts'
import { typedAnswers } from '../dsh/question.ts'
import { scrollToEnd } from '../dsh/scroll.ts'
import { brokenSeams } from '../dsh/seams.ts'
import { settleSteering } from '../dsh/steering.tsx'
import type { Context } from '../dsh/types.ts'
import type { Translate } from '../locale/words.ts'
import type { Answer, ApiFailure } from './api.ts'
import type { Drafts } from './drafts.ts'
import {
  asksAlways,
  isDrop,
  previewOf,
  reachesOutside,
  topicsOf,
  writerOf,
  type Consent,
  type Intent,
  type MessageAddress,
} from './intent.ts'
import type { Returning } from './session-draft.ts'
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
  readonly settle: (written: Written | undefined) => void
  /** What the user had typed in answer to the agent's question when the write stopped the turn. */
  answers?: readonly string[]
  /** The scope of a write that got no answer, and so may have happened. */
  unanswered?: LivePreview
}

/** A message that was sent again, by the ids of the old one and the new one, and how many later turns went with it. */
export interface SetAside {
  readonly messageId: string
  readonly by: string
  readonly laterTurns: number
}

export class Flow {
  /** What the last request set aside, if that was more than its own turn. */
  readonly setAside: Store<SetAside | undefined> = createStore<SetAside | undefined>(undefined)
  readonly question: Store<Question | undefined> = createStore<Question | undefined>(undefined)
  readonly #ctx: Context
  readonly #t: Translate
  readonly #drafts: Drafts
  readonly #warnings: Warnings
  /** What the user has been told that this DSH cannot check. */
  readonly #toldTopics = new Set<Topic>()
  #run: Run | undefined

  constructor(ctx: Context, drafts: Drafts, warnings: Warnings, t: Translate) {
    this.#ctx = ctx
    this.#t = t
    this.#drafts = drafts
    this.#warnings = warnings
  }

  /** Each of these settles when the request is over: with what was written, if anything. Only one runs at a time. */
  recall(message: MessageAddress): Promise<Written | undefined> {
    return this.#begin({ ...message, action: 'recall' })
  }

  undo(notice: { readonly sessionId: string; readonly boundary: number }): Promise<Written | undefined> {
    return this.#begin({ ...notice, action: 'undo' })
  }

  regenerate(message: MessageAddress): Promise<Written | undefined> {
    return this.#begin({ ...message, action: 'regenerate' })
  }

  edit(message: MessageAddress, edited: Edited): Promise<Written | undefined> {
    return this.#begin({ ...message, action: 'edit', edited })
  }

  switchTo(attempt: MessageAddress): Promise<Written | undefined> {
    return this.#begin({ ...attempt, action: 'switch' })
  }

  drop(sessionId: string, items: readonly NamedPart[]): Promise<Written | undefined> {
    return this.#begin({ action: 'drop', sessionId, items })
  }

  putBack(sessionId: string, items: readonly NamedPart[]): Promise<Written | undefined> {
    return this.#begin({ action: 'putBack', sessionId, items })
  }

  async confirm(stopWork: boolean): Promise<void> {
    const [run, question] = [this.#run, this.question.getSnapshot()]
    if (question?.stage === 'failed') return question.retry()
    if (run === undefined || question?.stage !== 'asking') return
    const { intent, preview } = question
    this.question.set({ intent, stage: 'writing', preview })
    for (const topic of topicsOf(preview.unchecked)) this.#toldTopics.add(topic)
    return this.#write(run, { preview, stopWork })
  }

  cancel(): void {
    const run = this.#run
    if (run === undefined || this.question.getSnapshot()?.stage === 'writing') return
    this.#end(run, undefined)
    // If the write did happen, this is the last chance to give text back.
    if (run.unanswered) this.#handBack(run, run.unanswered, undefined)
  }

  #begin(intent: Intent): Promise<Written | undefined> {
    if (this.#run !== undefined || brokenSeams().some(({ isNeeded }) => isNeeded))
      return Promise.resolve(undefined)
    // A line that shows text may have the last copy of it.
    this.#warnings.remove(
      ({ sessionId, phrase }) => sessionId === intent.sessionId && phrase[0] !== 'warning.composer',
    )
    return new Promise((settle) => void this.#preview((this.#run = { intent, settle })))
  }

  async #preview(run: Run): Promise<void> {
    const { intent } = run
    const isAsking = asksAlways(intent) || this.question.getSnapshot() !== undefined
    if (isAsking) this.question.set({ intent, stage: 'loading' })
    const answer = await previewOf(intent)
    if (this.#run !== run) return
    if (isAsking || !answer.ok || reachesOutside(intent, answer.value)) return this.#show(run, answer, false)
    // What DSH cannot check is said before the first write that it touches, and not before every one.
    if (topicsOf(answer.value.unchecked).some((topic) => !this.#toldTopics.has(topic)))
      return this.#show(run, answer, false)
    return this.#write(run, { preview: answer.value, stopWork: false })
  }

  #show(run: Run, answer: Answer<LivePreview>, changed: boolean): void {
    if (answer.ok) this.question.set({ intent: run.intent, stage: 'asking', preview: answer.value, changed })
    else this.#fail(run, answer.error, () => this.#preview(run))
  }

  async #write(run: Run, consent: Consent, write = writerOf(run.intent, consent)): Promise<void> {
    const { intent } = run
    const { preview } = consent
    if (preview.running) run.answers ??= typedAnswers(intent.sessionId)
    settleSteering(this.#ctx, intent.sessionId)
    this.#drafts.expect(intent.sessionId, unsentOf(run, preview.queued))
    let answer = await write()
    // Only the reply may have been lost, and then the host repeats it.
    if (isUnanswered(answer)) {
      run.unanswered = preview
      answer = await write()
    }
    if (answer.ok) return this.#succeed(run, preview, answer.value)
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

  #end(run: Run, written: Written | undefined): void {
    this.#run = undefined
    this.#drafts.expect(run.intent.sessionId, [])
    // At once, because a dialog that closes later would take the focus back from whoever is given it next.
    flushSync(() => this.question.set(undefined))
    run.settle(written)
  }

  #succeed(run: Run, preview: LivePreview, written: Written): void {
    const { intent } = run
    const { sent, saved, unchecked = [] } = written
    this.#end(run, written)
    const laterTurns = preview.removedTurns - 1
    const hasSetAside = sent !== undefined && 'messageId' in intent && laterTurns > 0
    this.setAside.set(hasSetAside ? { messageId: intent.messageId, by: sent, laterTurns } : undefined)
    // The reply or the notice comes at the end, where a composer that grows would otherwise cover it.
    if (sent !== undefined || intent.action === 'recall') scrollToEnd()
    if (!saved) this.#warnings.add(intent.sessionId, 'warning.unsaved')
    for (const topic of topicsOf(unchecked)) {
      if (this.#toldTopics.has(topic)) continue
      this.#toldTopics.add(topic)
      this.#warnings.add(intent.sessionId, 'unchecked.line', { what: this.#t(`unchecked.${topic}`) })
    }
    this.#handBack(run, preview, written)
  }

  /** Gives the composer all that the write has taken from the user. `written` is undefined if the outcome is unknown. */
  #handBack(run: Run, preview: LivePreview, written: Written | undefined): void {
    const { intent } = run
    const { action, sessionId } = intent
    // What a goal or a schedule sent was never in the composer.
    const prompt = (preview.promptSource === 'user' && preview.prompt) || []
    const isUnsent = action === 'regenerate' && written !== undefined && written.sent === undefined
    const queued = written ? (written.discarded ?? []) : preview.queued
    const returning: Returning[] = [
      ...((action === 'recall' || isUnsent) && prompt.length > 0
        ? [{ content: prompt, isRecalled: true }]
        : []),
      ...unsentOf(run, queued),
    ]
    const comesBack = action === 'undo' || action === 'switch'
    if (comesBack && written) this.#drafts.withdraw(sessionId, prompt)
    if (returning.length > 0)
      this.#drafts.restore(sessionId, returning, isUnsent ? 'warning.unsent' : undefined)
    else if (!comesBack && !isDrop(intent) && written) this.#drafts.focus(sessionId)
  }
}

/** The text that no conversation holds. */
function unsentOf({ answers = [] }: Run, queued: readonly ListedPrompt[]): Returning[] {
  const contents = [
    ...answers.map((text) => [{ type: 'text', text } as const]),
    ...queued.map(({ content }) => content),
  ]
  return contents.map((content) => ({ content }))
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
