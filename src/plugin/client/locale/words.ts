import type { JsonObject } from '../../../log/json.ts'
import type { ApiFailure } from '../state/api.ts'
import { attempts } from './attempts.ts'
import { composer } from './composer.ts'
import { dialog } from './dialog.ts'
import { drop } from './drop.ts'
import { refusals } from './refusals.ts'
import { rescue } from './rescue.ts'
import { rows } from './rows.ts'
import { unchecked } from './unchecked.ts'

type Twins = readonly [english: string, chinese: string]

const WORDS = {
  ...attempts,
  ...composer,
  ...dialog,
  ...drop,
  ...refusals,
  ...rescue,
  ...rows,
  ...unchecked,
} satisfies Record<string, Twins>

export const DICTIONARIES = { en: dictionary(0), zh: dictionary(1) }

export type Word = keyof typeof WORDS

export type Phrase = readonly [word: Word, params?: JsonObject]

export type Translate = (...phrase: Phrase) => string

type Counted<Candidate = Word> = Candidate extends `${infer Stem}.one` ? Stem : never

/** DSH's translator knows no plurals, so a counted phrase has two words. */
export function counted(stem: Counted, count: number): Phrase {
  return [`${stem}.${count === 1 ? 'one' : 'other'}`, { count }]
}

/** The host's own messages are in English, so the page goes by codes and reasons. */
export function explain({ code, details }: ApiFailure): Phrase {
  if (details && 'seam' in details) return ['refused.seam', { ...details }]
  const word = `refused.${details && 'reason' in details ? details.reason : code}`
  return word in WORDS ? [word as Word, { ...details }] : ['refused.other', { code }]
}

function dictionary(language: 0 | 1): Record<string, string> {
  return Object.fromEntries(Object.entries(WORDS).map(([word, twins]) => [word, twins[language]]))
}
