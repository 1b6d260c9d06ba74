import { castDraft } from 'immer'
import { brokenSeams, seamStates } from '../dsh/seams.ts'
import type { Dispose } from '../dsh/types.ts'
import type { Phrase, Word } from '../locale/words.ts'
import { createStore, type Store } from './store.ts'

export interface Warning {
  readonly phrase: Phrase
  /** Without one, the warning shows in every session. */
  readonly sessionId?: string
}

/** The lines above the composer. */
export class Warnings {
  readonly store: Store<readonly Warning[]> = createStore<readonly Warning[]>([])

  add(sessionId: string | undefined, ...phrase: Phrase): void {
    this.store.update((warnings) => warnings.push(castDraft({ sessionId, phrase })))
  }

  /** Does nothing if the session has a line with that word. */
  addOnce(sessionId: string, ...phrase: Phrase): void {
    if (!this.store.getSnapshot().some(saying(sessionId, phrase[0]))) this.add(sessionId, ...phrase)
  }

  withdraw(sessionId: string, word: Word): void {
    if (this.store.getSnapshot().some(saying(sessionId, word))) this.remove(saying(sessionId, word))
  }

  remove(test: (warning: Warning) => boolean): void {
    this.store.set(this.store.getSnapshot().filter((warning) => !test(warning)))
  }

  /** Says what each broken seam costs, for as long as it is broken. A line that was dismissed does not come back. */
  followSeams(): Dispose {
    let said = new Set<Word>()
    return seamStates.subscribe(() => {
      const due = new Set(brokenSeams().flatMap(({ loss }) => loss ?? []))
      this.remove(({ phrase: [word] }) => said.has(word) && !due.has(word))
      for (const word of due) if (!said.has(word)) this.add(undefined, word)
      said = due
    })
  }
}

function saying(sessionId: string, word: Word): (warning: Warning) => boolean {
  return (warning) => warning.sessionId === sessionId && warning.phrase[0] === word
}
