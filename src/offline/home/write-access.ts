/** Who may change a stored log in place, and when. */
import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { dirname } from 'node:path'
import { formatOf } from '../../log/formats.ts'
import { filesIn, projectionRecord, rootOf } from '../../log/store/home.ts'
import { isOnOtherSystem, tryLock } from '../../log/store/lock.ts'
import { readHeader } from '../../log/codec/read.ts'
import { type Storage, diskStorage } from '../../log/store/storage.ts'
import { WriteError } from '../../log/store/write-error.ts'
import { type ExpectedFile, expectFile, writeFailed } from '../../log/store/write.ts'
import { type HomeOptions, type LocatedLog, locateLog, rootFrom } from './locate.ts'

/** Closing the window of the desktop app leaves DSH running. */
const HOW_TO_STOP =
  process.platform === 'win32' ? 'stop it (quit the desktop app from its tray icon)' : 'stop it'

export interface WriteOptions {
  /**
   * That DSH is not running: true, or a function that asks. It is needed only where no lock can show it, which
   * is for formats v0 and v1, for a home that another system holds, such as a Windows drive under WSL, and on a
   * system for which the lock's addon has no build.
   */
  readonly dshStopped?: boolean | (() => Promise<boolean>)
  /**
   * The caller runs inside a DSH that takes the lock on a log of any format before it writes. So the lock is enough for
   * formats v0 and v1 too, and nothing is written without it.
   */
  readonly isLockingDsh?: boolean
  /** By default the disk. */
  readonly storage?: Storage
}

/**
 * Runs `job` as the only writer of `log`, or throws a `WriteError`. The job reads the file itself, and names
 * `expected` in its write. DSH cannot open the session meanwhile, so keep the job short.
 */
export async function withWriteAccess<Result>(
  log: LocatedLog,
  options: HomeOptions & WriteOptions,
  job: (expected: ExpectedFile) => Promise<Result>,
): Promise<Result> {
  if (!log.isFile)
    throw new WriteError('not-a-file', `${log.file} is no file of its own, so it cannot be changed in place`)
  needCurrent(log)
  // Through a link, a swap would replace the link and leave the log.
  const path = await realpath(log.file)
  const format = formatOf(await readHeader(path))
  return withSessionLock(log.session?.folder, format, options, async () => {
    // DSH may have upgraded the session since it was located.
    needCurrent(await locateLog(path))
    return job(await expectFile(path))
  })
}

/**
 * Runs `job` as the only writer of any file in a session's folder, or throws a `WriteError`. `version` is that of
 * the session's highest generation. A file outside any session has no folder, and no lock.
 */
export async function withSessionLock<Result>(
  folder: string | undefined,
  { version }: { readonly version: number },
  options: HomeOptions & WriteOptions,
  job: () => Promise<Result>,
): Promise<Result> {
  const hasLock = options.isLockingDsh || formatOf({ version }).hasLock
  if (!hasLock) await needStopped(options, `format v${version} has no lock`)
  else if (folder !== undefined && isOnOtherSystem(folder))
    await needStopped(options, `${folder} belongs to another system, whose lock cannot be seen from here`)
  if (folder === undefined) return job()

  // The lock is worth taking for any format: a newer DSH takes it to upgrade the log, and so does another run of ours.
  const lock = await tryLock(folder, [rootFrom(options), rootOf(), rootOf('')])
  if (lock.state === 'busy') {
    const message = `another process, most likely DSH, has the session in ${folder} open; ${HOW_TO_STOP} and try again`
    throw new WriteError('writer-held', message)
  }
  if (lock.state === 'unavailable') {
    if (hasLock) await needStopped(options, "DSH's lock cannot be taken on this system")
    return job()
  }
  try {
    // We hold the lock, so no other run is writing. Any draft was left by a run that was killed.
    const { storage = diskStorage } = options
    await Promise.allSettled(filesIn(folder).drafts.map((draft) => storage.remove(draft)))
    return await job()
  } finally {
    await lock.release()
  }
}

/**
 * Deletes DSH's cache of a session's projections, which are the values that it works out from the log. DSH uses that
 * cache without reading the events behind it, so after a change to stored events it would give wrong values for a
 * session that is not live. DSH rebuilds a missing record from the log.
 */
export async function forgetProjections(folder: string, options: HomeOptions & WriteOptions): Promise<void> {
  const { storage = diskStorage } = options
  const root = dirname(dirname(folder))
  // A profile that moves the root leaves the cache in the home.
  const isOwnRoot = await realpath(rootFrom(options)).then(
    async (own) => own === (await realpath(root)),
    () => false,
  )
  for (const home of new Set([dirname(root), ...(isOwnRoot ? [dirname(rootOf(options.home))] : [])])) {
    const record = projectionRecord(home, folder)
    if (!existsSync(record)) continue
    await storage
      .remove(record)
      .then(() => storage.syncFolder(dirname(record)))
      .catch((cause: unknown) => Promise.reject(writeFailed(folder, cause)))
  }
}

function needCurrent({ file, session }: LocatedLog): void {
  if (session?.isHighest === false) {
    throw new WriteError('stale-generation', `${file} is an old generation; DSH reads ${session.highest}`)
  }
  if (session?.besideSqlite) {
    throw new WriteError(
      'sqlite-store',
      `DSH keeps these sessions in SQLite, so a change to ${file} would not reach it`,
    )
  }
}

/** Throws a `WriteError` unless the user says that DSH is not running. `reason` is why no lock can tell. */
export async function needStopped({ dshStopped }: WriteOptions, reason: string): Promise<void> {
  if (typeof dshStopped === 'function' ? await dshStopped() : dshStopped) return
  throw new WriteError(
    'dsh-may-be-running',
    `${reason}, and a write under a running DSH would corrupt the log`,
  )
}
