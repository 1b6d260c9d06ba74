/**
 * Tombstone format 3: what a write stores when something is dropped or put back. It begins with a _record_ that names
 * what changes. The events after the record _restate_ the surface, so that it fits. docs/tombstone.md has the reasons.
 */
import type { Block, EventDraft, Message } from '../../log/events.ts'
import { type Format, pluginSource } from '../../log/formats.ts'
import { messageOf } from '../../log/messages.ts'
import { type Step, markerLine, originalId } from './tombstone.ts'

export const DROP_FORMAT = 3

// Stored logs are read by the strings of this file, so they are part of the format and never change.
/** Release 0.2.0 takes any replacement with our usual source for a recall, and one with this source for a cut. */
const WRITER = 'dsh-recall-kit-drop'
const PREFIX = `recall-v${DROP_FORMAT}:`
const RECORD_ID = new RegExp(`^${PREFIX}[^:]*:(\\d+):(.+)$`, 's')
const CHANGE = /^([+-])([^#]+)(?:#(\d+))?$/

/** A prompt's turn, a tool result's output, or the nth image or file of either, counted from 0. */
export interface NamedPart {
  readonly messageId: string
  readonly attachment?: number
}

export interface DropRecord {
  /** With `dropped: false`, the part is put back. */
  readonly changes: readonly (NamedPart & { readonly dropped: boolean })[]
  /** How many replacements and copies follow. It shows whether the write is whole. */
  readonly count: number
}

/** An upgrade renumbers events and keeps ids, so the record names messages by id. */
export function recordMessage(format: Format, writeId: string, { changes, count }: DropRecord): Message {
  const names = changes.map(
    ({ dropped, messageId, attachment }) =>
      `${dropped ? '+' : '-'}${escape(messageId)}${attachment === undefined ? '' : `#${attachment}`}`,
  )
  return mark(format, `${PREFIX}${escape(writeId)}:${count}:${names.join(',')}`, silence(format))
}

export function readRecord({ id }: Message): DropRecord | undefined {
  const [, count, names] = RECORD_ID.exec(id) ?? []
  const changes = names?.split(',').flatMap((name) => {
    const [, sign, messageId, attachment] = CHANGE.exec(name) ?? []
    if (messageId === undefined) return []
    const part = { messageId: unescape(messageId), dropped: sign === '+' }
    return attachment === undefined ? part : { ...part, attachment: Number(attachment) }
  })
  return changes && { changes, count: Number(count) }
}

export function isDropRecord(event: EventDraft): boolean {
  const message = event.surfaceOp === 'append' && messageOf(event)
  return !!message && RECORD_ID.test(message.id)
}

/** What takes the place of the messages of a dropped turn. `index` counts the write's replacements. */
export function gapMessage(format: Format, writeId: string, index: number, saysFiles: boolean): Message {
  const content = saysFiles ? markerLine(true) : silence(format)
  return mark(format, `${PREFIX}${escape(writeId)}:gap-${index}`, content)
}

/** The line about files that stands for the dropped turn of the prompt at `promptSeq`, where it is written as a copy. */
export function droppedTurnLine(format: Format, promptSeq: number): Message {
  return mark(format, `${PREFIX}files-${promptSeq}`, markerLine(true))
}

/** A record, a gap or a dropped turn's line, or a copy of one. */
export function isDropMark({ id }: Message): boolean {
  return originalId(id).startsWith(PREFIX)
}

/** The event of a record or a gap, without its place on the surface. */
export function markEvent(message: Message, step: Step): EventDraft {
  return message.role === 'developer'
    ? { type: 'developer/message', data: { ...step, message } }
    : { type: 'user/message', data: message }
}

function mark(format: Format, id: string, content: readonly Block[]): Message {
  return {
    id,
    role: content.length > 0 ? 'user' : 'developer',
    content,
    source: pluginSource(format, WRITER),
  }
}

/** Only format v4 has a message that the model does not see. */
function silence(format: Format): Block[] {
  return format.surfaceRoles.has('developer/message') ? [] : markerLine(false)
}

/** Unlike `decodeURIComponent` and its twin, these two take any string, so a damaged id cannot make a reader throw. */
function escape(text: string): string {
  return text.replace(/[%:,#]/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`)
}

function unescape(text: string): string {
  return text.replace(/%([\da-f]{2})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
}
