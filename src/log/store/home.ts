/** What lies in a DSH home: `<home>/sessions/<project>/<session>/<log>`. Only names are read here. */
import { type Dirent, existsSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { type LogName, idOfFolder, parseLogName } from './names.ts'

/** One file of a session. An upgrade leaves the older ones behind, and DSH reads only the highest. */
export interface Generation extends LogName {
  readonly file: string
}

export interface StoredSession {
  /** As its folder's name has it. */
  readonly id: string
  readonly folder: string
  /** The highest first. */
  readonly generations: readonly [Generation, ...Generation[]]
}

export interface RootListing {
  /** Sorted by path. */
  readonly sessions: readonly StoredSession[]
  /** Logs that lie directly in a project's folder. */
  readonly strays: readonly string[]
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

/** The logs in a session's folder, the highest first, and at the same version zstd first. */
export function generationsIn(folder: string): Generation[] {
  return readdirSync(folder)
    .flatMap((name) => {
      const parsed = parseLogName(name)
      return parsed ? { ...parsed, file: join(folder, name) } : []
    })
    .sort((a, b) => b.version - a.version || b.file.length - a.file.length)
}

export function listRoot(root: string): RootListing {
  const sessions: StoredSession[] = []
  const strays: string[] = []
  for (const project of entriesOf(root)) {
    if (!project.isDirectory() || NO_PROJECTS.has(project.name)) continue
    for (const entry of entriesOf(join(root, project.name))) {
      const path = join(root, project.name, entry.name)
      const [highest, ...older] = entry.isDirectory() ? generationsIn(path) : []
      if (highest)
        sessions.push({ id: idOfFolder(entry.name), folder: path, generations: [highest, ...older] })
      else if (entry.isFile() && /\.jsonl(?:\.zstd)?$/.test(entry.name)) strays.push(path)
    }
  }
  return { sessions, strays }
}

/** DSH's optional SQLite store imports a log when it first opens it, and leaves the file stale. */
export function hasSqliteStore(root: string): boolean {
  return existsSync(join(root, SQLITE_FOLDER, 'sessions.sqlite'))
}

function entriesOf(folder: string): Dirent[] {
  return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))
}
