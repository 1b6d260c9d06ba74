import { readFile, realpath } from 'node:fs/promises'
import { dirname } from 'node:path'
import { readEveryRow } from '../../log/codec/read.ts'
import { type SessionEvent, isInheritedMarker } from '../../log/events.ts'
import { asString, members } from '../../log/json.ts'
import type { Result } from '../../log/result.ts'
import { filesIn } from '../../log/store/home.ts'
import { originalOf } from '../../log/store/names.ts'
import type { WholeLog } from '../../repair/harm.ts'
import { type HomeOptions, type LocatedLog, locateLog } from '../home/locate.ts'
import { headerBeforeRelocation, restoreInPlace } from './relocate.ts'
import { REPAIR_LIMITS } from './repair.ts'
import { count } from '../words.ts'
import { type WriteOptions, forgetProjections, withWriteAccess } from '../home/write-access.ts'

/** Of the messages that a repair makes, and those with which DSH closes a tool call. */
const MINTED_ID = /^(?:(?:recall-)?repaired|(?:interrupted|forked)-tool-result)-/

export interface RestoreOptions extends HomeOptions, WriteOptions {
  /** Without it, nothing is changed. */
  readonly write?: boolean
  /** Take the backup that a relocation made for none, so that the session stays in its folder. */
  readonly repairsOnly?: boolean
}

export interface Restored {
  readonly file: string
  /** Where the old bytes were kept. */
  readonly backup: string
  /** False for a dry run. */
  readonly restored: boolean
}

export interface RestoreRefusal {
  readonly code: 'no-backup' | 'upgraded' | 'later-events'
  readonly message: string
}

/**
 * Puts back the bytes that the last repair of a log replaced, and uses up their backup, so that the next restore
 * goes one repair further back. Throws a `WriteError` if the log may not or could not be written.
 */
export async function restoreLog(
  name: string | LocatedLog,
  options: RestoreOptions = {},
): Promise<Result<Restored, RestoreRefusal>> {
  const log = await locateLog(name, options)
  const { file, session } = log
  const found = await findBackup(log, options)
  if (!found.ok) return found
  if (!options.write) return { ok: true, value: { file, backup: found.value, restored: false } }
  return withWriteAccess(log, options, async (expected) => {
    // DSH may have written while the lock was not ours.
    const still = await findBackup(log, options)
    if (!still.ok) return still
    if (session) await forgetProjections(session.folder, options)
    const now = await restoreInPlace(log, expected, still.value, options)
    return { ok: true, value: { file: now, backup: still.value, restored: true } }
  })
}

async function findBackup(
  { file, isFile, session }: LocatedLog,
  { repairsOnly }: RestoreOptions,
): Promise<Result<string, RestoreRefusal>> {
  const refuse = (code: RestoreRefusal['code'], message: string) =>
    ({ ok: false, error: { code, message } }) as const
  const path = isFile ? await realpath(file) : undefined
  const backups = path === undefined ? [] : filesIn(dirname(path)).backups
  const backup = backups.findLast((backup) => originalOf(backup) === path)
  if (!backup || !path) {
    return session && backups.length > 0
      ? refuse(
          'upgraded',
          `DSH has upgraded the session since its repair, and reads only ${file}. The old log is ${backups.at(-1)}`,
        )
      : refuse('no-backup', `${file} has no backup beside it, so there is no repair to take back`)
  }
  if (repairsOnly && (await headerBeforeRelocation(path, backup)))
    return refuse('no-backup', `${file} has had no repair since it was relocated`)
  const later = laterEvents(await rowsIn(path), await rowsIn(backup))
  if (later === 0) return { ok: true, value: backup }
  return refuse(
    'later-events',
    `restoring would lose ${count(later, 'event')} written since the repair. The old log is ${backup}`,
  )
}

async function rowsIn(path: string): Promise<WholeLog> {
  return readEveryRow(await readFile(path), REPAIR_LIMITS)
}

/**
 * What a repair changes or adds has the time of an event that was there, and so has what DSH adds to close a turn.
 * The marker that DSH leaves on opening a session holds nothing.
 */
function laterEvents({ header, events: now }: WholeLog, backup: WholeLog): number {
  // A repair may have copied a fork's seed again, which is older than all else.
  const seedLength = header.seedLength ?? now.findLast(isInheritedMarker)?.seq ?? 0
  const before = [...now.slice(0, seedLength), ...backup.events]
  const times = new Set(before.map(({ time }) => time))
  const ids = new Set(before.map(idOf))
  // A clock that was set back can repeat a time.
  const isNewMessage = (event: SessionEvent): boolean =>
    event.surfaceOp !== undefined && !ids.has(idOf(event)) && !MINTED_ID.test(idOf(event))
  return now.filter(
    (event) => (!times.has(event.time) && event.type !== 'session/end-seed') || isNewMessage(event),
  ).length
}

/** The id of an event's message, however malformed the rest of it is. */
function idOf({ data }: SessionEvent): string {
  return asString(members(members(data).message).id ?? members(data).id)
}
