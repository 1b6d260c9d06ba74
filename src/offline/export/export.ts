import { readConversation } from '../read/conversation.ts'
import type { HomeOptions, LocatedLog } from '../home/locate.ts'
import type { Reading } from '../read/reading.ts'
import { type ExportChoices, prepare } from './exported.ts'

/** The page's writer brings libraries for Markdown, maths and code, which no other command should wait for. */
const WRITERS = {
  md: async () => (await import('./markdown.ts')).toMarkdown,
  json: async () => (await import('./json.ts')).toJson,
  html: async () => (await import('./page/page.ts')).toPage,
}

export type ExportFormat = keyof typeof WRITERS

export interface ExportOptions extends HomeOptions, ExportChoices {
  readonly format: ExportFormat
  /** Without this, what was recalled, cut out or edited away is not in the export at all. */
  readonly includeRecalled?: boolean
}

export interface Export extends Reading {
  /** The document in pieces, since the whole may be too long for a string. It can be read once. */
  readonly text: Iterable<string>
  /** The ids of the credentials that are masked in it. */
  readonly masked: readonly string[]
  /** Part of the log could not be read. The document says so too. */
  readonly isIncomplete: boolean
}

export async function exportLog(name: string | LocatedLog, options: ExportOptions): Promise<Export> {
  const write = await WRITERS[options.format]()
  const { conversation, ...reading } = await readConversation(name, options)
  // Only the page has a place for what the model alone was given.
  const exported = prepare(conversation, reading.problems, options, options.format === 'html')
  const text = await write(exported, reading.log, options)
  return { ...reading, text, masked: exported.masked, isIncomplete: exported.isIncomplete }
}
