import { createStore, type Store } from './store.ts'
import type { Phrase, Word } from '../locale/words.ts'

/** What the page cannot do without. Each is a word that says so. */
const NEEDS = ['missing.button', 'missing.dialog', 'missing.rows'] as const satisfies readonly Word[]

export type Need = (typeof NEEDS)[number]

export interface Warning {
  readonly phrase: Phrase
  /** Without one, the warning shows in every session. */
  readonly sessionId?: string
}

/** The lines above the composer. A need counts as missing until it is met, so no failure is silent. */
export class Warnings {
  readonly store: Store<readonly Warning[]> = createStore<readonly Warning[]>(
    NEEDS.map((need) => ({ phrase: [need] })),
  )

  add(sessionId: string, ...phrase: Phrase): void {
    this.store.set([...this.store.getSnapshot(), { sessionId, phrase }])
  }

  setMet(need: Need, met: boolean): void {
    this.remove(({ phrase }) => phrase[0] === need)
    if (!met) this.store.set([...this.store.getSnapshot(), { phrase: [need] }])
  }

  remove(test: (warning: Warning) => boolean): void {
    this.store.set(this.store.getSnapshot().filter((warning) => !test(warning)))
  }
}
