/** Points sessions at another working directory, after a project was renamed or a home was brought from another system. */
import { readFile, realpath, stat } from 'node:fs/promises'
import { dirname, isAbsolute, join } from 'node:path'
import { encodeLog } from '../../log/codec/encode.ts'
import { readEveryRow, readHeader } from '../../log/codec/read.ts'
import type { SessionEvent, SessionHeader } from '../../log/events.ts'
import { isText, members } from '../../log/json.ts'
import { liesIn, pathIn } from '../../log/paths.ts'
import { LogError } from '../../log/problem.ts'
import { filesIn } from '../../log/store/home.ts'
import { originalOf } from '../../log/store/names.ts'
import { WriteError } from '../../log/store/write-error.ts'
import { type ExpectedFile, expectFile, replaceFile, restoreFile } from '../../log/store/write.ts'
import { type HomeOptions, LocateError, type LocatedLog, locateLog, locateSessions } from '../home/locate.ts'
import { moveSession } from '../home/move.ts'
import { absoluteFolder, withHeaders } from '../home/select.ts'
import { type WriteOptions, forgetProjections, withWriteAccess } from '../home/write-access.ts'
import { isSystemError } from '../verify/verdict.ts'
import { REPAIR_LIMITS } from './repair.ts'

/** `from` takes every session that works in that folder or below it. `logs` takes these, with their subagents. */
export type RelocateRequest = { readonly to: string } & (
  { readonly from: string } | { readonly logs: readonly string[] }
)

export interface RelocateOptions extends HomeOptions, WriteOptions {
  /** Without it, nothing is changed. */
  readonly write?: boolean
}

export interface Relocation {
  readonly id: string
  /** Where the log lies now. */
  readonly file: string
  /** The session's working directory before and after. */
  readonly from: string
  readonly to: string
  /** The old bytes, once the log has been written. */
  readonly backup?: string
  /** Why the log could not be read or written. */
  readonly error?: Error
}

interface Session {
  readonly log: LocatedLog
  readonly header: SessionHeader
}

/** A folder and the one that takes its place, with all that lies below. */
interface Renaming {
  readonly from: string
  readonly to: string
}

const MOST_FOLDERS = 8

/**
 * Gives a result for each session, the oldest first, and goes on after one that fails. Throws a `LocateError` if `to`
 * is no folder on this machine, or if the request fits no session.
 */
export async function* relocateSessions(
  request: RelocateRequest,
  options: RelocateOptions = {},
): AsyncGenerator<Relocation> {
  const to = await existingFolder(request.to)
  const from = 'from' in request ? absoluteFolder(request.from) : undefined
  const logs = 'logs' in request ? request.logs : []
  const sessions = await (from === undefined ? sessionsNamed(logs, options) : sessionsIn(from, options))
  for (const { log, header } of sessions.toSorted((a, b) => a.header.createdAt - b.header.createdAt)) {
    const { id, cwd } = header
    if (cwd === undefined) continue
    const renaming = { from: from ?? cwd, to }
    const plan = { id, file: log.file, from: cwd, to: renamed(renaming, cwd) ?? to }
    try {
      const isDue = options.write && plan.to !== cwd
      yield isDue ? { ...plan, ...(await write(log, { ...header, cwd: plan.to }, renaming, options)) } : plan
    } catch (error) {
      if (!(error instanceof LogError || error instanceof WriteError || isSystemError(error))) throw error
      yield { ...plan, error }
    }
  }
}

/** DSH stores a workspace's folder with its links resolved. */
async function existingFolder(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined)
  if (stats?.isDirectory()) return realpath(path)
  throw new LocateError(`${path} is no folder on this machine, so DSH could not work in it`)
}

/** Undefined for a path outside the renamed folder. */
function renamed({ from, to }: Renaming, path: string): string | undefined {
  return liesIn(from, path) ? join(to, pathIn(from, path)) : undefined
}

async function sessionsIn(folder: string, options: HomeOptions): Promise<Session[]> {
  const all = await readable(locateSessions(options))
  const found = all.filter(({ header: { cwd } }) => cwd !== undefined && liesIn(folder, cwd))
  if (found.length > 0) return found
  const folders = [...new Set(all.flatMap(({ header }) => header.cwd ?? []))]
  const shown = [...folders.slice(0, MOST_FOLDERS), ...(folders.length > MOST_FOLDERS ? ['…'] : [])]
  const hint = folders.length > 0 ? `. The sessions work in: ${shown.join(', ')}` : ''
  throw new LocateError(`no session works in ${folder}${hint}`)
}

