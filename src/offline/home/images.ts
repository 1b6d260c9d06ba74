/** DSH's store of attachments, in which each is named after the hash of its bytes. */
import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'

export function attachmentStore(home: string): string {
  return join(home, 'attachments', 'v1')
}

/** The id comes from a log, and must not lead out of the store. */
export function attachmentPath(home: string, kind: 'objects' | 'files', attachmentId = ''): string {
  const digest = /^sha256:([\da-f]{64})$/.exec(attachmentId)?.[1] ?? 'unknown'
  return join(attachmentStore(home), kind, digest.slice(0, 2), digest)
}

/** Whether the image can be read and is whole, which DSH checks in the same way. */
export function hasImage(home: string, attachmentId: string | undefined): boolean {
  try {
    return (
      `sha256:${hash('sha256', readFileSync(attachmentPath(home, 'objects', attachmentId)))}` === attachmentId
    )
  } catch {
    return false
  }
}
