/** Changing a log file so that, whatever fails and whenever, it holds either its old content or its new one. */
import { type BigIntStats, createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ByteStream } from '../codec/byte-window.ts'
import { backupPath, draftPath } from './names.ts'
import { holdingSignals, throwIfInterrupted } from './signals.ts'
import { type Storage, type StorageFile, diskStorage } from './storage.ts'
import { WriteError } from './write-error.ts'

const IN_USE_CODES = new Set<unknown>(['EPERM', 'EBUSY', 'EACCES'])
const IN_USE =
  'it is read-only, or another program, such as a virus scanner, has it open. Nothing was lost, so try again'
const FIRST_PAUSE_MS = 25
const LONGEST_PAUSE_MS = 1600

/** A file as it was before it was read. A write names it, and fails if the file has changed since. */
export interface ExpectedFile {
  readonly path: string
  readonly stats: BigIntStats
}

export async function expectFile(path: string): Promise<ExpectedFile> {
  return { path, stats: await stat(path, { bigint: true }) }
}

/** Appends and syncs. On failure the file is cut back to its old size. */
export async function appendToFile(
  expected: ExpectedFile,
  bytes: Uint8Array,
  storage: Storage = diskStorage,
): Promise<void> {
  const append = async (file: StorageFile): Promise<void> => {
    await needUnchanged(expected)
    try {
      await writeAll(file, [bytes])
      await file.sync()
    } catch (cause) {
      await storage
        .truncate(expected.path, Number(expected.stats.size))
        .then(() => file.sync())
        .catch(() => Promise.reject(unconfirmed(expected.path, cause)))
      throw cause
    }
  }
  await changing(expected.path, () => withFile(storage, expected.path, 'a', append))
}

/** Swaps in new content, and returns the path of a byte-exact backup, under a name that DSH ignores. */
export async function replaceFile(
  expected: ExpectedFile,
  content: ByteStream,
  storage: Storage = diskStorage,
): Promise<string> {
  const backup = backupPath(expected.path)
  await swap(expected, content, storage, backup)
  return backup
}

/** Swaps in new content, and keeps nothing of the old. */
export function overwriteFile(
  expected: ExpectedFile,
  content: ByteStream,
  storage: Storage = diskStorage,
): Promise<void> {
  return swap(expected, content, storage)
}

/** Moves a backup into the place of the file. */
export function restoreFile(
  expected: ExpectedFile,
  backup: string,
  storage: Storage = diskStorage,
): Promise<void> {
  return changing(expected.path, async () => {
    await moveOver(expected, backup, storage)
    await confirm(expected.path, storage)
  })
}

/** Each new file gets the old one's owner, group and mode. */
function swap(expected: ExpectedFile, content: ByteStream, storage: Storage, backup?: string): Promise<void> {
  const { path, stats } = expected
  const draft = draftPath(path)
  return changing(path, async () => {
    try {
      if (backup) {
        // Until it is whole, the backup has a name that nobody would restore from.
        await writeNew(storage, draft, readBytes(path), stats)
        await patiently(() => storage.rename(draft, backup))
      }
      await writeNew(storage, draft, content, stats)
      await storage.syncFolder(dirname(path))
      await moveOver(expected, draft, storage)
    } catch (error) {
      await Promise.allSettled([storage.remove(draft), backup && storage.remove(backup)])
      throw error
    }
    await confirm(path, storage)
  })
}

function moveOver(expected: ExpectedFile, from: string, storage: Storage): Promise<void> {
  return patiently(async () => {
    await needUnchanged(expected)
    await storage.rename(from, expected.path)
  })
}

/**
 * Windows refuses to rename a file that any program has open, and virus scanners and indexers open each new file for
 * a moment. So a rename that is refused in that way is tried again, for about three seconds.
 */
