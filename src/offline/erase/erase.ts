import { existsSync } from 'node:fs'
import type { Result } from '../../log/result.ts'
import { WriteError } from '../../log/store/write-error.ts'
import { overwriteFile } from '../../log/store/write.ts'
import type { Trace } from '../../repair/erase-rows.ts'
import { Secret, type SecretRefusal } from '../../repair/erase-secret.ts'
import { LocateError, type LocatedLog, locateLogs, rootFrom } from '../home/locate.ts'
import type { ThreadOptions } from '../pool/pool.ts'
import { type WriteOptions, forgetProjections, withSessionLock } from '../home/write-access.ts'
import { type ErasePlace, type PlaceKind, type PlaceOptions, placesOf } from './places.ts'
import { type Survey, Surveyor, erased } from './survey.ts'

export interface EraseOptions extends PlaceOptions, WriteOptions, Pick<ThreadOptions, 'onProgress'> {
  /** Change the files. Without it, only say what would change. */
  readonly write?: boolean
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

/**
 * Overwrites a secret in the named logs and their forks and subagents, or in `'all'` sessions, and in what DSH keeps
 * beside them. No backup is made, and nothing in the result holds the secret. Throws a `LocateError` for a name
 * that fits no log, and a `WriteError`, before any change, if DSH may have one of the sessions open.
 */
export async function eraseSecret(
  text: string,
  names: readonly string[] | 'all',
  options: EraseOptions = {},
): Promise<Result<ErasedFile[], SecretRefusal>> {
  const given = Secret.of(text)
  if (!given.ok) return given
  const secret = given.value
  const logs = await locate(names, options)
  const surveyor = new Surveyor(secret)
  const surveyAll = async (): Promise<Survey[]> =>
    surveyEach(await placesOf(logs, options), surveyor, options)

  const planned = await surveyAll()
  if (!options.write) return { ok: true, value: planned.map((survey) => report(survey, secret)) }
  const sessions = new Map(
    planned.flatMap(({ expected, place: { session } }) =>
      expected && session ? [[session.folder, session.version]] : [],
    ),
  )
  const value = await withLocks([...sessions], options, async () => {
    // DSH may have been stopped only now, and it writes as it stops.
    const surveys = await surveyAll()
    const files: ErasedFile[] = []
    for (const survey of surveys) {
      const isLocked = !survey.place.session || sessions.has(survey.place.session.folder)
      files.push(
        report(survey, secret, survey.expected && (await rewrite(survey, secret, isLocked, options))),
      )
    }
    return files
  }).catch((error: unknown) => {
    throw error instanceof WriteError
      ? new WriteError(error.code, secret.mask(error.message, 'short'))
      : error
  })
  return { ok: true, value }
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
        `argument ${index + 1} fits no log, or more than one. The secret is never an argument`,
      )
    })
    logs.push(...found)
  }
  return logs
}

/** Logs are searched first, since they say what to look for in a cache. The result has the order of `places`. */
async function surveyEach(
  places: readonly ErasePlace[],
  surveyor: Surveyor,
  options: EraseOptions,
): Promise<Survey[]> {
  const surveys: Survey[] = []
  let isInLog = false
  for (const place of places.toReversed()) {
    const survey = await surveyor.survey(place, isInLog && place.kind === 'cache')
    isInLog ||= survey.traces.length > 0 && (place.kind === 'log' || place.kind === 'copy')
    surveys.push(survey)
    options.onProgress?.(surveys.length, places.length)
  }
  return surveys.filter(({ traces, stays, unread }) => traces.length > 0 || stays || unread).reverse()
}

function withLocks<Value>(
  sessions: readonly (readonly [folder: string, version: number])[],
  options: WriteOptions,
  job: () => Promise<Value>,
): Promise<Value> {
  const locked = sessions.reduce(
    (inner, [folder, version]) =>
      () =>
        withSessionLock(folder, { version }, options, inner),
    job,
  )
  return locked()
}

/** True if it is done, and else the reason. One file's failure does not keep the secret in the others. */
async function rewrite(
  { place, expected }: Survey,
  secret: Secret,
  isLocked: boolean,
  options: EraseOptions,
): Promise<true | string> {
  if (!isLocked || !expected) return 'it was written to just now; stop DSH and try again'
  try {
    if (place.session && place.kind === 'log') await forgetProjections(place.session.folder, options)
    await overwriteFile(expected, erased(place, secret), options.storage)
    return true
  } catch (error) {
    if (error instanceof WriteError) return error.message
    throw error
  }
}

function report({ place, traces, ...survey }: Survey, secret: Secret, outcome?: true | string): ErasedFile {
  const mask = (text: string): string => secret.mask(text, 'short')
  const stays = typeof outcome === 'string' ? outcome : survey.stays
  return {
    file: mask(place.file),
    kind: place.kind,
    traces,
    erased: outcome === true,
    ...(stays && { stays: mask(stays) }),
    ...(survey.unread && { unread: mask(survey.unread) }),
  }
}
