/**
 * DSH's first catalog of skills explains how to use them, and each later one only says that the list has changed. DSH
 * counts a catalog that was recalled, so after a recall of the first message the model would get no explanation.
 */
import type { Message } from '../../../log/content.ts'
import { items } from '../../../log/json.ts'
import { producerOf, textOf } from '../../../log/messages.ts'
import type { History } from '../../../recall/tree/history.ts'
import { dsh } from '../dsh/seams.ts'
import type { Context } from '../dsh/types.ts'
import { isUntouched, liveHistory } from '../histories.ts'

const LIST = /<available_skills>.*<\/available_skills>/s

export function followSkills(ctx: Context): void {
  dsh.beforeStep(
    ctx,
    (decision, { agent: { session } }) => {
      if (decision.kind !== 'enter' || !decision.messages.some(isUpdate) || isUntouched(session))
        return undefined
      const first = recalledFirstCatalog(liveHistory(session))
      if (!first) return undefined
      return {
        ...decision,
        messages: decision.messages.flatMap((message) =>
          isUpdate(message) ? inWordsOf(first, message) : message,
        ),
      }
    },
    // Ours has to see what DSH's own listener adds.
    { prepend: true },
  )
}

/** Undefined if the conversation has had a catalog, even one that a summary has replaced since. */
function recalledFirstCatalog({ events, visibility, fold }: History): Message | undefined {
  const catalogs = events.flatMap((event) =>
    event.type === 'user/message' && isCatalog(event.data) ? event : [],
  )
  const hasOne =
    catalogs.some(({ seq }) => visibility.isVisible(seq)) ||
    fold.nodes.toArray().some(({ message }) => isCatalog(message))
  return hasOne ? undefined : catalogs.findLast(({ data }) => !isUpdate(data))?.data
}

/** The skills of `update` in the wording of `first`. With no skills, DSH sends no first catalog. */
function inWordsOf(first: Message, update: Message): Message[] {
  const { update: _isUpdate, ...source } = update.source
  if (items(source.entries).length === 0) return []
  const [wording, list] = [textOf(first.content), LIST.exec(textOf(update.content))?.[0]]
  if (list === undefined || !LIST.test(wording)) return [update]
  return [{ ...update, source, content: [{ type: 'text', text: wording.replace(LIST, () => list) }] }]
}

const isCatalog = (message: Message): boolean => producerOf(message) === 'skill-catalog'

const isUpdate = (message: Message): boolean => isCatalog(message) && message.source.update === true
