/** Finding the credentials that nobody remembers, and naming each by an id in place of its text. */
import { basename } from 'node:path'
import { idOfFolder } from '../../log/store/names.ts'
import type { FoundSecret } from '../../repair/secrets/parts.ts'
import type { RowName } from '../../repair/secrets/rows.ts'
import { locateLogs, locateSessions } from '../home/locate.ts'
import { type ThreadOptions, inThreads } from '../pool/pool.ts'
import { Masker } from '../secrets/masker.ts'
import { describeSecret, idOf } from '../secrets/names.ts'
import { type ErasePlace, type PlaceOptions, placesOfLogs } from './places.ts'

export interface ScanOptions extends Omit<PlaceOptions, 'tempFolder'>, ThreadOptions {
  /** The logs to scan. The default is every session of the home, with its backups and older logs. */
  readonly logs?: readonly string[]
}

export interface SecretPlace extends RowName {
  readonly file: string
  /** As the name of the file's folder has it; null for a file that lies in no session's folder. */
  readonly sessionId: string | null
}

export interface ScannedSecret {
  /** It names the credential to `eraseSecret`, and is the same in every scan. */
  readonly id: string
  readonly kind: string
  /** Enough to know it by: the start of a key, or what stands around a password. */
  readonly masked: string
  readonly places: SecretPlace[]
}

export interface Scan {
  readonly secrets: readonly ScannedSecret[]
  /** The files that could not be searched in full, and why. */
  readonly unread: readonly { readonly file: string; readonly reason: string }[]
}

/**
 * Each credential in every row of the logs, recalled and queued text included. Nothing in the result holds one.
 * Throws a `LocateError` for a name that fits no log.
 */
export async function scanLogs(options: ScanOptions = {}): Promise<Scan> {
  const { logs: names = [] } = options
  const named = (await Promise.all(names.map((name) => locateLogs(name, options)))).flat()
  // This says what is wrong with a home that is not there.
  if (names.length === 0) locateSessions(options)
  const places = placesOfLogs(names.length > 0 ? named : undefined, options)
  const secrets = new Map<string, ScannedSecret>()
  const unread: Scan['unread'][number][] = []
  let index = 0
  for await (const scanned of inThreads('scanFile', places, undefined, options)) {
    const { file, session } = places[index++] as ErasePlace
    const sessionId = session ? idOfFolder(basename(session.folder)) : null
    if (scanned.unread) unread.push({ file, reason: scanned.unread })
    for (const found of scanned.sightings) {
      const id = idOf(found)
      // The name before a password may be a token too.
      const masked = new Masker().text(describeSecret(found))
      const secret = secrets.get(id) ?? { id, kind: found.kind, masked, places: [] }
      secrets.set(id, secret)
      for (const row of found.rows) secret.places.push({ file, sessionId, ...row })
    }
  }
  return { secrets: [...secrets.values()], unread }
}

/** The credentials that have these ids. A password's id may stand for more than one. */
export async function secretsWithIds(
  ids: readonly string[],
  places: readonly ErasePlace[],
  options: ThreadOptions,
): Promise<Map<string, FoundSecret[]>> {
  const found = new Map<string, FoundSecret>()
  const ours = places.filter(({ kind }) => kind !== 'other')
  for await (const { sightings } of inThreads('scanFile', ours, undefined, options))
    for (const { rows: _rows, ...secret } of sightings)
      if (ids.includes(idOf(secret))) found.set(JSON.stringify(secret), secret)
  return Map.groupBy(found.values(), idOf)
}