/** With their subagents, but for those that work in a folder of their own. */
async function sessionsNamed(names: readonly string[], options: HomeOptions): Promise<Session[]> {
  const byFile = new Map<string, Session>()
  for (const name of names) {
    const log = await locateLog(name, options)
    if (!log.isFile) throw new LocateError(`${log.file} is no file of its own, so it cannot be relocated`)
    const header = await readHeader(log.file)
    if (header.cwd === undefined) throw new LocateError(`${name} has no working directory to change`)
    byFile.set(await realpath(log.file), { log, header })
  }
  const isInHome = [...byFile.values()].some(({ log }) => log.session?.root !== undefined)
  const others = isInHome ? await readable(locateSessions(options)) : []
  // The loop also visits what it adds, and so reaches subagents at any depth.
  for (const { log, header } of byFile.values()) {
    for (const other of log.session?.root === undefined ? [] : others) {
      const { origin, parentSession, cwd } = other.header
      if (origin === 'subagent' && parentSession === header.id && cwd === header.cwd)
        byFile.set(await realpath(other.log.file), other)
    }
  }
  return [...byFile.values()]
}

/** A log with no header has no working directory to go by. `verify` says what is wrong with it. */
async function readable(logs: readonly LocatedLog[]): Promise<Session[]> {
  return (await withHeaders(logs)).flatMap(({ log, header }) => (header ? { log, header } : []))
}

async function write(
  log: LocatedLog,
  header: SessionHeader,
  renaming: Renaming,
  options: RelocateOptions,
): Promise<Pick<Relocation, 'file' | 'backup'>> {
  return withWriteAccess(log, options, async (expected) => {
    // An older DSH reads an older generation, and lists no session if that one names another folder.
    const files = [...(await olderGenerations(log, (cwd) => cwd !== header.cwd)), expected]
    const drafts = await Promise.all(
      files.map(async (file) => ({ ...file, bytes: await repointed(file.path, header.cwd, renaming) })),
    )
    if (log.session) await forgetProjections(log.session.folder, options)
    let written: Pick<Relocation, 'file' | 'backup'> = { file: log.file }
    await moveSession(log, header, options, async (moved) => {
      for (const { path, stats, bytes } of drafts) {
        const file = moved(path)
        written = { file, backup: await replaceFile({ path: file, stats }, [bytes], options.storage) }
      }
    })
    return written
  })
}

/** The generations that DSH has upgraded, if their header can be read and its working directory fits. */
async function olderGenerations(
  { session }: LocatedLog,
  fits: (cwd: string) => boolean,
): Promise<ExpectedFile[]> {
  const files: ExpectedFile[] = []
  for (const { file } of session ? filesIn(session.folder).generations.slice(1) : []) {
    const header = await readHeader(file).catch(() => undefined)
    if (header?.cwd !== undefined && fits(header.cwd)) files.push(await expectFile(file))
  }
  return files
}

/**
 * The log with `cwd` in its header, and each change of directory renamed, because a recall goes back to those. DSH
 * refuses one that is not absolute on this system. Messages keep the paths that they were written with.
 */
async function repointed(file: string, cwd: string | undefined, renaming: Renaming): Promise<Buffer> {
  const { header, events, encoding } = await readEveryRow(await readFile(file), REPAIR_LIMITS)
  const repoint = (event: SessionEvent): SessionEvent => {
    const data = members(event.data)
    if (event.type !== 'working-directory/change' || !isText(data.cwd)) return event
    const changed = renamed(renaming, data.cwd) ?? (isAbsolute(data.cwd) ? data.cwd : cwd)
    return { ...event, data: { ...data, cwd: changed } }
  }
  return encodeLog({ ...header, cwd }, events.map(repoint), encoding)
}

/** The backup's header, if a relocation made the backup. A repair keeps the working directory. */
export async function headerBeforeRelocation(
  log: string,
  backup: string,
): Promise<SessionHeader | undefined> {
  const [now, before] = await Promise.all(
    [log, backup].map((file) => readHeader(file).catch(() => undefined)),
  )
  // A log that has lost its header is read with a stand-in, which has no working directory.
  const isMoved = now?.cwd !== undefined && before?.cwd !== undefined && now.cwd !== before.cwd
  return isMoved ? before : undefined
}

/**
 * Moves a backup into the log's place, and gives the path that the log then has. A backup from before a relocation
 * takes the session back to its old folder. Call this with the session's lock.
 */
export async function restoreInPlace(
  log: LocatedLog,
  expected: ExpectedFile,
  backup: string,
  options: WriteOptions,
): Promise<string> {
  const before = await headerBeforeRelocation(expected.path, backup)
  if (!before) return restoreFile(expected, backup, options.storage).then(() => log.file)

  const pairs: [ExpectedFile, string][] = []
  for (const older of await olderGenerations(log, (cwd) => cwd !== before.cwd)) {
    const { backups } = filesIn(dirname(older.path))
    const itsBackup = backups.findLast((each) => originalOf(each) === older.path)
    if (itsBackup) pairs.push([older, itsBackup])
  }
  let file = log.file
  await moveSession(log, before, options, async (moved) => {
    for (const [{ path, stats }, old] of [...pairs, [expected, backup] as const]) {
      file = moved(path)
      await restoreFile({ path: file, stats }, moved(old), options.storage)
    }
  })
  return file
}
