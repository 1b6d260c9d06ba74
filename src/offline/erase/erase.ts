import { existsSync } from 'node:fs'
import { LogError } from '../../log/problem.ts'
import type { Result } from '../../log/result.ts'
import { WriteError } from '../../log/store/write-error.ts'
import { overwriteFile } from '../../log/store/write.ts'
import type { Trace } from '../../repair/secrets/eraser.ts'
import {
  type SecretPart,
  type SecretRefusal,
  partsOfFound,
  partsOfGiven,
} from '../../repair/secrets/parts.ts'
import { Secret } from '../../repair/secrets/secret.ts'
import { type CheckedLog, checkLog } from '../../surface-fold/load.ts'
import { LocateError, type LocatedLog, locateLogs, rootFrom } from '../home/locate.ts'
import { type WriteOptions, forgetProjections, withSessionLock } from '../home/write-access.ts'
import type { ThreadOptions } from '../pool/pool.ts'
import { credentialsIn } from '../secrets/detector.ts'
import { Masker } from '../secrets/masker.ts'
import { isSystemError } from '../verify/verdict.ts'
import { rewritten } from './content.ts'
import { eraserFor } from './jobs.ts'
import { type ErasePlace, type PlaceKind, type PlaceOptions, placesOf } from './places.ts'
import { secretsWithIds } from './scan.ts'
import { type Survey, Surveyor } from './survey.ts'

export interface EraseOptions extends PlaceOptions, WriteOptions, ThreadOptions {
  /** Change the files: true, or a function that is shown what would change and decides. */
  readonly write?: boolean | ((files: readonly ErasedFile[]) => Promise<boolean>)
}

/** A file that held the secret, or that could not be searched. */
export interface ErasedFile {
  readonly file: string
  readonly kind: PlaceKind
  readonly traces: readonly Trace[]
  /** Its traces are gone. */
  readonly erased: boolean
  /** Why the secret stays in it, or would. */
  readonly stays?: string
  /** Why it could not be searched in full. */
  readonly unread?: string
}

export type EraseRefusal = SecretRefusal | { readonly code: 'unknown-id'; readonly message: string }

/** By a session's folder: true if its lock is held, and else why it could not be taken. */
type Locks = Map<string, true | string>

/**
 * Overwrites a secret in the named logs and their forks and subagents, or in `'all'` sessions, and in what DSH keeps
 * beside them. The secret is its text, or the ids that `scanLogs` gave. No backup is made, and nothing in the result
 * holds the secret. Throws a `LocateError` for a name that fits no log, and a `WriteError`, before any change, if DSH
 * may have one of the sessions open.
 */
export async function eraseSecret(
  given: string | { readonly ids: readonly string[] },
  names: readonly string[] | 'all',
  options: EraseOptions = {},
): Promise<Result<ErasedFile[], EraseRefusal>> {
  const logs = await locate(names, options)
  const places = await placesOf(logs, options)
  const parts =
    typeof given === 'string'
      ? partsOfGiven(given, credentialsIn)
      : await partsWithIds(given.ids, places, options)
  if (!parts.ok) return parts
  const secret = new Secret(parts.value)
  const surveyor = new Surveyor(parts.value, options)

  const planned = await surveyor.survey(places)
  const shown = planned.map((survey) => report(survey, secret))
  const { write } = options
  const isWanted =
    typeof write === 'function' ? planned.some(({ expected }) => expected) && (await write(shown)) : write
  if (!isWanted) return { ok: true, value: shown }
  const value = await withLocks(planned, options, async (locks) => {
    const files: ErasedFile[] = []
    // DSH may have been stopped only now, and it writes as it stops.
    for (const survey of await surveyor.survey(await placesOf(logs, options)))
      files.push(report(survey, secret, await rewrite(survey, locks, options)))
    return files
  }).catch((error: unknown) => {
    throw error instanceof WriteError ? new WriteError(error.code, secret.mask(error.message)) : error
  })
  return { ok: true, value }
}

