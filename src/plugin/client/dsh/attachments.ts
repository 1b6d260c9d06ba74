/** The images and files of a message. */
import * as v from 'valibot'
import type { Block, BlockOf } from '../../../log/content.ts'
import { isAttachment } from '../../../recall/format/dropped-content.ts'
import { awaitSeam, present } from './seams.ts'
import type { Context } from './types.ts'

export type Attachment = BlockOf<'image' | 'file'>

export function attachmentsOf(blocks: readonly Block[]): Attachment[] {
  return blocks.filter(isAttachment)
}

export function nameOf({ type, attachment }: Attachment): string {
  return attachment.name ?? type
}

const READ = v.variant('ok', [
  v.object({ ok: v.literal(true), value: v.object({ data: v.instance(Uint8Array) }) }),
  v.object({ ok: v.literal(false) }),
])

interface AttachmentReader {
  readAttachment?(idOrReference: unknown): Promise<unknown>
}

/** DSH takes an image's id until 0.2.1 and its whole reference after that. Only a refusal tells which. */
export async function readImage(ctx: Context, sessionId: string, { attachment }: Attachment): Promise<Blob> {
  const data = await awaitSeam('images', async () => {
    const session = ctx.sessions.binding(sessionId)?.session as AttachmentReader | undefined
    if (session === undefined) return undefined
    for (const form of [attachment.attachmentId, attachment]) {
      const read = v.parse(READ, await present(session.readAttachment?.(form)).catch(() => ({ ok: false })))
      if (read.ok) return read.value.data
    }
    return undefined
  })
  if (data === undefined) throw new Error('DSH did not hand over the image')
  return new Blob([new Uint8Array(data)], { type: attachment.mediaType ?? '' })
}
