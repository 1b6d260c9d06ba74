/** DSH's write lock: `flock(2)` on a file in the session's folder, held for as long as DSH has the session open. */
import { type FileHandle, open, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { tryLockExclusive } from '@deepseek-ai/node-addon-system/flock'

export type LockAttempt =
  | { readonly state: 'held'; release(): Promise<void> }
  | { readonly state: 'busy' }
  /** The OS has no such lock, or DSH's addon has no build for it. */
  | { readonly state: 'unavailable' }

const ATTEMPTS = 3
const BUSY_CODES = new Set<unknown>(['EAGAIN', 'EWOULDBLOCK'])

export async function tryLock(sessionFolder: string): Promise<LockAttempt> {
  if (process.platform === 'win32') return { state: 'unavailable' }
  const path = join(sessionFolder, 'session.lock')
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    // The file is never deleted: a new one would be a second lock.
    const file = await openLockFile(path)
    try {
      await tryLockExclusive(file.fd)
    } catch (error) {
      await file.close()
      return { state: BUSY_CODES.has((error as NodeJS.ErrnoException).code) ? 'busy' : 'unavailable' }
    }
    const [locked, current] = await Promise.all([
      file.stat({ bigint: true }),
      stat(path, { bigint: true }).catch(() => undefined),
    ])
    if (locked.ino === current?.ino && locked.dev === current.dev)
      return { state: 'held', release: () => file.close() }
    await file.close()
  }
  return { state: 'busy' }
}

/** DSH opens this file to write. Left to root by a run under sudo, it would shut DSH out of the session for good. */
async function openLockFile(path: string): Promise<FileHandle> {
  if (process.geteuid?.() !== 0) return open(path, 'a')
  const { uid, gid } = await stat(dirname(path))
  const created = await open(path, 'ax').catch(() => undefined)
  try {
    await created?.chown(uid, gid)
  } finally {
    await created?.close()
  }
  return open(path, 'a')
}
