/** The routes that only read a conversation. */
import { Readable } from 'node:stream'
import { attemptsOf } from '../../conversation/attempts.ts'
import { transcriptOf } from '../../conversation/transcript.ts'
import { textOf } from '../../log/messages.ts'
import { show } from '../../log/problem.ts'
import type { History } from '../../recall/tree/history.ts'
import { isPrompt, isRecallable } from '../../recall/tree/prompts.ts'
import { isTombstone } from '../../recall/tree/replacements.ts'
import type { SeqSpan } from '../../recall/tree/spans.ts'
import type { ListedAttempt, ListedPrompt, ReadBody, ReadMessage, Reply } from '../protocol.ts'
import { dsh } from './dsh/seams.ts'
import type { Context } from './dsh/types.ts'
import { fail, succeed } from './http/replies.ts'

/** Every human message that can be recalled, newest first. */
export function listPrompts(history: History): Reply<ListedPrompt[]> {
  return succeed(
    history.visibility.prompts.toReversed().map(({ seq, id }) => ({ id, content: history.contentOf(seq) })),
  )
}

export function listAttempts(history: History, { messageId }: { messageId: string }): Reply<ListedAttempt[]> {
  const prompt = findPrompt(history, messageId)
  if (!prompt.ok) return prompt
  const siblings = attemptsOf(history.visibility).get(prompt.value)?.siblings ?? []
  return succeed(
    siblings.map(({ seq, id, time, turns, current }) => ({
      messageId: id,
      text: textOf(history.contentOf(seq)),
      time,
      turns,
      current,
    })),
  )
}

/** What was said in an attempt, or in the turns that a tombstone removed. */
export function readMessages(history: History, body: ReadBody): Reply<ReadMessage[]> {
  const spans =
    'messageId' in body ? spansOfAttempt(history, body.messageId) : spansRemovedBy(history, body.boundary)
  if (!spans.ok) return spans
  return succeed(
    transcriptOf(history, spans.value).entries.flatMap(({ seq, id, time, role }): ReadMessage | [] => {
      const event = history.eventAt(seq)
      if (!event || !isRecallable(event)) return []
      return { id, role: role === 'assistant' ? role : 'user', content: history.contentOf(seq), time }
    }),
  )
}

/** The bytes of a file that was attached to one of this session's messages. DSH's own API serves only images. */
export function readFile(
  history: History,
  { attachmentId }: { attachmentId: string },
  ctx: Context,
): Reply<Readable> {
  for (const { seq } of history.visibility.allAttempts) {
    for (const block of history.contentOf(seq)) {
      if (block.type !== 'file' || block.attachment.attachmentId !== attachmentId) continue
      return succeed(Readable.from(dsh.fileBytes(ctx, block.attachment)))
    }
  }
  return fail('file-not-found', 'No message of this session has that file.')
}

function findPrompt(history: History, messageId: string): Reply<number> {
  const event = history.eventAt(history.seqOfMessage(messageId) ?? -1)
  if (event && isPrompt(event)) return succeed(event.seq)
  return fail('message-not-found', `No attempt begins with a message with the id ${show(messageId)}.`)
}

function spansOfAttempt(history: History, messageId: string): Reply<readonly SeqSpan[]> {
  const prompt = findPrompt(history, messageId)
  return prompt.ok ? succeed(history.visibility.spansOf(prompt.value)) : prompt
}

function spansRemovedBy({ visibility }: History, seq: number): Reply<readonly SeqSpan[]> {
  const tombstone = visibility.replacementAt(seq)
  if (tombstone && isTombstone(tombstone)) return succeed(visibility.effect(tombstone.target, seq).leaving)
  return fail('message-not-found', `There is no tombstone at seq ${seq}.`)
}
