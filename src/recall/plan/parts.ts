/** From what a request names to the changes in the set of what is dropped. */
import { show } from '../../log/problem.ts'
import { bodyOf, isAttachment } from '../format/dropped-content.ts'
import type { DropChange, Droppable } from '../tree/drops.ts'
import type { History } from '../tree/history.ts'
import { isPrompt } from '../tree/prompts.ts'
import { type DropRequest, type DropTarget, type Outcome, refuse, reject } from './request.ts'

/** One for each part that the request names, also if it is in that state already. */
export function dropChangesOf(
  history: History,
  { drop = [], putBack = [] }: DropRequest,
): Outcome<DropChange[]> {
  const changes = new Map<string, DropChange>()
  for (const [targets, dropped] of [
    [putBack, false],
    [drop, true],
  ] as const) {
    for (const target of targets) {
      const part = findPart(history, target)
      if (!part.ok) return part
      changes.set(`${part.value.seq}#${part.value.attachment}`, { ...part.value, dropped })
    }
  }
  return changes.size > 0
    ? { ok: true, value: [...changes.values()] }
    : notFound('The request names nothing.')
}

/** A copy, a pruned version or another plugin's edit means the original. */
function findPart(history: History, target: DropTarget): Outcome<Droppable> {
  const { visibility } = history
  const { attachment } = target
  const name = 'messageId' in target ? `with the id ${show(target.messageId)}` : `at seq ${target.seq}`
  const named = 'messageId' in target ? history.seqOfMessage(target.messageId) : target.seq
  const { first: seq, last } = visibility.extentOf(named ?? -1)
  const event = seq === last && !visibility.isDigest(named ?? -1) ? history.eventAt(seq) : undefined
  const message = event && history.messageAt(seq)

  if (event?.type === 'assistant/message')
    return notFound(`The message ${name} is a reply. Name its prompt to drop the turn, or a tool's result.`)
  if (!event || !message || !(isPrompt(event) || event.type === 'tool/result'))
    return notFound(`There is no prompt or tool result ${name}.`)
  if (history.seqOfMessage(message.id) !== seq)
    return notFound(`The message ${name} shares its id with a later one, so a drop could not name it.`)
  if (visibility.isCut(seq)) return reject('already-recalled', 'Another plugin has removed that message.')
  if (attachment === undefined) return { ok: true, value: { seq } }

  const edit = history.messageAt(visibility.editOf(seq) ?? seq) ?? message
  const count = Math.max(...[message, edit].map((version) => bodyOf(version).filter(isAttachment).length))
  return Number.isInteger(attachment) && attachment >= 0 && attachment < count
    ? { ok: true, value: { seq, attachment } }
    : notFound(`The message ${name} has no attachment ${attachment}. It has ${count}, counted from 0.`)
}

function notFound(message: string): Outcome<never> {
  return refuse({ code: 'message-not-found', message })
}
