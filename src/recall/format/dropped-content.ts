/** What the model gets in the place of a dropped output or attachment. */
import type { Block, BlockOf, Message } from '../../log/content.ts'
import { toolResultOf } from '../../log/messages.ts'

// Stored logs are read by these strings, so they never change.
export const OUTPUT_LINE = '[The user removed this output from the conversation.]'
export const ATTACHMENT_LINE = '[The user removed an attachment from the conversation.]'

/** What is dropped of one message. */
export interface DroppedOfMessage {
  readonly output: boolean
  /** These count the message's images and files from 0. */
  readonly attachments: readonly number[]
}

export function isAttachment(block: Block): block is BlockOf<'image' | 'file'> {
  return block.type === 'image' || block.type === 'file'
}

/** The attachments that a body still has, each with its number among all that the message had. */
export function attachmentsOf(body: readonly Block[]): { block: BlockOf<'image' | 'file'>; index: number }[] {
  return body
    .filter(isAttachmentSlot)
    .flatMap((block, index) => (isAttachment(block) ? { block, index } : []))
}

/** A prompt's blocks or a tool's output. Before format v4, the output lies inside a wrapper block. */
export function bodyOf(message: Message): readonly Block[] {
  return (toolResultOf(message) ?? message).content
}

export function withBody(message: Message, body: readonly Block[]): Message {
  const [first] = message.content
  return { ...message, content: first?.type === 'tool-result' ? [{ ...first, content: body }] : body }
}

/** The body with a line in the place of what is dropped. */
export function withoutDropped(body: readonly Block[], dropped: DroppedOfMessage): readonly Block[] {
  if (dropped.output) return [{ type: 'text', text: OUTPUT_LINE }]
  let index = 0
  return body.map((block) =>
    isAttachmentSlot(block) && dropped.attachments.includes(index++)
      ? { type: 'text', text: ATTACHMENT_LINE }
      : block,
  )
}

/** Tells the versions of one message apart by what they leave out. It is empty for a message that is whole. */
export function omissionsOf(body: readonly Block[]): string {
  if (body.some((block) => says(block, OUTPUT_LINE))) return 'output'
  return body
    .filter(isAttachmentSlot)
    .flatMap((block, index) => (isAttachment(block) ? [] : index))
    .join()
}

/**
 * DSH pruned a result or offloaded an image, or another plugin edited a prompt, while one of the message's attachments
 * was dropped. This gives that new `version` as it would have been with all the attachments of `whole`.
 */
export function withAttachmentsBack(
  version: readonly Block[],
  whole: readonly Block[],
  isEdit: boolean,
): readonly Block[] {
  const attachments = whole.filter(isAttachment)
  let index = 0
  if (version.filter(isAttachmentSlot).length === attachments.length)
    return version.map((block) => {
      const attachment = isAttachmentSlot(block) && attachments[index++]
      return attachment && !isAttachment(block) ? attachment : block
    })
  // Pruning keeps every attachment, but may cut out a line of ours with the text around it. An editor chooses its own.
  return isEdit ? version : [...version.filter((block) => !isAttachmentSlot(block)), ...attachments]
}

function isAttachmentSlot(block: Block): boolean {
  return isAttachment(block) || says(block, ATTACHMENT_LINE)
}

function says(block: Block, line: string): boolean {
  return block.type === 'text' && block.text === line
}
