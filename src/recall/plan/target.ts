import { show } from '../../log/problem.ts'
import type { History } from '../tree/history.ts'
import { isRecallable } from '../tree/prompts.ts'
import { isTombstone } from '../tree/replacements.ts'
import {
  type Catchup,
  type Outcome,
  type RecallRequest,
  type Request,
  type SwitchRequest,
  type UndoRequest,
  isDropRequest,
  refuse,
  reject,
} from './request.ts'
import type { Visibility } from '../tree/visibility.ts'

/** The seq that a request goes back to, if it is a fit target and the caller has seen how the conversation ends. */
export function findTarget(history: History, request: Request | Catchup): Outcome<number> {
  if ('before' in request) return { ok: true, value: request.before }
  const target = find(history, request)
  const last = lastOf(history.visibility)
  if (!target.ok || request.expectLast === undefined || request.expectLast === last) return target
  return refuse({
    code: 'history-changed',
    message: 'The conversation has changed since you looked.',
    details: { last },
  })
}

/** The id of the newest human message, with the seq of the tombstone added if a reply to it has been recalled. */
export function lastOf(visibility: Visibility): string | null {
  const prompt = visibility.lastPrompt
  if (!prompt) return null
  for (const { seq, target } of visibility.recalls(prompt.seq))
    if (visibility.promptOver(target)?.seq !== target) return `${prompt.id}@${seq}`
  return prompt.id
}

function find(history: History, request: Request): Outcome<number> {
  if (isDropRequest(request)) return { ok: true, value: tornDropOf(history.visibility) ?? history.eventCount }
  if (request.undo) return findTombstone(history.visibility, request)
  const found = findMessage(history, request)
  if (!found.ok) return found
  const { visibility } = history
  const seq = found.value
  if (request.switch) return findAttempt(visibility, seq)
  const remover = visibility.unfinished?.target === seq ? undefined : visibility.removerOf(seq)
  if (!remover) return found
  if (remover.kind === 'drop') return reject('already-dropped', 'That turn is dropped. Put it back first.')
  return reject(
    'already-recalled',
    `That message was already removed, by ${remover.writer} at seq ${remover.seq}.`,
  )
}

/** A drop goes to the point of now. But if the last one was torn among its copies, it goes to where that one began. */
function tornDropOf({ unfinished }: Visibility): number | undefined {
  return unfinished?.kind === 'restatement' ? unfinished.target : undefined
}

/** An edit or a copy means the original. */
function findMessage(history: History, request: RecallRequest | SwitchRequest): Outcome<number> {
  const seq =
    'messageId' in request
      ? history.seqOfMessage(request.messageId)
      : history.visibility.appendedOf(request.boundary)
  const event = seq === undefined ? undefined : history.eventAt(seq)
  if (event && isRecallable(event)) return { ok: true, value: event.seq }
  const name =
    'messageId' in request ? `with the id ${show(request.messageId)}` : `at seq ${request.boundary}`
  return refuse({ code: 'message-not-found', message: `There is no prompt or reply ${name}.` })
}

function findAttempt(visibility: Visibility, seq: number): Outcome<number> {
  const attempt = visibility.attemptsAt(seq).find((other) => other.seq === seq)
  if (!attempt) return refuse({ code: 'message-not-found', message: `No attempt begins at seq ${seq}.` })
  const torn = visibility.unfinished
  const wasComing =
    torn && visibility.effect(torn.target, torn.seq).restored.some((other) => other.seq === seq)
  const target = attempt.leftBy ?? (wasComing ? torn.target : undefined)
  return target === undefined
    ? reject('already-current', 'That attempt is the current one.')
    : { ok: true, value: target }
}

/** After a write that was torn while messages were coming back, an undo brings back the rest. */
function findTombstone(visibility: Visibility, { boundary }: UndoRequest): Outcome<number> {
  const { unfinished } = visibility
  const retried = unfinished && unfinished.kind !== 'recall' ? unfinished.target : undefined
  const [newest] = boundary === undefined ? visibility.recalls() : []
  const seq = boundary ?? retried ?? newest?.seq
  const tombstone = seq === undefined ? undefined : visibility.replacementAt(seq)
  if (tombstone && (seq === retried || (isTombstone(tombstone) && visibility.stands(tombstone.seq))))
    return { ok: true, value: tombstone.seq }
  const where = boundary === undefined ? 'in this conversation' : `at seq ${boundary}`
  return reject('nothing-to-undo', `There is no recall to undo ${where}.`)
}
