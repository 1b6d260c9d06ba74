/** DSH's store of attachments, in which each is named after the hash of its bytes. */
import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { rootOf } from '../../log/store/home.ts'
import type { HomeOptions, LocatedLog } from './locate.ts'

export function attachmentStore(home: string): string {
  return join(home, 'attachments', 'v1')
}

/** The id comes from a log, and must not lead out of the store. */
export function attachmentPath(home: string, kind: 'objects' | 'files', attachmentId = ''): string {
  const digest = /^sha256:([\da-f]{64})$/.exec(attachmentId)?.[1] ?? 'unknown'
  return join(attachmentStore(home), kind, digest.slice(0, 2), digest)
}

/** A log that is named by its path may lie in another home than the one in the options. */
export function homeOfImages({ session }: LocatedLog, { home }: HomeOptions): string {
  const root = session && dirname(dirname(session.folder))
  return session?.home ?? dirname(root !== undefined && basename(root) === 'sessions' ? root : rootOf(home))
}

/** Undefined unless the image can be read and is whole, which DSH checks in the same way. */
export function readImage(home: string, attachmentId: string | undefined): Buffer | undefined {
  try {
    const bytes = readFileSync(attachmentPath(home, 'objects', attachmentId))
    return `sha256:${hash('sha256', bytes)}` === attachmentId ? bytes : undefined
  } catch {
    return undefined
  }
}

export function hasImage(home: string, attachmentId: string | undefined): boolean {
  return readImage(home, attachmentId) !== undefined
}
