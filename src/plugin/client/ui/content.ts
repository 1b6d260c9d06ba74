/** Reads a message's blocks the way DSH's bubble does. */
import type { Block } from '../../../log/events.ts'
import { isText, members } from '../../../log/json.ts'
import { textOf } from '../../../log/messages.ts'

export function attachmentsOf(blocks: readonly Block[]): Block[] {
  return blocks.filter((block) => block.attachment !== undefined)
}

export function attachmentName(block: Block): string {
  const { name } = members(block.attachment)
  return isText(name) ? name : block.type
}

/** The text, after the names of any attachments in brackets. */
export function asPlainText(blocks: readonly Block[]): string {
  const names = attachmentsOf(blocks).map((block) => `[${attachmentName(block)}]`)
  return [...names, textOf(blocks)].join(' ').trim()
}
