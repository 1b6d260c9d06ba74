/**
 * DSH tells the model the time after a prompt, but at most every ten minutes. It counts such a message even if it has
 * been recalled, so the model could be left with no time, or with one from another day. To prevent that, the recalled
 * message is sent again after the next prompt.
 */
import { randomUUID } from 'node:crypto'
import type { Message } from '../../../log/content.ts'
import { pluginSource } from '../../../log/formats.ts'
import { producerOf } from '../../../log/messages.ts'
import type { History } from '../../../recall/tree/history.ts'
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import { dsh } from '../dsh/seams.ts'
import type { Context } from '../dsh/types.ts'
import { liveHistory, isUntouched } from '../histories.ts'

const INTERVAL_MS = 10 * 60_000
const ID_PREFIX = 'recall-time:'

export function followDate(ctx: Context): void {
  dsh.beforeStep(ctx, (decision, { agent: { session }, step }) => {
    if (step > 1 || decision.kind !== 'enter' || isUntouched(session)) return decision
    const { messages } = decision
    const reading = messages.length > 0 && !messages.some(isReading) && missingReading(liveHistory(session))
    return reading ? { ...decision, messages: [...messages, reading] } : decision
  })
}

function missingReading({ events, visibility, format }: History): Message | undefined {
  // After that long, DSH sends a new one by itself.
  const since = Date.now() - INTERVAL_MS
  const readings = events
    .slice(events.findLastIndex(({ time }) => time <= since) + 1)
    .flatMap((event) => (event.type === 'user/message' && isReading(event.data) ? event : []))
  if (readings.some(({ seq }) => visibility.stands(seq))) return undefined
  const recalled = readings.findLast(({ data }) => isFromDsh(data))?.data
  return recalled && { ...recalled, id: ID_PREFIX + randomUUID(), source: pluginSource(format, PLUGIN_NAME) }
}

const isFromDsh = (message: Message): boolean => producerOf(message) === 'time-context'

const isReading = (message: Message): boolean => isFromDsh(message) || message.id.startsWith(ID_PREFIX)
