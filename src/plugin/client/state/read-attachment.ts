import { ROUTES } from '../../protocol.ts'
import { nameOf, readImage, type Attachment } from '../dsh/attachments.ts'
import type { Context } from '../dsh/types.ts'
import { fetchBytes } from './api.ts'

/** DSH hands only images back to the page, so an attached file comes from the plugin's host half. */
export async function readAttachment(ctx: Context, sessionId: string, attachment: Attachment): Promise<File> {
  const blob = await (attachment.type === 'image'
    ? readImage(ctx, sessionId, attachment)
    : fetchFile(sessionId, attachment))
  return new File([blob], nameOf(attachment), { type: blob.type })
}

async function fetchFile(sessionId: string, { attachment }: Attachment): Promise<Blob> {
  const file = await fetchBytes(ROUTES.file, { sessionId, attachmentId: attachment.attachmentId })
  if (!file.ok) throw new Error(`The host answered ${file.error.code}`)
  return file.value
}
