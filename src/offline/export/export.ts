import type { HomeOptions, LocatedLog } from '../locate.ts'
import type { Reading } from '../reading.ts'
import { salvageLog } from '../salvage.ts'
import { ConversationBuilder } from './conversation.ts'
import { toJson } from './json.ts'
import { toMarkdown } from './markdown.ts'
import { toPage } from './page.ts'

const WRITERS = { md: toMarkdown, json: toJson, html: toPage }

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
  const builder = new ConversationBuilder()
  const { loaded, reading } = await salvageLog(name, { ...options, observe: () => builder.observe })
  const conversation = builder.finish(loaded.header, options.includeRecalled === true)
  return { ...reading, text: WRITERS[options.format](conversation) }
}
