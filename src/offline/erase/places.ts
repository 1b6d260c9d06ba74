/** The files in which DSH, or a command of ours, may have stored what was said in a session. */
import { type Stats, existsSync, lstatSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join, sep } from 'node:path'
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
  /** Its size as it is stored. */
  readonly bytes: number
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
  const roots = new Set(logs ? logs.flatMap((log) => rootAbove(log, options)) : [rootFrom(options)])
  const around: ErasePlace[][] = []
  for (const root of roots) {
    around.push(aroundRoot(root, options))
    folders.push(...(logs ? await descendantsOf(folders, listRoot(root).sessions) : [root]))
  }
  return distinct([
    ...around.flat(),
    ...(roots.size > 0 ? toolOutput(options.tempFolder ?? tmpdir()) : []),
    ...[...new Set(folders)].flatMap(inSessions),
    ...(logs?.filter(({ session }) => !session).map(placeOfLog) ?? []),
  ])
}

/** These logs alone; without logs, every log of every session, with its backups and older generations. */
export function placesOfLogs(logs: readonly LocatedLog[] | undefined, options: HomeOptions): ErasePlace[] {
  const isLog = ({ file, kind }: ErasePlace): boolean =>
    kind !== 'other' || isSqliteFile(file) || !statOf(file)?.isFile()
  return distinct(logs?.map(placeOfLog) ?? inSessions(rootFrom(options)).filter(isLog))
}

export function isSqliteFile(file: string): boolean {
  return basename(file) === 'sessions.sqlite'
}

function placeOfLog(log: LocatedLog): ErasePlace {
  const { file, bytes, session, isFile } = log
  return { file, kind: 'log', bytes, session, ...(!isFile && { within: log }) }
}

/** Links may give a file several names. It counts once, as what its last name makes it. */
function distinct(places: readonly ErasePlace[]): ErasePlace[] {
  return [...new Map(places.map((place) => [realOf(place.file), place])).values()]
}

/** A session's folder may have been copied anywhere, and what lies around it is then none of our business. */
function rootAbove({ session }: LocatedLog, options: HomeOptions): string[] {
  if (!session) return []
  // The home's own root goes by its name in the home, since it may be a link to some other disk.
  if (session.root !== undefined) return [rootFrom(options)]
  const above = dirname(dirname(session.folder))
  return basename(above) === 'sessions' ? [above] : []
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
    ...filesBelow(home, [root]),
    ...filesBelow(join(root, '.segments')),
    // Through a link, the walk above may have met these under another name.
    ...filesBelow(join(home, 'storages'), [root]).map((place): ErasePlace =>
      /\.json(?:\.|$)/.test(basename(place.file)) ? { ...place, kind: 'cache' } : place,
    ),
  ])
}

function toolOutput(tempFolder: string): ErasePlace[] {
  const user = process.getuid?.() ?? 0
  // DSH makes no links here, and a file that one leads to is not ours to change.
  const isOwn = (path: string): boolean => {
    const stats = lstatSync(path, { throwIfNoEntry: false })
    return stats?.uid === user && !stats.isSymbolicLink()
  }
  return namesIn(tempFolder)
    .filter((name) => OUTPUT_FOLDER.test(name))
    .map((name) => join(tempFolder, name))
    .filter(isOwn)
    .flatMap((folder) => filesBelow(folder, [], isOwn))
    .map((place) => ({ ...place, kind: 'output' }))
}

function inSessions(top: string): ErasePlace[] {
  return [...Map.groupBy(filesBelow(top), ({ file }) => dirname(file))].flatMap(([folder, places]) => {
    const [highest] = filesIn(folder).generations
    const session = highest && { folder, version: highest.version }
    return places.map((place): ErasePlace => {
      const name = basename(place.file)
      const isLog = parseLogName(name)?.version === (highest?.version ?? -1)
      const isCopy = name.includes('.jsonl') && (session !== undefined || name.startsWith('session'))
      return { ...place, kind: isLog ? 'log' : isCopy ? 'copy' : 'other', session }
    })
  })
}

/**
 * Links are followed as DSH follows them, but no folder is entered twice, nor one that holds `top` itself. What cannot
 * be listed or reached is given as a file, which then fails to be read.
 */
function filesBelow(
  top: string,
  except: readonly string[] = [],
  admits = (_path: string) => true,
): ErasePlace[] {
  const entered = new Set(except.map(realOf))
  const realTop = realOf(top)
  const visit = (path: string): ErasePlace[] => {
    const stats = statOf(path)
    const asFile: ErasePlace[] = [{ file: path, kind: 'other', bytes: stats?.size ?? 0 }]
    // Opening a named pipe would wait for ever.
    if (!stats?.isDirectory()) return !stats || stats.isFile() ? asFile : []
    const real = realOf(path)
    if (entered.has(real) || (real !== realTop && realTop.startsWith(join(real, sep)))) return []
    entered.add(real)
    try {
      const inner = readdirSync(path).filter((name) => !SKIPPED.has(name))
      return inner
        .map((name) => join(path, name))
        .filter(admits)
        .flatMap(visit)
    } catch {
      return asFile
    }
  }
  return existsSync(top) ? visit(top) : []
}

function namesIn(folder: string): string[] {
  return unlessFailing(() => readdirSync(folder)) ?? []
}

function statOf(path: string): Stats | undefined {
  return unlessFailing(() => statSync(path))
}

function realOf(path: string): string {
  return unlessFailing(() => realpathSync.native(path)) ?? path
}

function unlessFailing<Value>(look: () => Value): Value | undefined {
  try {
    return look()
  } catch {
    return undefined
  }
}
