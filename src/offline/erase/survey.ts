/** What erasing would do to one file. Nothing is written here. */
import { realpath } from 'node:fs/promises'
import { LogError } from '../../log/problem.ts'
import { type ExpectedFile, expectFile } from '../../log/store/write.ts'
import { Eraser, type Trace } from '../../repair/erase-rows.ts'
import type { Secret } from '../../repair/erase-secret.ts'
import { type CheckedLog, checkLog } from '../../surface-fold/load.ts'
import { isSystemError } from '../verify/verdict.ts'
import { Content } from './content.ts'
import type { ErasePlace } from './places.ts'

export interface Survey {
  readonly place: ErasePlace
  readonly traces: readonly Trace[]
  /** Set if the file can be rewritten, and has to be. */
  readonly expected?: ExpectedFile
  /** Why the secret stays in it. */
  readonly stays?: string
  /** Why it could not be searched in full. */
  readonly unread?: string
}

/** Surveys files, and each again only once it has changed. */
export class Surveyor {
  readonly #secret: Secret
  readonly #known = new Map<string, Survey>()

  constructor(secret: Secret) {
    this.#secret = secret
  }

  /** `isSuspect` says that a log holds the secret, so that a short piece of it in a cache is no accident. */
  async survey(place: ErasePlace, isSuspect: boolean): Promise<Survey> {
    try {
      const expected = place.within ? undefined : await expectFile(await realpath(place.file))
      if (expected?.stats.isFile() === false) return { place, traces: [], unread: 'it cannot be opened' }
      const key = [place.file, place.kind, isSuspect, expected?.stats.size, expected?.stats.ctimeNs].join(
        '\0',
      )
      const survey = this.#known.get(key) ?? (await this.#surveyAnew(place, expected, isSuspect))
      this.#known.set(key, survey)
      return survey
    } catch (error) {
      if (!(error instanceof LogError || isSystemError(error))) throw error
      return { place, traces: [], unread: error.message }
    }
  }

  async #surveyAnew(
    place: ErasePlace,
    expected: ExpectedFile | undefined,
    isSuspect: boolean,
  ): Promise<Survey> {
    let found = await this.#search(place, isSuspect ? 'short' : 'long')
    if (found.traces.length > 0 && !isSuspect) found = await this.#search(place, 'short')
    const { traces, isInStructure, unread } = found
    const inStructure = isInStructure && { stays: 'it is part of an id, a path or a name that DSH goes by' }
    if (traces.length === 0)
      return { place, traces, ...inStructure, ...(unread !== 'none' && { unread: 'part of it is damaged' }) }
    const obstacle = await this.#obstacleTo(place, unread)
    return obstacle ? { place, traces, stays: obstacle } : { place, traces, expected, ...inStructure }
  }

  async #search(
    place: ErasePlace,
    reach: 'long' | 'short',
  ): Promise<Pick<Eraser, 'traces' | 'isInStructure'> & Pick<Content, 'unread'>> {
    const eraser = new Eraser(this.#secret, reach)
    const content = new Content(place, eraser, 'read')
    for await (const _ of content.bytes);
    return { traces: eraser.traces, isInStructure: eraser.isInStructure, unread: content.unread }
  }

  async #obstacleTo(place: ErasePlace, unread: Content['unread']): Promise<string | undefined> {
    if (place.within) return 'it is no file of its own; delete what holds it'
    if (place.kind === 'other') return 'it is not ours to change; edit or delete it yourself'
    if (place.kind !== 'log') return undefined
    if (unread === 'damage')
      return 'its damaged part would be lost; run "dsh-recall repair" first, or delete it'
    const before = await verdictOn(place.file)
    const after = before?.ok ? await verdictOn(erased(place, this.#secret)) : before
    return after?.ok === before?.ok && after?.eventCount === before?.eventCount
      ? undefined
      : 'DSH would not open the log without it'
  }
}

export function erased(place: ErasePlace, secret: Secret): AsyncIterable<Uint8Array> {
  return new Content(place, new Eraser(secret, 'short'), 'store').bytes
}

function verdictOn(source: string | AsyncIterable<Uint8Array>): Promise<CheckedLog | undefined> {
  return checkLog(source).catch((error: unknown) =>
    error instanceof LogError ? undefined : Promise.reject(error),
  )
}
