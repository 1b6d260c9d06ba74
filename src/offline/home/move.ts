/** DSH keeps a session in a folder that is named after its working directory, so the two change together. */
import { existsSync } from 'node:fs'
import { chown, mkdir, realpath, rmdir, stat } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { readHeader } from '../../log/codec/read.ts'
import type { SessionHeader } from '../../log/events.ts'
import { isProjectName, sessionPath } from '../../log/store/names.ts'
import { holdingSignals } from '../../log/store/signals.ts'
import { type Storage, diskStorage } from '../../log/store/storage.ts'
import { patiently, writeFailed } from '../../log/store/write.ts'
import type { LocatedLog } from './locate.ts'
import { regroup, workspacesFile } from './workspaces.ts'
import { type WriteOptions, needStopped } from './write-access.ts'

/**
 * Moves the session's folder to where `header` belongs, and has `rewrite` give the log that header. `rewrite` gets the
 * path that a file has after the move. Call this with the session's lock.
 *
 * The move comes first. So after a crash between the two steps the log still has its old header, and the same
 * request finds it and finishes the job. If `rewrite` fails, the folder goes back.
 */
export async function moveSession(
  { session }: LocatedLog,
  header: SessionHeader,
  options: WriteOptions,
  rewrite: (moved: (file: string) => string) => Promise<void>,
): Promise<void> {
  // A lone file, or a session's folder that was copied out of its home, stays where it is.
  if (!session || !isProjectName(basename(dirname(session.folder)))) return rewrite((file) => file)
  const { storage = diskStorage } = options
  const root = dirname(dirname(session.folder))
  const home = session.home ?? dirname(root)
  if (existsSync(workspacesFile(home))) await needStopped(options, "no lock guards DSH's list of workspaces")

  const target = join(root, sessionPath(header))
  const real = await realpath(session.folder)
  // A log that is a link to a file elsewhere is changed there.
  const moved = (file: string): string =>
    [session.folder, real].includes(dirname(file)) ? join(target, basename(file)) : file
  await holdingSignals(async () => {
    await moveFolder(session.folder, target, storage)
    try {
      await rewrite(moved)
    } catch (error) {
      const { cwd } = await readHeader(moved(session.highest))
      if (cwd !== header.cwd) await moveFolder(target, session.folder, storage)
      throw error
    }
    await regroup(home, header, storage)
  })
}

async function moveFolder(from: string, to: string, storage: Storage): Promise<void> {
  try {
    if (existsSync(to)) {
      // Where the file system ignores letter case, two names can be one folder.
      if ((await realpath(to)) === (await realpath(from))) return
      throw new Error(`there is a session in ${to} already`)
    }
    await makeProjectFolder(dirname(to), dirname(from))
    await patiently(() => storage.rename(from, to))
  } catch (cause) {
    throw writeFailed(from, cause)
  }
  // The move has happened, so a failed sync must not keep the header from following it.
  const changed = [dirname(to), dirname(from), dirname(dirname(to))]
  await Promise.allSettled(changed.map((folder) => storage.syncFolder(folder)))
  // This fails while other sessions are left in it.
  await Promise.allSettled([rmdir(dirname(from))])
}

/** Under sudo, the new folder must belong to DSH's user, as the old one does. */
async function makeProjectFolder(folder: string, like: string): Promise<void> {
  const { uid, gid, mode } = await stat(like)
  const isNew = (await mkdir(folder, { recursive: true, mode })) !== undefined
  if (isNew && process.geteuid?.() === 0) await chown(folder, uid, gid)
}
