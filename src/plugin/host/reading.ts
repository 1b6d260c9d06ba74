/** The routes that only read a conversation. */
import { Readable } from 'node:stream'
import { attemptsOf } from '../../conversation/attempts.ts'
import type { Entry } from '../../conversation/conversation.ts'
import { gistOf } from '../../conversation/parts.ts'
import { spansApart, spansAt, spansOfDroppedTurn } from '../../conversation/subject.ts'
import { shownContentOf, transcriptOf } from '../../conversation/transcript.ts'
import { textOf } from '../../log/messages.ts'
import { show } from '../../log/problem.ts'
import { bodyOf } from '../../recall/format/dropped-content.ts'
import type { History } from '../../recall/tree/history.ts'
import { isPrompt, isRecallable } from '../../recall/tree/prompts.ts'
import { type SeqSpan, countBelow } from '../../recall/tree/spans.ts'
import type { ListedAttempt, ListedPrompt, ReadBody, ReadMessage, ReadResult, Reply } from '../protocol.ts'
import { dsh } from './dsh/seams.ts'
import type { Context } from './dsh/types.ts'
import { fail, succeed } from './http/replies.ts'

/** Every human message that can be recalled, newest first. */
export function listPrompts(history: History): Reply<ListedPrompt[]> {
  return succeed(
    history.visibility.prompts
      .toReversed()
      .map(({ seq, id }) => ({ id, content: shownContentOf(history, seq) })),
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
      ...(history.visibility.drops.of({ seq }) && { dropped: true as const }),
    })),
  )
}

/** What was said in an attempt, in the turns that a tombstone removed, or in what was dropped. */
export function readMessages(history: History, body: ReadBody): Reply<ReadMessage[]> {
  const includeDropped = 'messageId' in body && body.dropped === true
  const spans = spansOf(history, body)
  if (!spans.ok) return includeDropped ? readDroppedMessage(history, body.messageId) : spans
  const { entries, turns } = transcriptOf(history, spans.value, { includeDropped })
  const spoken = entries.filter(({ seq }) => {
    const event = history.eventAt(seq)
    return event && isRecallable(event)
  })
  const lastBefore = (seq: number): Entry | undefined => spoken[countBelow(spoken, seq) - 1]
  const results = Map.groupBy(
    entries.filter(({ role }) => role === 'tool'),
    ({ seq }) => lastBefore(seq),
  )
  const endings = new Map(
    turns.flatMap(({ end }) => (end && end.reason !== 'completed' ? [[lastBefore(end.seq), end]] : [])),
  )
  return succeed(
    spoken.map((entry): ReadMessage => {
      const { seq, id, time, role } = entry
      const ending = endings.get(entry)
      return {
        id,
        role: role === 'assistant' ? role : 'user',
        content: includeDropped ? history.contentOf(seq) : shownContentOf(history, seq),
        time,
        results: results.get(entry)?.map(resultOf),
        ending: ending && { reason: ending.reason, error: ending.error },
      }
    }),
  )
}

/** A message of which an output or an attachment is dropped, as it was before. */
function readDroppedMessage(history: History, messageId: string): Reply<ReadMessage[]> {
  const { visibility } = history
  const event = history.eventAt(history.seqOfMessage(messageId) ?? -1)
  const message = event && history.messageAt(event.seq)
  if (!event || !message || !visibility.drops.ofMessage(event.seq) || visibility.isCut(event.seq))
    return nothingDropped(messageId)
  const content = bodyOf({ ...message, content: history.contentOf(event.seq) })
  return succeed([{ id: message.id, role: isPrompt(event) ? 'user' : 'tool', content, time: event.time }])
}

function nothingDropped(messageId: string): Reply<never> {
  return fail('message-not-found', `Nothing is dropped of a message with the id ${show(messageId)}.`)
}

function resultOf({ said }: Entry): ReadResult {
  return { callId: said?.from ?? '', text: said ? gistOf(said) : '', isError: said?.isError === true }
}

/** The bytes of a file that was attached to one of this session's messages. DSH's own API serves only images. */
export function readFile(
  history: History,
  { attachmentId }: { attachmentId: string },
  ctx: Context,
): Reply<Readable> {
  for (const event of history.events) {
    // A message that was taken out of the queue is in the log only as it entered there.
    const queued =
      event.type === 'agent/inbox/spliced' ? event.data.inserted.flatMap(({ content }) => content) : []
    for (const block of isPrompt(event) ? history.contentOf(event.seq) : queued) {
      if (block.type !== 'file' || block.attachment.attachmentId !== attachmentId) continue
      return succeed(Readable.from(dsh.fileBytes(ctx, block.attachment)))
    }
  }
  return fail('file-not-found', 'No message of this session has that file.')
}

function findPrompt(history: History, messageId: string): Reply<number> {
  const event = history.eventAt(history.seqOfMessage(messageId) ?? -1)
  return event && isPrompt(event) ? succeed(event.seq) : notFound(messageId)
}

/** The part of the log that a body names. */
export function spansOf(history: History, body: ReadBody): Reply<readonly SeqSpan[]> {
  if ('boundary' in body) {
    const spans = history.visibility.replacementAt(body.boundary) && spansAt(history, body.boundary)
    return spans
      ? succeed(spans)
      : fail('message-not-found', `There is no tombstone at seq ${body.boundary}.`)
  }
  if (body.dropped) {
    const spans = spansOfDroppedTurn(history, history.seqOfMessage(body.messageId) ?? -1)
    return spans ? succeed(spans) : nothingDropped(body.messageId)
  }
  if (body.against === undefined) {
    const spans = spansAt(history, history.seqOfMessage(body.messageId) ?? -1)
    return spans ? succeed(spans) : notFound(body.messageId)
  }
  const prompt = findPrompt(history, body.messageId)
  if (!prompt.ok) return prompt
  const other = findPrompt(history, body.against)
  return other.ok ? succeed(spansApart(history, prompt.value, other.value)) : other
}

function notFound(messageId: string): Reply<never> {
  return fail('message-not-found', `No attempt begins with a message with the id ${show(messageId)}.`)
}
