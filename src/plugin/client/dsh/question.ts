/** The card on which the agent asks a question. It goes when the turn is stopped, and so would what is typed in it. */
import * as v from 'valibot'
import { SEAMS, trySeam } from './seams.ts'

/** DSH 0.2 saves the answers to all of a card's questions. The card itself shows one at a time. */
const SAVED_KEY = 'dsh.user-questions.drafts.v1'
const SAVED = v.object({
  progressByRequest: v.record(v.string(), v.object({ drafts: v.array(v.object({ custom: v.string() })) })),
})

export function typedAnswers(sessionId: string): string[] {
  const card = trySeam('questionCard', () =>
    v.parse(v.nullable(v.instance(HTMLElement)), document.querySelector(SEAMS.questionCard.selector)),
  )
  if (!card) return []
  const shown = [...card.querySelectorAll<HTMLInputElement>('textarea, input[type=text]')].map(
    ({ value }) => value,
  )
  const saved = trySeam('questionCard', () => {
    const stored = localStorage.getItem(`${SAVED_KEY}.${sessionId}`)
    return stored === null ? undefined : v.parse(SAVED, JSON.parse(stored))
  })
  const all =
    saved?.progressByRequest[card.dataset.questionKey ?? '']?.drafts.map(({ custom }) => custom) ?? []
  return [...new Set([...all, ...shown])].filter((answer) => answer.trim() !== '')
}
