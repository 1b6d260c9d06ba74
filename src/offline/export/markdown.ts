/** A log's text goes in fences, where no viewer reads it as markup or loads what it points to. */
import { type Entry, describeParts, isMarker } from '../../conversation/conversation.ts'
import { describeEnding } from '../../conversation/turns.ts'
import { type Part, describeAttachment } from '../../conversation/parts.ts'
import { type Exported, INCOMPLETE, describeMasked } from './exported.ts'
import { count, timeOf } from '../words.ts'
import { type BadEnd, readingOrder, headingOf } from '../../conversation/reading-order.ts'

export function* toMarkdown(conversation: Exported): Generator<string> {
  const { header, title, includesRecalled } = conversation
  yield `# ${inline(title ?? header.id)}\n\n`
  if (conversation.isIncomplete) yield `> **${INCOMPLETE}**\n\n`
  yield `- Session: ${inline(header.id)}\n`
  if (header.cwd) yield `- Folder: ${inline(header.cwd)}\n`
  yield `- Started: ${timeOf(header.createdAt, 'utc')} UTC\n`
  if (includesRecalled) yield '- Recalled messages are included, and marked as removed.\n'
  if (conversation.masked.length > 0) yield `- ${describeMasked(conversation)}.\n`
  for (const passage of readingOrder(conversation))
    yield* passage.kind === 'end' ? [describeEnd(passage)] : describe(passage)
}

function describeEnd(end: BadEnd): string {
  return `\n**Turn ${inline(describeEnding(end))}**${end.visible ? '' : ' (removed)'}\n`
}

function* describe(entry: Entry): Generator<string> {
  const { seq, time, visible, said, replaces, role, dropped, parts } = entry
  const marks = `${said?.isError ? ' (failed)' : ''}${visible || parts ? '' : ' (removed)'}${dropped ? ` (${dropped.output ? 'output' : 'attachment'} dropped)` : ''}`
  yield `\n${role === 'tool' ? '###' : '##'} ${headingOf(entry)}${marks}\n\n`
  const source = parts
    ? describeParts(parts)
    : replaces
      ? `${replaces.writer} replaced ${count(replaces.count, 'message')}`
      : said?.from
  yield `_${[`seq ${seq}`, `${timeOf(time, 'utc')} UTC`, source && inline(source)].filter(Boolean).join(' · ')}_\n`
  if (!isMarker(entry)) for (const part of said?.parts ?? []) yield `\n${describeIn(part)}\n`
}

function describeIn(part: Part): string {
  switch (part.type) {
    case 'text':
      return fenced(part.text, 'text')
    case 'reasoning':
      return `Thinking:\n\n${fenced(part.text, 'text')}`
    case 'tool-call':
      return `Calls ${inline(part.name)} (${inline(part.id)}):\n\n${fenced(part.arguments, 'json')}`
    case 'attachment':
      return `Attached: ${inline(describeAttachment(part))}`
  }
}

/** The fence is longer than any run of backticks within, so the text cannot close it. */
function fenced(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${text}\n${fence}`
}

/** An underscore within a word is no markup. */
function inline(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\\`*[\]<>&#|~$]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, '\\$&')
}
