import { type Entry, isMarker } from '../../conversation/conversation.ts'
import { isEventful, reportOf } from '../../conversation/turns.ts'
import type { Exported } from './exported.ts'
import { jsonPieces } from '../read/json-pieces.ts'
import { readingOrder } from '../../conversation/reading-order.ts'

export function toJson(conversation: Exported): Iterable<string> {
  const { header, title, includesRecalled, visibility } = conversation
  const { id, version: format, cwd = null, createdAt } = header
  const messages = readingOrder(conversation).flatMap((entry) =>
    entry.kind === 'end' ? [] : describe(entry),
  )
  const turns = conversation.turns
    .filter(isEventful)
    .map((turn) => ({
      seq: turn.seq,
      visible: visibility.isVisible(turn.end?.seq ?? turn.seq),
      ...reportOf(turn),
    }))
    .filter(({ visible }) => visible || includesRecalled)
  const marks = {
    incomplete: conversation.isIncomplete || undefined,
    masked: conversation.masked.length || undefined,
  }
  return jsonPieces({ id, title, cwd, createdAt, format, includesRecalled, ...marks, messages, turns })
}

function describe(entry: Entry): object {
  const { seq, time, id, kind, visible, said, replaces, dropped, parts } = entry
  const change = replaces && { writer: replaces.writer, replaced: replaces.count }
  return { seq, time, id, kind, visible, ...change, dropped, changes: parts, ...(!isMarker(entry) && said) }
}
