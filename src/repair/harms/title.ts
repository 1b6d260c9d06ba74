/** Importers and plugins store titles whose source or citations DSH refuses. The words of the title are worth keeping. */
import { isText, items, members, sameJson } from '../../log/json.ts'
import { show } from '../../log/problem.ts'
import { problemOf } from '../../log/rules/problem-of.ts'
import { sourceOf } from '../../log/rules/slots.ts'
import type { Harm, Remedy } from '../harm.ts'

const remedy: Remedy = (log, note) => {
  const refused = new Set(log.problems().map(({ seq }) => seq))
  const humanSeqs = new Set<unknown>()
  return log.events.map((event) => {
    const { type, seq, data } = event
    if (type === 'user/message' && sourceOf(data).kind === 'user') humanSeqs.add(seq)
    const { title, source, messageSeqs } = members(data)
    if (type !== 'session/title' || !refused.has(seq) || !isText(title)) return event

    // A title that the user typed cites nothing. Any other cites human messages, by default the first.
    const cited = [...new Set(items(messageSeqs))].filter((each) => humanSeqs.has(each))
    const citing = { title, messageSeqs: cited.length > 0 ? cited : [...humanSeqs].slice(0, 1), source }
    const canCite =
      members(source).kind !== 'user' &&
      isText(members(source).kind) &&
      citing.messageSeqs.length > 0 &&
      !problemOf({ ...event, data: citing }, log.format)
    const sound = canCite ? citing : { title, messageSeqs: [], source: { kind: 'user' } }
    if (sameJson(sound, data)) return event
    note({
      kind: 'title',
      seq,
      message: `keep the title ${show(title)}, and set right where it says it came from`,
    })
    return { ...event, data: sound }
  })
}

export const title: Harm = { remedy }
