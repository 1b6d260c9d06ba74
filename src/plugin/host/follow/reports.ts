/**
 * Work that a removed turn started does not speak while that turn is away. A report of its jobs and subagents, or a late
 * answer to its question, is held back, and waits in the inbox again once the turn is back. A prompt of its schedules
 * is skipped.
 */
import type { Message } from '../../../log/content.ts'
import { producerOf, textOf } from '../../../log/messages.ts'
import { screenMessages } from '../dsh/hooks.ts'
import { waitingMessages } from '../dsh/loop.ts'
import { dsh } from '../dsh/seams.ts'
import type { Agent, Context } from '../dsh/types.ts'
import { liveHistory, isUntouched } from '../histories.ts'
import { isAway } from '../origins.ts'

const JOB_ID = /^background job (\S+)/
const SCHEDULE_ID = /^schedule_id_json: "(.+)"$/m
/** Recurring schedules that fall due together share one message. */
const SCHEDULE_BATCH = /(?<=^reminders_json: ).+$/m

const held = new WeakMap<Agent, Message[]>()
const stopping = new WeakSet<Agent>()

export function followReports(ctx: Context): void {
  screenMessages(ctx, screen)
  // The session may have been recalled into while it was stored.
  dsh.onAgent(ctx, ({ agent }) => sortReports(agent))
}

/** After a change to the conversation: takes out of the inbox what must now be silent, and puts back what may speak. */
export function sortReports(agent: Agent): void {
  stopping.delete(agent)
  const earlier = held.get(agent)?.splice(0) ?? []
  for (const message of waitingMessages(agent)) {
    const passed = screen(agent, message)
    if (!passed) dsh.unqueue(agent, message.id)
    else if (passed !== message) dsh.replaceQueued(agent, passed)
  }
  for (const message of earlier) dsh.send(agent, message, 'next-step', false)
}

/** Holds back every report until `sortReports`. One that came while a turn is being stopped would start the next. */
export function holdReports(agent: Agent): void {
  stopping.add(agent)
}

function screen(agent: Agent, message: Message): Message | undefined {
  if (producerOf(message) === 'schedule') return withoutAbsentSchedules(agent, message)
  const sender = workBehind(message)
  if (sender === undefined || !(stopping.has(agent) || isSilenced(agent, sender))) return message
  held.set(agent, [...(held.get(agent) ?? []), message])
  return undefined
}

function workBehind(message: Message): unknown {
  switch (producerOf(message)) {
    case 'tool-jobs':
      return JOB_ID.exec(textOf(message.content))?.[1]
    case 'user-question-reply':
      return message.source.callId
    default:
      return message.source.senderSessionId
  }
}

function withoutAbsentSchedules(agent: Agent, message: Message): Message | undefined {
  const text = textOf(message.content)
  const batch = SCHEDULE_BATCH.exec(text)?.[0]
  if (!batch) return isSilenced(agent, SCHEDULE_ID.exec(text)?.[1]) ? undefined : message
  const due = JSON.parse(batch) as { schedule_id: string }[]
  const kept = due.filter(({ schedule_id }) => !isSilenced(agent, schedule_id))
  if (kept.length === due.length) return message
  const content = [{ type: 'text', text: text.replace(SCHEDULE_BATCH, () => JSON.stringify(kept)) } as const]
  return kept.length > 0 ? { ...message, content } : undefined
}

function isSilenced({ session }: Agent, workId: unknown): boolean {
  return !isUntouched(session) && isAway(liveHistory(session), workId)
}
