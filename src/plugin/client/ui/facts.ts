/** The short facts that stand beside an attempt. */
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
