import type { JsonObject } from '../../../log/json.ts'
import type { Problem } from '../state/api.ts'
import { en } from './en.ts'

export type Word = keyof typeof en

export type Phrase = readonly [word: Word, params?: JsonObject]

export type Translate = (...phrase: Phrase) => string

type Counted<Candidate = Word> = Candidate extends `${infer Stem}.one` ? Stem : never

/** DSH's translator knows no plurals, so a counted phrase has two words. */
export function counted(stem: Counted, count: number): Phrase {
  return [`${stem}.${count === 1 ? 'one' : 'other'}`, { count }]
}

/** The host's own messages are in English, so the page goes by codes and reasons. */
export function explain({ code, details }: Problem): Phrase {
  const word = `refused.${details && 'reason' in details ? details.reason : code}`
  return word in en ? [word as Word, { ...details }] : ['refused.other', { code }]
}
