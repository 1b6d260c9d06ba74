/** The images and files of a message. */
import type { Block, BlockOf } from '../../../log/content.ts'
import type { Context } from './types.ts'

export type Attachment = BlockOf<'image' | 'file'>

export function attachmentsOf(blocks: readonly Block[]): Attachment[] {
  return blocks.filter((block) => block.type === 'image' || block.type === 'file')
}

export function nameOf({ type, attachment }: Attachment): string {
  return attachment.name ?? type
}

type Read = { readonly ok: true; readonly value: { readonly data: Uint8Array } } | { readonly ok: false }

interface AttachmentReader {
  readAttachment(idOrReference: unknown): Promise<Read>
}

/** DSH takes an image's id until 0.2.1 and its whole reference after that. Only a refusal tells which. */
export async function readImage(ctx: Context, sessionId: string, { attachment }: Attachment): Promise<Blob> {
  const session = ctx.sessions.binding(sessionId)?.session as AttachmentReader | undefined
  for (const form of [attachment.attachmentId, attachment]) {
    const read = await session?.readAttachment(form).catch(() => undefined)
    if (read?.ok) return new Blob([new Uint8Array(read.value.data)], { type: attachment.mediaType ?? '' })
  }
  throw new Error('DSH did not hand over the image')
}
