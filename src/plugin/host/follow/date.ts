/**
 * DSH tells the model the time after a prompt, but at most every ten minutes, and counts a reading that was recalled.
 * If that leaves the model with none, the recalled one follows the next prompt.
 */
import { randomUUID } from 'node:crypto'
import type { Message } from '../../../log/content.ts'
import { pluginSource } from '../../../log/formats.ts'
import { producerOf } from '../../../log/messages.ts'
import type { History } from '../../../recall/history.ts'
import { isCopy, PLUGIN_NAME } from '../../../recall/tombstone.ts'
import type { Context } from '../dsh/types.ts'
import { historyOf, isUntouched } from '../histories.ts'

const INTERVAL_MS = 10 * 60_000
const ID_PREFIX = 'recall-time:'

export function followDate(ctx: Context): void {
  ctx.on('agent/pre-step', async ({ agent: { session }, step }, next) => {
    const decision = await next()
    if (step > 1 || decision.kind !== 'enter' || isUntouched(session)) return decision
    const { messages } = decision
    const reading = messages.length > 0 && !messages.some(isReading) && missingReading(historyOf(session))
    return reading ? { ...decision, messages: [...messages, reading] } : decision
  })
}

function missingReading({ events, visibility, format }: History): Message | undefined {
  let recent: Message | undefined
  for (let index = events.length - 1; index >= 0; index--) {
    const event = events[index]
    if (event?.type !== 'user/message' || !isReading(event.data) || isCopy(event)) continue
    if (visibility.stands(event.seq)) return undefined
    // After that long, DSH sends a new one by itself.
    if (isFromDsh(event.data) && Date.now() - event.time < INTERVAL_MS) recent ??= event.data
  }
  return recent && { ...recent, id: ID_PREFIX + randomUUID(), source: pluginSource(format, PLUGIN_NAME) }
}

const isFromDsh = (message: Message): boolean => producerOf(message) === 'time-context'

const isReading = (message: Message): boolean => isFromDsh(message) || message.id.startsWith(ID_PREFIX)
