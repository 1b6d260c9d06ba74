/** Finds the log that a person means by a path, a session id or the start of an id. */
import {
  type Stats,
  closeSync,
  existsSync,
  openSync,
  readSync,
  readdirSync,
  realpathSync,
  statSync,
} from 'node:fs'
import { basename, dirname, join, posix, relative, resolve, sep } from 'node:path'
import {
  type RootListing,
  type StoredSession,
  filesIn,
  hasSqliteStore,
  listRoot,
  rootOf,
} from '../../log/store/home.ts'
import { type LogName, folderOfId, idOfFolder, isProjectName, parseLogName } from '../../log/store/names.ts'
import { LogError } from '../../log/problem.ts'
import type { LogSource } from '../../log/codec/read.ts'
import type { ZipEntry } from '../../log/store/zip.ts'

export interface HomeOptions {
  /** DSH's home. The default is `$DSH_HOME`, else `~/.dsh`. */
  readonly home?: string
  /** The folder of all sessions, where a profile has moved it out of the home. */
  readonly root?: string
}

/** A log and where it lies. Plain data, so it can be sent to another thread. */
export interface LocatedLog {
  /** What to call it: its path, or for a log in a zip, the zip's path and then the entry's. */
  readonly file: string
  /** It is a regular file of its own, so neither a zip's entry nor a pipe. */
  readonly isFile: boolean
  /** Its size as it is stored. */
  readonly bytes: number
  readonly zip?: { readonly file: string; readonly entry: ZipEntry }
  /** Set if it has a name that DSH reads, which makes its folder a session folder. Links are followed. */
  readonly session?: SessionPlace
}

/** The version and the encoding are those in the file's name. */
export interface SessionPlace extends LogName {
  readonly folder: string
  /** The path of the generation that DSH reads. */
  readonly highest: string
  readonly isHighest: boolean
  /** DSH keeps its sessions in a database here, so the file may be stale. */
  readonly besideSqlite: boolean
  /** Set if the session lies under the home, where the rules on names and places apply. */
  readonly root?: string
  /** With `root`: the home, which holds DSH's profiles and caches. */
  readonly home?: string
}

/** No log, or more than one, goes by that name. */
export class LocateError extends Error {
  override readonly name = 'LocateError'
}

const MOST_CANDIDATES = 5
/** Where an export keeps uploaded files, under the names that they came with. */
const UPLOAD = /(?:^|\/)files\/[\da-f]{2}\/[\da-f]{64}\//

/**
 * Resolves a file, a session folder, an export zip (or `export.zip/subagents/ID` in it), or a session id or a
 * unique prefix of one. Throws a `LocateError` if there is no such log, and a `LogError` for a damaged zip.
 */
export async function locateLog(name: string | LocatedLog, options: HomeOptions = {}): Promise<LocatedLog> {
  return typeof name === 'string' ? (await locateLogs(name, options))[0] : name
}

/** As `locateLog`, but a zip also gives its subagents' logs, after its own. */
export async function locateLogs(
  name: string,
  options: HomeOptions = {},
): Promise<[LocatedLog, ...LocatedLog[]]> {
  const { path, stats } = nearestExisting(name)
  if (stats?.isFile() && isZip(path)) return inZip(path, relative(path, name))
  if (!stats || path !== name) return [byId(name, options)]
  if (!stats.isDirectory())
    return [stats.isFile() ? atFile(name, options) : { file: name, isFile: false, bytes: 0 }]
  const [highest] = filesIn(name).generations
  if (highest && statSync(highest.file).isFile()) return [atFile(highest.file, options)]
  throw new LocateError(
    `${name} is a folder with no session log in it. If it is a DSH home, pass it as --home`,
  )
}

/** The folder of all sessions. People often pass that folder itself as the home, so that works too. */
export function rootFrom({ home, root }: HomeOptions): string {
  if (root !== undefined) return resolve(root)
  const usual = rootOf(home)
  return !existsSync(usual) && holdsProjects(dirname(usual)) ? dirname(usual) : usual
}

/** A profile that moves the root leaves all else in the home. */
function homeFrom(options: HomeOptions): string {
  const root = rootFrom(options)
  return dirname(
    options.root === undefined || (!options.home && basename(root) === 'sessions')
      ? root
      : rootOf(options.home),
  )
}

function holdsProjects(folder: string): boolean {
  return existsSync(folder) && readdirSync(folder).some(isProjectName)
}

/** Every session of the home, each as the generation that DSH reads. A home that DSH has not used yet has none. */
export function locateSessions(options: HomeOptions): LocatedLog[] {
  return locateHome(options).logs
}

/** The same with the listing that they come from, which in a large home is too slow to make twice. */
export function locateHome(options: HomeOptions): { logs: LocatedLog[]; listing: RootListing } {
  const root = rootFrom(options)
  const isUsed = existsSync(root)
  if (!isUsed && (options.root !== undefined || !existsSync(dirname(root))))
    throw new LocateError(`there is no folder ${root}. Name DSH's home with --home`)
  const listing = isUsed ? listRoot(root) : { sessions: [], misplaced: [], unreadable: [] }
  return { logs: locateEach(listing.sessions, options), listing }
}

/**
 * The version and encoding in the file's name, if the content must match them. DSH checks that only for a file in a
 * home.
 */
export function bindingName({ session }: LocatedLog): LogName | undefined {
  return session?.root === undefined ? undefined : session
}