async function partsWithIds(
  ids: readonly string[],
  places: readonly ErasePlace[],
  options: EraseOptions,
): Promise<Result<SecretPart[], EraseRefusal>> {
  const found = await secretsWithIds(ids, places, options)
  const missing = ids.length === 0 ? 0 : ids.findIndex((id) => !found.has(id))
  if (missing === -1) return { ok: true, value: [...found.values()].flat().flatMap(partsOfFound) }
  // The id is not repeated: someone may have passed the secret in its place.
  const which = ids.length > 1 ? `id number ${missing + 1}` : 'this id'
  const message = `no credential in these sessions has ${which}. It may be erased already; "dsh-recall scan" lists the ids`
  return { ok: false, error: { code: 'unknown-id', message } }
}

async function locate(
  names: readonly string[] | 'all',
  options: EraseOptions,
): Promise<LocatedLog[] | undefined> {
  if (names === 'all') {
    if (existsSync(rootFrom(options))) return undefined
    throw new LocateError(`there is no folder ${rootFrom(options)}. Name DSH's home with --home`)
  }
  const logs: LocatedLog[] = []
  for (const [index, name] of names.entries()) {
    // The name is not repeated: someone may have passed the secret in its place.
    const found = await locateLogs(name, options).catch(() => {
      throw new LocateError(
        `argument ${index + 1} fits no log, or more than one. The secret is never an argument, and an id follows --id`,
      )
    })
    logs.push(...found)
  }
  return logs
}

/** Holds the lock of each session that is to change. A folder that cannot be written to does not stop the others. */
function withLocks<Value>(
  planned: readonly Survey[],
  options: EraseOptions,
  job: (locks: Locks) => Promise<Value>,
): Promise<Value> {
  const sessions = planned.flatMap(({ expected, place: { session } }) => (expected && session) ?? [])
  const waiting = new Map(sessions.map((session) => [session.folder, session])).values()
  const locks: Locks = new Map()
  const lockNext = async (): Promise<Value> => {
    const { value: session } = waiting.next()
    if (!session) return job(locks)
    try {
      return await withSessionLock(session.folder, session, options, () => {
        locks.set(session.folder, true)
        return lockNext()
      })
    } catch (error) {
      if (locks.has(session.folder) || !isSystemError(error)) throw error
      locks.set(
        session.folder,
        `its folder cannot be written to (${error.code}); mend that, and run this again`,
      )
      return lockNext()
    }
  }
  return lockNext()
}

/** True if it is done, and else the reason. One file's failure does not keep the secret in the others. */
async function rewrite(
  { place, sought, expected }: Survey,
  locks: Locks,
  options: EraseOptions,
): Promise<true | string | undefined> {
  if (!expected) return undefined
  const lock = place.session ? locks.get(place.session.folder) : true
  if (lock !== true) return lock ?? 'it was written to just now; stop DSH and try again'
  const erased = (): AsyncIterable<Uint8Array> => rewritten(place, eraserFor(sought))
  try {
    if (place.kind === 'log') {
      const before = await verdictOn(place.file)
      const after = before?.ok ? await verdictOn(erased()) : before
      if (after?.ok !== before?.ok || after?.eventCount !== before?.eventCount)
        return 'DSH would not open the log without it'
      if (place.session) await forgetProjections(place.session.folder, options)
    }
    await overwriteFile(expected, erased(), options.storage)
    return true
  } catch (error) {
    if (error instanceof WriteError || isSystemError(error)) return error.message
    throw error
  }
}

function verdictOn(source: string | AsyncIterable<Uint8Array>): Promise<CheckedLog | undefined> {
  return checkLog(source).catch((error: unknown) =>
    error instanceof LogError ? undefined : Promise.reject(error),
  )
}

function report({ place, traces, ...survey }: Survey, secret: Secret, outcome?: true | string): ErasedFile {
  const stays = typeof outcome === 'string' ? outcome : survey.stays
  return {
    file: secret.mask(place.file),
    kind: place.kind,
    traces: traces.map((trace) => ({ ...trace, snippet: new Masker().text(trace.snippet) })),
    erased: outcome === true,
    ...(stays && { stays: secret.mask(stays) }),
    ...(survey.unread && { unread: secret.mask(survey.unread) }),
  }
}
