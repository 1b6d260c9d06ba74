/** Puts a lost header together from the log's place in its home, and from what its rows say. */
import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { basename, dirname, sep } from 'node:path'
import { readHeader, readLog } from '../../log/codec/read.ts'
import { type SessionEvent, type SessionHeader, isInheritedMarker } from '../../log/events.ts'
import { formatOf } from '../../log/formats.ts'
import { isCount, isText, members } from '../../log/json.ts'
import { fail } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import { filesIn, listRoot, projectionRecord } from '../../log/store/home.ts'
import { idOfFolder, projectKey } from '../../log/store/names.ts'
import type { WholeLog } from '../../repair/harm.ts'
import type { LocatedLog } from '../home/locate.ts'

/** `rows` has the reader's stand-in header. Throws a `LogError` for a log that lies in no home. */
export async function rebuildHeader({ session }: LocatedLog, rows: WholeLog): Promise<SessionHeader> {
  if (session?.root === undefined || session.home === undefined)
    fail(
      Rule.headerShape,
      "the header is lost, and only the log's place in its home tells which session it is",
    )
  const { folder, version, root, home } = session
  const id = idOfFolder(basename(folder))
  const { marksSeed } = formatOf(session)
  const seeding = marksSeed && { isSeeded: rows.events.some(isInheritedMarker) }

  // An older generation or a backup has the very header, but for what differs between formats.
  const { generations, backups } = filesIn(folder)
  const project = dirname(folder)
  const key = basename(project)
  const beside = await headersOf([...backups.toReversed(), ...generations.map(({ file }) => file)])
  // A backup from before a relocation names the old folder.
  const earlier = beside.find(({ cwd }) => projectKey(cwd) === key)
  if (earlier) {
    const { isSeeded: _isSeeded, seedLength, ...shared } = earlier
    return { ...shared, version, ...seeding, ...(!marksSeed && seedLength !== undefined && { seedLength }) }
  }

  const neighbours = listRoot(root)
    .sessions.filter((other) => dirname(other.folder) === project && other.folder !== folder)
    .map(({ generations: [{ file }] }) => file)
  const cached = await cachedIdentity(projectionRecord(home, folder))
  const known = [cached.cwd, ...(await headersOf(neighbours)).map(({ cwd }) => cwd)]
  const cwd =
    known.find((path): path is string => isText(path) && projectKey(path) === key) ?? folderNamed(key)
  return {
    version,
    id,
    createdAt: isCount(cached.createdAt) ? cached.createdAt : rows.header.createdAt,
    ...(cwd !== undefined && { cwd }),
    delegationDepth: 0,
    ...seeding,
    ...forkedFrom(id, rows.events),
    ...(rows.events.some(({ type }) => type === 'subagent/descriptor') && (await spawnedBy(id, neighbours))),
  }
}

/** The headers that can be read. */
async function headersOf(files: readonly string[]): Promise<SessionHeader[]> {
  const headers: SessionHeader[] = []
  for (const file of files) {
    const header = await readHeader(file).catch(() => undefined)
    if (header?.id) headers.push(header)
  }
  return headers
}

/** DSH's cache notes the date and the working directory of each session that it has opened. */
function cachedIdentity(record: string): Promise<{ createdAt?: unknown; cwd?: unknown }> {
  return readFile(record, 'utf8')
    .then((text) => members(members(members(JSON.parse(text)).record).identity))
    .catch(() => ({}))
}

/**
 * The working directory that a project's folder is named after. The name has `-` for each separator too, so a path
 * that exists on this disk is looked for first.
 */
function folderNamed(key: string): string | undefined {
  if (!key.startsWith('--')) return undefined
  const words = idOfFolder(key.slice(2, -2)).split('-')
  const top = sep === '\\' ? `${words.shift()}:` : ''
  const search = (path: string, rest: readonly string[]): string | undefined =>
    rest.length === 0
      ? path
      : rest
          .map((_, index) => `${path}${sep}${rest.slice(0, index + 1).join('-')}`)
          .map((longer, index) => (existsSync(longer) ? search(longer, rest.slice(index + 1)) : undefined))
          .find(isText)
  return search(top, words) ?? [top, ...words].join(sep)
}

/** The upload receipts that a fork has inherited name its parent. */
function forkedFrom(id: string, events: readonly SessionEvent[]): Partial<SessionHeader> {
  const parentSession = events
    .filter(({ type }) => type === 'session-log-deepseek/delivery-accepted')
    .map(({ data }) => members(data).sessionId)
    .findLast((named) => named !== id)
  return isText(parentSession) ? { parentSession } : {}
}

/** A parent lists its subagents. */
async function spawnedBy(id: string, logs: readonly string[]): Promise<Partial<SessionHeader>> {
  for (const file of logs) {
    let isListed = false
    const look = ({ type, data }: SessionEvent): void => {
      // A fork of the parent inherits the list.
      if (isInheritedMarker({ type, data })) isListed = false
      else if (type === 'subagent/catalog' && members(data).childId === id) isListed = true
    }
    const parent = await readLog(file, () => look, { unpack: false }).catch(() => undefined)
    if (!parent || !isListed) continue
    const { id: parentSession, delegationDepth = 0 } = parent.header
    return { parentSession, origin: 'subagent', delegationDepth: delegationDepth + 1 }
  }
  return {}
}