/** The session with this very id, as the generation that DSH reads. It lists no project's sessions. */
export function locateSession(id: string, options: HomeOptions): LocatedLog | undefined {
  const root = rootFrom(options)
  const projects = existsSync(root) ? readdirSync(root).filter(isProjectName) : []
  const folder = projects
    .map((project) => join(root, project, folderOfId(id)))
    .find((path) => existsSync(path))
  const [highest] = folder === undefined ? [] : filesIn(folder).generations
  return highest && statSync(highest.file).isFile() ? atFile(highest.file, options) : undefined
}

/** The id that a session's folder has. */
export function sessionIdOf({ file }: Pick<LocatedLog, 'file'>): string {
  return idOfFolder(basename(dirname(file)))
}

export async function openLog({ file, zip }: LocatedLog): Promise<LogSource> {
  return zip ? (await import('../../log/store/zip.ts')).readZipEntry(zip.file, zip.entry) : file
}

function locateEach(sessions: readonly StoredSession[], options: HomeOptions): LocatedLog[] {
  const [root, home] = [rootFrom(options), homeFrom(options)]
  const besideSqlite = hasSqliteStore(root)
  return sessions.map(({ folder, bytes, generations: [{ file, ...named }] }) => ({
    file,
    isFile: true,
    bytes,
    session: { folder, ...named, highest: file, isHighest: true, besideSqlite, root, home },
  }))
}

function atFile(file: string, options: HomeOptions): LocatedLog {
  const root = rootFrom(options)
  // Only the native call corrects the case of a name, where the file system ignores it.
  const real = realpathSync.native(file)
  const named = parseLogName(basename(real))
  const log = { file, isFile: true, bytes: statSync(real).size }
  if (!named) return log
  const folder = linkInRoot(dirname(real), root) ?? dirname(real)
  const above = dirname(dirname(folder))
  const [highest = { file: real, ...named }] = filesIn(folder).generations
  const session = {
    folder,
    ...named,
    highest: highest.file,
    isHighest: highest.version === named.version,
    besideSqlite: hasSqliteStore(above),
    ...(existsSync(root) &&
      [root, realpathSync.native(root)].includes(above) && { root: above, home: homeFrom(options) }),
  }
  return { ...log, session }
}

/** A session's folder may lie on another disk. DSH then knows it by a link in the root, and keeps its cache in that home. */
function linkInRoot(realFolder: string, root: string): string | undefined {
  if (!existsSync(root) || realFolder.startsWith(realpathSync.native(root) + sep)) return undefined
  return listRoot(root).sessions.find(({ folder }) => realpathSync.native(folder) === realFolder)?.folder
}

function byId(prefix: string, options: HomeOptions): LocatedLog {
  const root = rootFrom(options)
  const sessions = prefix !== '' && existsSync(root) ? listRoot(root).sessions : []
  const exact = sessions.filter(({ id }) => id === prefix)
  // Most ids are `session-<uuid>`, and nobody should have to type the part that they share.
  const begins = ({ id }: StoredSession): boolean =>
    id.startsWith(prefix) || id.startsWith(`session-${prefix}`)
  const found = exact.length > 0 ? exact : sessions.filter(begins)
  const [first, second] = found
  if (!first)
    throw new LocateError(`${prefix} is no file or folder, and no session in ${root} has such an id`)
  if (!second) return locateEach(found, options)[0] as LocatedLog
  const names = found.map(({ id, folder }) => (id === prefix || first.id === second.id ? folder : id))
  const more = names.length > MOST_CANDIDATES ? ', …' : ''
  throw new LocateError(
    `${prefix} fits ${names.length} sessions: ${names.slice(0, MOST_CANDIDATES).join(', ')}${more}`,
  )
}

async function inZip(file: string, inner: string): Promise<[LocatedLog, ...LocatedLog[]]> {
  const { ZIP, listZip } = await import('../../log/store/zip.ts')
  const within = `${inner.replaceAll(sep, '/')}/`
  const depthOf = ({ name }: ZipEntry): number => name.split('/').length
  const logs = (await listZip(file))
    .filter(({ name }) => inner === '' || `${name}/`.startsWith(within))
    .flatMap((entry) => {
      const named = parseLogName(posix.basename(entry.name))
      return named && !UPLOAD.test(entry.name) ? { entry, version: named.version } : []
    })
    .sort((a, b) => depthOf(a.entry) - depthOf(b.entry) || b.version - a.version)
  const byFolder = Map.groupBy(logs, ({ entry }) => posix.dirname(entry.name))
  const [first, ...others] = [...byFolder.values()].flatMap(([highest]): LocatedLog[] =>
    highest
      ? [
          {
            file: `${file}/${highest.entry.name}`,
            isFile: false,
            bytes: highest.entry.storedBytes,
            zip: { file, entry: highest.entry },
          },
        ]
      : [],
  )
  if (first) return [first, ...others]
  if (inner !== '') throw new LocateError(`${file} holds no log at ${inner}`)
  throw new LogError(ZIP, 'the zip holds no session.jsonl, so it is no DSH export')
}

/** The path itself, or the nearest one above it that exists: a zip's entries are named as if it were a folder. */
function nearestExisting(path: string): { path: string; stats?: Stats } {
  try {
    return { path, stats: statSync(path) }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code !== 'ENOENT' && code !== 'ENOTDIR') throw error
    return dirname(path) === path ? { path } : nearestExisting(dirname(path))
  }
}

function isZip(file: string): boolean {
  const start = Buffer.alloc(2)
  const descriptor = openSync(file, 'r')
  try {
    readSync(descriptor, start)
  } finally {
    closeSync(descriptor)
  }
  return start.toString() === 'PK'
}
