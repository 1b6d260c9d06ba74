import { readConversation } from '../read/conversation.ts'
import type { HomeOptions, LocatedLog } from '../home/locate.ts'
import type { Reading } from '../read/reading.ts'

/** The page's writer brings a Markdown parser, which no other command should wait for. */
const WRITERS = {
  md: async () => (await import('./markdown.ts')).toMarkdown,
  json: async () => (await import('./json.ts')).toJson,
  html: async () => (await import('./page/page.ts')).toPage,
}

export type ExportFormat = keyof typeof WRITERS

export interface ExportOptions extends HomeOptions {
  readonly format: ExportFormat
  /** Without this, what was recalled, cut out or edited away is not in the export at all. */
  readonly includeRecalled?: boolean
}

export interface Export extends Reading {
  /** The document in pieces, since the whole may be too long for a string. It can be read once. */
  readonly text: Iterable<string>
}

export async function exportLog(name: string | LocatedLog, options: ExportOptions): Promise<Export> {
  const write = await WRITERS[options.format]()
  const { conversation, ...reading } = await readConversation(name, options)
  return { ...reading, text: write(conversation) }
}
