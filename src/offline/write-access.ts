/** Who may change a stored log in place, and when. */
import { realpath } from 'node:fs/promises'
import { formatOf } from '../log/formats.ts'
import { tryLock } from '../log/store/lock.ts'
import { readHeader } from '../log/codec/read.ts'
import type { Storage } from '../log/store/storage.ts'
import { WriteError } from '../log/store/write-error.ts'
import { type SeenFile, seeFile } from '../log/store/write.ts'
import { type LocatedLog, locateLog } from './locate.ts'

export interface WriteOptions {
  /**
   * That DSH is not running: true, or a function that asks. It is needed only where no lock can show it, which
   * is for formats v0 and v1, and on a system without DSH's lock addon.
   */
  readonly dshStopped?: boolean | (() => Promise<boolean>)
  /** By default the disk. */
  readonly storage?: Storage
}

/**
 * Runs `job` as the only writer of `log`, or throws a `WriteError`. The job reads the file itself, and names
 * `seen` in its write. DSH cannot open the session meanwhile, so keep the job short.
 */
export async function withWriteAccess<Result>(
  log: LocatedLog,
  options: WriteOptions,
  job: (seen: SeenFile) => Promise<Result>,
): Promise<Result> {
  if (!log.isFile)
    throw new WriteError('not-a-file', `${log.file} is no file of its own, so it cannot be changed in place`)
  needCurrent(log)
  // Through a link, a swap would replace the link and leave the log.
  const path = await realpath(log.file)
  const { hasLock, version } = formatOf(await readHeader(path))
  if (!hasLock) await needStopped(options, `format v${version} has no lock`)

  // The lock is worth taking for any format: a newer DSH takes it to upgrade the log, and so does another run of ours.
  const lock = log.session && (await tryLock(log.session.folder))
  if (lock?.state === 'busy') {
    throw new WriteError(
      'writer-held',
      `another process, most likely DSH, has ${log.file} open; stop it and try again`,
    )
  }
  try {
    if (hasLock && lock?.state === 'unavailable')
      await needStopped(options, "DSH's lock cannot be taken on this system")
    // DSH may have upgraded the session since it was located.
    needCurrent(await locateLog(path))
    return await job(await seeFile(path))
  } finally {
    if (lock?.state === 'held') await lock.release()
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

async function needStopped({ dshStopped }: WriteOptions, reason: string): Promise<void> {
  if (typeof dshStopped === 'function' ? await dshStopped() : dshStopped) return
  throw new WriteError(
    'dsh-may-be-running',
    `${reason}, and a write under a running DSH would corrupt the log`,
  )
}
