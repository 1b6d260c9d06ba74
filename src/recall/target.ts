import { isDialogue } from '../log/messages.ts'
import { show } from '../log/problem.ts'
import type { History } from './history.ts'
import {
  type Outcome,
  type RecallRequest,
  type Request,
  type UndoRequest,
  refuse,
  reject,
} from './request.ts'

/** The seq that a request names, if it is a fit target and the caller has seen the newest prompt. */
export function findTarget(history: History, request: Request): Outcome<number> {
  const target = request.undo ? findTombstone(history, request) : findMessage(history, request)
  const last = history.visibility.lastPrompt?.id ?? null
  if (!target.ok || request.expectLast === undefined || request.expectLast === last) return target
  return refuse({
    code: 'history-changed',
    message: 'The conversation has changed since you looked.',
    details: { last },
  })
}

function findMessage(history: History, request: RecallRequest): Outcome<number> {
  const named = 'messageId' in request ? history.seqOfMessage(request.messageId) : request.boundary
  const replacement = named === undefined ? undefined : history.visibility.replacements.get(named)
  const seq = replacement?.kind === 'edit' ? replacement.first : named
  const event = seq === undefined ? undefined : history.eventAt(seq)

  if (!event || !isDialogue(event)) {
    const name =
      'messageId' in request ? `with the id ${show(request.messageId)}` : `at seq ${request.boundary}`
    return refuse({ code: 'message-not-found', message: `There is no human or assistant message ${name}.` })
  }
  const remover = history.visibility.removerOf(event.seq)
  if (!remover) return { ok: true, value: event.seq }
  return reject(
    'already-recalled',
    `That message was already removed, by ${remover.writer} at seq ${remover.seq}.`,
  )
}

function findTombstone({ visibility }: History, { boundary }: UndoRequest): Outcome<number> {
  const tombstone = visibility.tombstones.findLast(({ seq, kind }) =>
    boundary === undefined ? kind === 'recall' : seq === boundary,
  )
  if (tombstone) return { ok: true, value: tombstone.seq }
  const where = boundary === undefined ? 'in this conversation' : `at seq ${boundary}`
  return reject('nothing-to-undo', `There is no recall to undo ${where}.`)
}
