/** The files in which DSH, or a command of ours, may have stored what was said in a session. */
import { type Dirent, existsSync, lstatSync, readdirSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { readHeader } from '../../log/codec/read.ts'
import { type StoredSession, filesIn, listRoot, rootOf } from '../../log/store/home.ts'
import { idOfFolder, parseLogName } from '../../log/store/names.ts'
import { type HomeOptions, type LocatedLog, rootFrom } from '../home/locate.ts'

/**
 * A `log` is one that DSH reads. A `copy` is an older generation, a backup or the like. `output` is what a tool
 * printed beyond the part that is in the log. What is `other` is not ours to change.
 */
export type PlaceKind = 'log' | 'copy' | 'cache' | 'output' | 'other'

export interface ErasePlace {
  readonly file: string
  readonly kind: PlaceKind
  /** The session whose lock guards it, with the version of its highest generation. */
  readonly session?: { readonly folder: string; readonly version: number }
  /** Set for a log that is no file of its own. */
  readonly within?: LocatedLog
}

export interface PlaceOptions extends HomeOptions {
  /** Where DSH keeps long tool output. The default is the system's folder for temporary files. */
  readonly tempFolder?: string
}

const OUTPUT_FOLDER = /^dsh-(?:spill|subprocess)-\w{6}$/
/** Installed plugins, which are very many files and hold no conversation. */
const SKIPPED = new Set(['node_modules', '.git'])

/** Those of the logs, their forks and their subagents; without logs, of every session. Logs come last. */
export async function placesOf(
  logs: readonly LocatedLog[] | undefined,
  options: PlaceOptions,
): Promise<ErasePlace[]> {
  const folders = logs?.flatMap(({ session }) => session?.folder ?? []) ?? []
  const roots = logs
    ? logs.flatMap(({ session }) => (session ? rootAbove(session.folder, session.root) : []))
    : [rootFrom(options)]
  const places: ErasePlace[] = []
  for (const root of new Set(roots)) {
    const relatives = logs ? await descendantsOf(folders, listRoot(root).sessions) : [root]
    places.push(...aroundRoot(root, options))
    folders.push(...relatives)
  }
  if (roots.length > 0) places.push(...toolOutput(options.tempFolder ?? tmpdir()))
  for (const folder of new Set(folders)) places.push(...inSessions(folder))
  for (const log of logs?.filter(({ session }) => !session) ?? [])
    places.push({ file: log.file, kind: 'log', ...(!log.isFile && { within: log }) })
  return [...new Map(places.map((place) => [place.file, place])).values()]
}

/** A session's folder may have been copied anywhere, and what lies around it is then none of our business. */
function rootAbove(folder: string, ownRoot: string | undefined): string[] {
  const above = dirname(dirname(folder))
  return ownRoot !== undefined || basename(above) === 'sessions' ? [above] : []
}

async function descendantsOf(
  folders: readonly string[],
  sessions: readonly StoredSession[],
): Promise<string[]> {
  const children = new Map<string | undefined, StoredSession[]>()
  for (const session of sessions) {
    const parent = (await readHeader(session.generations[0].file).catch(() => undefined))?.parentSession
    children.set(parent, (children.get(parent) ?? []).concat(session))
  }
  const ids = new Set(folders.map((folder) => idOfFolder(basename(folder))))
  for (const id of ids) for (const child of children.get(id) ?? []) ids.add(child.id)
  return sessions.filter(({ id }) => ids.has(id)).map(({ folder }) => folder)
}

/** The rest of the home. A profile that moves the root leaves that where it was. */
function aroundRoot(root: string, options: HomeOptions): ErasePlace[] {
  const homes = new Set([
    ...(basename(root) === 'sessions' ? [dirname(root)] : []),
    ...(options.root === undefined ? [] : [dirname(rootOf(options.home))]),
  ])
  return [...homes].flatMap((home) => [
    ...filesBelow(home, root).map((file): ErasePlace => {
      const isCache = file.startsWith(join(home, 'storages', '/')) && /\.json(?:\.|$)/.test(basename(file))
      return { file, kind: isCache ? 'cache' : 'other' }
    }),
    ...filesBelow(join(root, '.segments')).map((file): ErasePlace => ({ file, kind: 'other' })),
  ])
}

function toolOutput(tempFolder: string): ErasePlace[] {
  const user = process.getuid?.() ?? 0
  return (existsSync(tempFolder) ? readdirSync(tempFolder) : [])
    .filter((name) => OUTPUT_FOLDER.test(name))
    .map((name) => join(tempFolder, name))
    .filter((folder) => {
      const stats = lstatSync(folder, { throwIfNoEntry: false })
      return stats?.isDirectory() && stats.uid === user
    })
    .flatMap((folder) => filesBelow(folder).map((file) => ({ file, kind: 'output' })))
}

function inSessions(top: string): ErasePlace[] {
  return [...Map.groupBy(filesBelow(top), (file) => dirname(file))].flatMap(([folder, files]) => {
    const [highest] = filesIn(folder).generations
    const session = highest && { folder, version: highest.version }
    return files.map((file): ErasePlace => {
      const isLog = parseLogName(basename(file))?.version === (highest?.version ?? -1)
      return { file, kind: isLog ? 'log' : /\.jsonl/.test(basename(file)) ? 'copy' : 'other', session }
    })
  })
}

/** Only a link that has a log's name is followed. A folder that cannot be listed is given as a file, which then fails to be read. */
function filesBelow(folder: string, except?: string): string[] {
  let entries: Dirent[]
  try {
    entries = folder === except ? [] : readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT' ? [] : [folder]
  }
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name)
    if (entry.isDirectory()) return SKIPPED.has(entry.name) ? [] : filesBelow(path, except)
    return entry.isFile() || (entry.isSymbolicLink() && parseLogName(entry.name)) ? [path] : []
  })
}
