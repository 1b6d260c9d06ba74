/** Recognises the cuts and edits of other DSH plugins by the message that each one leaves in the model's history. */
import type { Message, SessionEvent } from '../../log/events.ts'
import { members } from '../../log/json.ts'
import { producerOf, textOf } from '../../log/messages.ts'
import { markerLine } from './tombstone.ts'

export interface ForeignChange {
  readonly writer: string
  readonly kind: 'cut' | 'edit'
}

export const EDITOR = 'dsh-edit-turn'
const CUTTERS = new Set<unknown>([
  'dsh-recall',
  'dsh-rewind',
  'dsh-rewind-pro',
  'composer-plus-rollback',
  'buxu-rewind',
  'dsh-delete-turn',
  'dsh-rerun-turn',
  EDITOR,
])

/** When a repair finds another plugin's marker empty, it writes one of these lines into it. */
const MARKER_LINES = new Set([false, true].map((ranTools) => textOf(markerLine(ranTools))))

/**
 * Takes an event that replaces nodes. Returns undefined for DSH's own replacements, and for those of unknown plugins.
 */
export function recogniseForeign(event: SessionEvent, message: Message): ForeignChange | undefined {
  const { editedBy } = message.source
  if (editedBy !== undefined)
    return { writer: typeof editedBy === 'string' ? editedBy : EDITOR, kind: 'edit' }
  const writer = namedWriter(message) ?? unnamedWriter(event, message)
  return writer === undefined ? undefined : { writer, kind: 'cut' }
}

function namedWriter(message: Message): string | undefined {
  const { plugin, provider } = message.source
  return [producerOf(message), plugin, provider].find((name) => CUTTERS.has(name))
}

/**
 * These plugins do not name themselves as the source: their marker claims to come from the user, the model or the
 * system. So they are recognised by its id, keys or text.
 */
function unnamedWriter(event: SessionEvent, message: Message): string | undefined {
  const data = members(event.data)
  const { id } = message
  const text = textOf(message.content)
  if ('recall' in data || /^recall-\d+-\d+$/.test(id)) return 'dsh-recall'
  if (id.startsWith('message-editor-')) return 'dsh-message-editor'
  if (id.startsWith('retrace-') || 'editor' in data) return 'dsh-retrace'
  if (event.type === 'user/message' && message.source.kind === 'user') {
    if (/^(?:__DSH_REWIND__:|\[回退标记 \/ rewind marker\])/.test(text)) return 'dsh-rewind'
    if (/^\[rewind\] \d+ earlier turns? hidden/.test(text)) return 'dsh-rewind-pro'
  }
  if (MARKER_LINES.has(text)) return producerOf(message)
  return isSilentCut(event, message) ? 'another plugin' : undefined
}

/**
 * Whether the event puts an empty message in the place of other nodes. DSH itself does that only to a single system
 * message.
 */
function isSilentCut(event: SessionEvent, message: Message): boolean {
  if (message.content.length > 0 || event.type === 'tool/result') return false
  return event.type !== 'system/message' || (event.sourceEventSeqs?.length ?? 0) > 1
}
