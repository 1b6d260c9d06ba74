/** The messages that we store, and how they are recognised. docs/tombstone.md has the reasons for each shape. */
import type { Block, EventDraft, Message } from '../../log/events.ts'
import { type Format, type NodeRange, pluginSource, replaceOp, replacedRange } from '../../log/formats.ts'
import { asString, members } from '../../log/json.ts'
import { messageOf, messageSlot, producerOf, textOf } from '../../log/messages.ts'

export const PLUGIN_NAME = 'dsh-recall-kit'

/** Where in the log's turns an event stands. */
export interface Step {
  readonly turn: number
  readonly step: number
}

export type Action = 'recall' | 'undo'

// Stored logs are read by the strings of this file, so they are part of the format and never change.
const SUMMARIES: Record<Action, string> = { recall: 'Recalled message', undo: 'Restored messages' }
const NOTHING_TO_DO = '<system-reminder>There is nothing to act on here.</system-reminder>'
const FILES_MAY_DIFFER =
  '<system-reminder>Files may have changed since the messages above. Read them again before you rely on them.</system-reminder>'
const WAKE_ID = 'recall-wake:'
const FILES_LINE_ID = /^files-(\d+)$/
const VERSIONED_ID = /^recall-v(\d+):/
const COPY_ID = /^recall-copy:[^:]*:/
const TOMBSTONE_ID = /^recall:[^:]*:(\d+)$/

/** The line that stands where a message has to say something: strict providers refuse an empty one. */
export function markerLine(filesMayDiffer: boolean): Block[] {
  return [{ type: 'text', text: filesMayDiffer ? FILES_MAY_DIFFER : NOTHING_TO_DO }]
}

export interface TombstoneParts {
  /** Unique in the log. */
  readonly id: string
  readonly action: Action
  readonly target: number
  /** The seqs of the nodes to replace, in surface order. */
  readonly shadowed: readonly number[]
  readonly content: readonly Block[]
  /** How many copies follow it in its turn. Without this it is a tombstone of format 1, which has no turn. */
  readonly copyCount?: number
}

/** A tombstone that the model sees. DSH's upgrade refuses any further key. */
export function tombstoneEvent(format: Format, parts: TombstoneParts): EventDraft {
  const source = { ...pluginSource(format, PLUGIN_NAME), form: 'notice', summary: SUMMARIES[parts.action] }
  const data = { id: tombstoneId(parts), role: 'user', content: parts.content, source }
  return { type: 'user/message', ...replacing(format, parts), data }
}

/** A tombstone that the model does not see. It is legal only on v4, and only inside a step. */
export function silentTombstoneEvent(format: Format, parts: TombstoneParts, step: Step): EventDraft {
  const source = pluginSource(format, PLUGIN_NAME)
  const message = { id: tombstoneId(parts), role: 'developer', content: [], source }
  return { type: 'developer/message', ...replacing(format, parts), data: { ...step, message } }
}

function tombstoneId({ id, copyCount }: TombstoneParts): string {
  return copyCount === undefined ? `recall-${id}` : `recall:${encodeURIComponent(id)}:${copyCount}`
}

/**
 * The target is stored as the first of `sourceEventSeqs`. DSH's upgrade renumbers that list, and would not know to
 * renumber a key of our own.
 */
function replacing(format: Format, { target, shadowed }: TombstoneParts): Omit<EventDraft, 'type' | 'data'> {
  return {
    surfaceOp: replaceOp(format, rangeOf(shadowed)),
    sourceEventSeqs: [target, ...shadowed.filter((seq) => seq !== target)],
  }
}

/** DSH's context meter falls only if this event comes directly before the replacement. */
export function pruneEvent(shadowed: readonly number[], tokens: number): EventDraft {
  return {
    type: 'compaction/prune',
    data: { shadowedRange: rangeOf(shadowed), shadowedSeqs: shadowed, shadowedTokenCount: tokens },
  }
}

export function rangeOf(shadowed: readonly number[]): NodeRange {
  const [start] = shadowed
  const end = shadowed.at(-1)
  if (start === undefined || end === undefined) throw new RangeError('a replacement needs a node to replace')
  return { start, end }
}

/** What makes a live agent open a turn for us. It has text, so that one which a crash strands in the inbox is harmless. */
export function wakeMessage(format: Format, id: string): Message {
  return {
    id: WAKE_ID + id,
    role: 'user',
    content: markerLine(false),
    source: pluginSource(format, PLUGIN_NAME),
  }
}

/** A copy names its original by id, which an upgrade keeps. */
export function copyId(id: string, original: string): string {
  return `recall-copy:${encodeURIComponent(id)}:${originalId(original)}`
}

/** The id of the message that this one is a copy of, or else the id itself. */
export function originalId(id: string): string {
  return id.replace(COPY_ID, '')
}

export function isCopyId(id: string): boolean {
  return COPY_ID.test(id)
}

/** Every message that we write has such an id, in each format. */
export function isOurId(id: string): boolean {
  return /^recall[:-]/.test(id)
}

export function isOurs(message: Message): boolean {
  return producerOf(message) === PLUGIN_NAME
}

/** The format that a message's id names. Formats 1 and 2 name none. */
export function namedFormatOf({ id }: Message): number | undefined {
  const version = VERSIONED_ID.exec(id)?.[1]
  return version === undefined ? undefined : Number(version)
}

/** Of format 1 or 2. */
export function isOurTombstone(event: EventDraft): boolean {
  const message = replacedRange(event) && messageOf(event)
  return message !== undefined && isOurs(message) && namedFormatOf(message) === undefined
}

/** For a tombstone of format 2, how many copies should follow it. */
export function copyCountOf({ id }: Message): number | undefined {
  const count = TOMBSTONE_ID.exec(id)?.[1]
  return count === undefined ? undefined : Number(count)
}

export function isCopy(event: EventDraft): boolean {
  return event.surfaceOp === 'append' && isCopyId(asString(members(messageSlot(event)).id))
}

export function isWake({ id }: Message): boolean {
  return id.startsWith(WAKE_ID)
}

/** The line that a write to `target` puts at the end of the conversation, if the turns that go may have changed files. */
export function filesLine(format: Format, target: number): Message {
  const source = pluginSource(format, PLUGIN_NAME)
  return { id: `files-${target}`, role: 'user', content: markerLine(true), source }
}

export function targetOfFilesLine({ id }: Message): number | undefined {
  const target = FILES_LINE_ID.exec(originalId(id))?.[1]
  return target === undefined ? undefined : Number(target)
}

/** Of a recall or of a dropped turn. */
export function isFilesLine(message: Message): boolean {
  return producerOf(message).startsWith(PLUGIN_NAME) && textOf(message.content) === FILES_MAY_DIFFER
}

/** Our release 0.1.0 gave messages back inside its tombstone, as a quoted transcript. */
export function hasTranscript(message: Message): boolean {
  return isOurs(message) && textOf(message.content.slice(0, 1)).includes('<quoted-transcript>')
}
