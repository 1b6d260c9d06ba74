import { jsonPieces } from '../json-pieces.ts'
import type { Conversation, Entry } from './conversation.ts'
import { isMarker, readingOrder } from './reading-order.ts'

export function toJson(conversation: Conversation): Iterable<string> {
  const { header, title, includesRecalled } = conversation
  const { id, version: format, cwd = null, createdAt } = header
  const messages = readingOrder(conversation).map(describe)
  return jsonPieces({ id, title, cwd, createdAt, format, includesRecalled, messages })
}

function describe(entry: Entry): object {
  const { seq, time, visible, said, replaces } = entry
  const change = replaces && { writer: replaces.writer, replaced: replaces.count }
  return { seq, time, kind: replaces?.kind ?? 'message', visible, ...change, ...(!isMarker(entry) && said) }
}