export async function patiently(rename: () => Promise<void>): Promise<void> {
  for (let pause = FIRST_PAUSE_MS; ; pause *= 2) {
    try {
      return await rename()
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException
      if (!IN_USE_CODES.has(code)) throw cause
      if (pause > LONGEST_PAUSE_MS) throw new Error(`${IN_USE} (${code})`, { cause })
    }
    await sleep(pause)
    throwIfInterrupted()
  }
}

function changing(path: string, job: () => Promise<void>): Promise<void> {
  return holdingSignals(job).catch((error: unknown) => Promise.reject(writeFailed(path, error)))
}

function confirm(path: string, storage: Storage): Promise<void> {
  return storage.syncFolder(dirname(path)).catch((cause: unknown) => Promise.reject(unconfirmed(path, cause)))
}

/** Writes a file that must not exist yet. On failure, nothing is left of it. */
export async function createFile(
  path: string,
  content: ByteStream,
  storage: Storage = diskStorage,
): Promise<void> {
  try {
    await holdingSignals(() => writeNew(storage, path, content))
  } catch (cause) {
    const reason =
      (cause as NodeJS.ErrnoException).code === 'EEXIST' ? 'it exists already' : (cause as Error).message
    throw new WriteError('write-failed', `${path} was not written: ${reason}`, { cause })
  }
}

/** The first `byteCount` bytes of a file, by default all. It is opened when they are first asked for. */
export async function* readBytes(path: string, byteCount = Infinity): AsyncGenerator<Uint8Array> {
  yield* createReadStream(path, { end: byteCount - 1 })
}

async function writeNew(
  storage: Storage,
  path: string,
  content: ByteStream,
  like?: BigIntStats,
): Promise<void> {
  await withFile(storage, path, 'wx', async (file) => {
    try {
      if (like) await copyAccess(like, file, path)
      await writeAll(file, content)
      await file.sync()
    } catch (error) {
      await Promise.allSettled([storage.remove(path)])
      throw error
    }
  })
}

/** DSH's own user must still be able to open the new file, and nobody else may gain access. */
async function copyAccess({ uid, gid, mode }: BigIntStats, file: StorageFile, path: string): Promise<void> {
  const { stats } = await expectFile(path)
  if (stats.uid !== uid || stats.gid !== gid) {
    await file.chown(Number(uid), Number(gid)).catch((cause: unknown) => {
      throw new Error(`its owner and group (${uid}:${gid}) cannot be kept; run as that user`, { cause })
    })
  }
  await file.chmod(Number(mode) & 0o777)
}

async function withFile(
  storage: Storage,
  path: string,
  flags: 'a' | 'wx',
  job: (file: StorageFile) => Promise<void>,
): Promise<void> {
  const file = await storage.open(path, flags)
  // Each job ends in a sync, so a failed close changes nothing about what is on the disk.
  await job(file).finally(() => Promise.allSettled([file.close()]))
}

async function writeAll(file: StorageFile, content: ByteStream): Promise<void> {
  for await (const bytes of content) {
    throwIfInterrupted()
    for (let offset = 0; offset < bytes.length;)
      offset += (await file.write(bytes.subarray(offset))).bytesWritten
  }
}

async function needUnchanged({ path, stats }: ExpectedFile): Promise<void> {
  const { stats: now } = await expectFile(path)
  if (now.ino === stats.ino && now.size === stats.size && now.mtimeNs === stats.mtimeNs) return
  throw new WriteError(
    'file-changed',
    `another program wrote to ${path} after it was read, so nothing was written`,
  )
}

/** The error of a write that left the file as it was. */
export function writeFailed(path: string, cause: unknown): WriteError {
  if (cause instanceof WriteError) return cause
  return new WriteError('write-failed', `${path} is unchanged: ${(cause as Error).message}`, { cause })
}

function unconfirmed(path: string, cause: unknown): WriteError {
  const message = `${path} holds either the old conversation or the new one: ${(cause as Error).message}`
  return new WriteError('write-unconfirmed', message, { cause })
}
