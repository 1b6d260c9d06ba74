/** What lies in a DSH home: `<home>/sessions/<project>/<session>/<log>`. Only names are read here. */
import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join, resolve, sep } from 'node:path'
import { type LogName, idOfFolder, isBackupName, isDraftName, parseLogName } from './names.ts'

/** One file of a session. An upgrade leaves the older ones behind, and DSH reads only the highest. */
export interface Generation extends LogName {
  readonly file: string
}

export interface SessionFiles {
  /** The highest first, and at the same version zstd first. */
  readonly generations: readonly Generation[]
  /** What our repairs replaced, of any generation. The backups of one file are in the order of their making. */
  readonly backups: readonly string[]
  /** What a write of ours left when it was killed. */
  readonly drafts: readonly string[]
}

export interface StoredSession extends SessionFiles {
  /** As its folder's name has it. */
  readonly id: string
  readonly folder: string
  readonly generations: readonly [Generation, ...Generation[]]
  /** The size of the highest generation. */
  readonly bytes: number
}

/** A folder that cannot be listed, or a log's name on something that is no file. */
export interface Unreadable {
  readonly path: string
  readonly message: string
}

export interface RootListing {
  /** Sorted by path. */
  readonly sessions: readonly StoredSession[]
  /** Logs that lie directly in a project's folder. */
  readonly misplaced: readonly string[]
  readonly unreadable: readonly Unreadable[]
}

/** Folders in the root that are DSH's own, and no projects. */
const SQLITE_FOLDER = '.segments'
const NO_PROJECTS = new Set([SQLITE_FOLDER, '.creation-locks'])

/** The folder of all sessions: `sessions` in `home`, which defaults to `$DSH_HOME`, else to `~/.dsh`. */
export function rootOf(home = process.env.DSH_HOME): string {
  const chosen = home?.trim() ? home : '~/.dsh'
  return resolve(
    chosen.replace(/^~(?:$|[\\/])/, () => `${homedir()}/`),
    'sessions',
  )
}

export function filesIn(folder: string): SessionFiles {
  const entries = entriesOf(folder)
  const named = (fits: (name: string) => boolean): string[] =>
    entries.filter((entry) => entry.isFile() && fits(entry.name)).map(({ name }) => join(folder, name))
  const generations = entries
    .flatMap(({ name }) => {
      const parsed = parseLogName(name)
      return parsed ? { ...parsed, file: join(folder, name) } : []
    })
    .sort((a, b) => b.version - a.version || b.file.length - a.file.length)
  return { generations, backups: named(isBackupName), drafts: named(isDraftName) }
}

/** Throws only if the root itself cannot be listed. Every log in the result is a regular file. */
export function listRoot(root: string): RootListing {
  const sessions: StoredSession[] = []
  const misplaced: string[] = []
  const unreadable: Unreadable[] = []
  const attempt = <Value>(path: string, look: (path: string) => Value): Value | undefined => {
    try {
      return look(path)
    } catch (error) {
      unreadable.push({ path, message: (error as Error).message })
      return undefined
    }
  }
  // DSH lists no folder that is a link, but it opens a linked session by its id. A link within the root is a second name.
  const isFolder = (entry: Dirent, path: string): boolean => {
    const target = entry.isSymbolicLink() && attempt(path, (link) => realpathSync(link))
    if (!target) return entry.isDirectory()
    return statSync(target).isDirectory() && !target.startsWith(realpathSync(root) + sep)
  }
  for (const project of entriesOf(root)) {
    if (NO_PROJECTS.has(project.name) || !isFolder(project, join(root, project.name))) continue
    const projectFolder = join(root, project.name)
    for (const entry of attempt(projectFolder, entriesOf) ?? []) {
      const path = projectFolder + sep + entry.name
      if (entry.isFile() && /\.jsonl(?:\.zstd)?$/.test(entry.name)) misplaced.push(path)
      const files = isFolder(entry, path) ? attempt(path, filesIn) : undefined
      const [highest, ...rest] = files?.generations ?? []
      const bytes = highest && attempt(highest.file, bytesOfFile)
      const older = rest.filter(({ file }) => attempt(file, bytesOfFile) !== undefined)
      // DSH never falls back to an older generation.
      if (files && highest && bytes !== undefined)
        sessions.push({
          ...files,
          id: idOfFolder(entry.name),
          folder: path,
          generations: [highest, ...older],
          bytes,
        })
    }
  }
  return { sessions, misplaced, unreadable }
}

/** Opening a named pipe would wait for ever. */
function bytesOfFile(path: string): number {
  const stats = statSync(path)
  if (stats.isFile()) return stats.size
  throw new Error('it has the name of a log, but is no regular file')
}

/** DSH's optional SQLite store imports a log when it first opens it, and leaves the file stale. */
export function hasSqliteStore(root: string): boolean {
  return existsSync(join(root, SQLITE_FOLDER, 'sessions.sqlite'))
}

/** Where a home caches the state that DSH has folded from the session in `folder`. */
export function projectionRecord(home: string, folder: string): string {
  return join(home, 'storages', 'session_projcache', 'sessions', `${basename(folder)}.json`)
}

function entriesOf(folder: string): Dirent[] {
  return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))
}
