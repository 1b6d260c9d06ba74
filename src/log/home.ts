/** What lies in a DSH home: `<home>/sessions/<project>/<session>/<log>`. Only names are read here. */
import { existsSync, readdirSync } from 'node:fs'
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

/** The folder of all sessions: `sessions` in `home`, which defaults to `$DSH_HOME`, else to `~/.dsh`. */
export function rootOf(home = process.env.DSH_HOME): string {
  const chosen = home?.trim() ? home : '~/.dsh'
  return resolve(chosen.replace(/^~(?=$|[\\/])/, homedir), 'sessions')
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
  for (const project of entriesOf(root).filter(({ isFolder }) => isFolder)) {
    for (const { name, path, isFolder } of entriesOf(project.path)) {
      const [highest, ...older] = isFolder ? generationsIn(path) : []
      if (highest) sessions.push({ id: idOfFolder(name), folder: path, generations: [highest, ...older] })
      else if (!isFolder && /\.jsonl(?:\.zstd)?$/.test(name)) strays.push(path)
    }
  }
  return { sessions, strays }
}

/** DSH's optional SQLite store imports a log when it first opens it, and leaves the file stale. */
export function hasSqliteStore(root: string): boolean {
  return existsSync(join(root, '.segments', 'sessions.sqlite'))
}

function entriesOf(folder: string): { name: string; path: string; isFolder: boolean }[] {
  return readdirSync(folder, { withFileTypes: true })
    .map((entry) => ({ name: entry.name, path: join(folder, entry.name), isFolder: entry.isDirectory() }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
}
