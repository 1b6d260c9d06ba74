/** The short facts that stand beside an attempt, or an item of the context. */
import { isText } from '../../../log/json.ts'
import { parseInput } from '../../../recall/plan/side-effects.ts'
import type { Translate, Word } from '../locale/words.ts'

/** The time of day, with the date unless that is today. */
export function clockOf(t: Translate, epochMs: number): string {
  const time = new Date(epochMs)
  const isToday = time.toDateString() === new Date().toDateString()
  return time.toLocaleString(t('attempts.locale'), {
    ...(!isToday && { month: 'short', day: 'numeric' }),
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  })
}

/** For DSH's word for how a turn ended. A turn that was completed needs none. */
export function endingWord(reason: string | null): Word | undefined {
  if (reason === 'completed') return undefined
  return reason === null ? 'ending.running' : reason === 'error' ? 'ending.failed' : 'ending.stopped'
}

/** DSH writes 12.3K in both of its languages. */
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

export const compact = (count: number): string => COMPACT.format(count)

/** The tool's name and its first text argument, which is its path, command or query. It is not masked yet. */
export function callSummaryOf(call: { readonly name: string; readonly arguments: string }): string {
  const subject = Object.values(parseInput(call.arguments)).find(isText)
  return subject === undefined ? call.name : `${call.name} · ${subject}`
}
