/**
 * DSH's write lock, which it holds for as long as it has a session open: `flock(2)` on a file in the session's folder,
 * and on Windows a semaphore that is named after that file.
 */
import { realpathSync, statfsSync } from 'node:fs'
import { type FileHandle, open, realpath, stat } from 'node:fs/promises'
import { release } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { tryLockExclusive } from '@deepseek-ai/node-addon-system/flock'
import type { LockAttempt } from './lock-attempt.ts'
import { trySemaphores } from './semaphore.ts'

const LOCK_FILE = 'session.lock'
const ATTEMPTS = 3
const BUSY_CODES = new Set<unknown>(['EAGAIN', 'EWOULDBLOCK'])
/** The type of file system by which WSL 2 and Docker Desktop reach the drives of Windows. */
const PLAN_9 = 0x01021997

/**
 * `roots` are the paths by which DSH may know the folder of all sessions. They matter on Windows, where a DSH that
 * reaches its home through a junction or a mapped drive names the lock after that path.
 */
export async function tryLock(sessionFolder: string, roots: readonly string[] = []): Promise<LockAttempt> {
  if (process.platform !== 'win32') return tryFlock(join(sessionFolder, LOCK_FILE))
  const real = await realpath(sessionFolder)
  const spellings = [sessionFolder, real]
  for (const root of roots) {
    const folder = join(root, basename(dirname(real)), basename(real))
    if ((await realpath(folder).catch(() => undefined)) === real) spellings.push(folder)
  }
  return trySemaphores(spellings.map((folder) => resolve(folder, LOCK_FILE)))
}

/**
 * Whether the folder belongs to another system, whose DSH takes a lock that cannot be seen from this one. That is a
 * Windows drive seen from WSL, and a share such as `\\wsl$` seen from Windows.
 */
export function isOnOtherSystem(folder: string): boolean {
  const real = realpathSync.native(folder)
  if (process.platform === 'win32') return real.startsWith('\\\\')
  const isWsl = process.env.WSL_DISTRO_NAME !== undefined || /microsoft/i.test(release())
  return isWsl && (/^\/mnt\/[a-z]\//.test(real) || statfsSync(real).type === PLAN_9)
}

async function tryFlock(path: string): Promise<LockAttempt> {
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
