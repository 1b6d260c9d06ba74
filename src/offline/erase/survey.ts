/** What erasing would do to each file. Nothing is written here. */
import { realpath } from 'node:fs/promises'
import { type ExpectedFile, expectFile } from '../../log/store/write.ts'
import type { SecretPart } from '../../repair/secrets/parts.ts'
import { type ThreadOptions, inThreads } from '../pool/pool.ts'
import type { Sought, Traced } from './jobs.ts'
import type { ErasePlace } from './places.ts'

export interface Survey extends Pick<Traced, 'traces' | 'openings' | 'unread'> {
  readonly place: ErasePlace
  readonly sought: Sought
  /** Set if the file can be rewritten, and has to be. */
  readonly expected?: ExpectedFile
  /** Why the secret stays in it. */
  readonly stays?: string
}

/** Surveys files, and each again only once it has changed. */
export class Surveyor {
  readonly #parts: readonly SecretPart[]
  readonly #options: ThreadOptions
  readonly #known = new Map<string, Survey>()

  constructor(parts: readonly SecretPart[], options: ThreadOptions) {
    this.#parts = parts
    this.#options = options
  }

  /** The files that hold the secret or could not be searched, in the order of `places`. */
  async survey(places: readonly ErasePlace[]): Promise<Survey[]> {
    const parts = this.#parts
    const isCache = ({ kind }: ErasePlace): boolean => kind === 'cache'
    // The logs come first, since they say what to look for in the caches that are made from them.
    const surveys = await this.#surveyEach(
      places.filter((place) => !isCache(place)),
      { parts },
      this.#options,
    )
    const logs = surveys.filter(
      ({ traces, place: { kind } }) => traces.length > 0 && (kind === 'log' || kind === 'copy'),
    )
    const openings = logs.length > 0 ? logs.flatMap((log) => log.openings) : undefined
    const caches = await this.#surveyEach(
      places.filter(isCache),
      { parts, openings },
      { threads: this.#options.threads },
    )
    const byPlace = new Map([...surveys, ...caches].map((survey) => [survey.place.file, survey]))
    return places
      .map(({ file }) => byPlace.get(file) as Survey)
      .filter(({ traces, stays, unread }) => traces.length > 0 || stays || unread)
  }

  async #surveyEach(
    places: readonly ErasePlace[],
    sought: Sought,
    options: ThreadOptions,
  ): Promise<Survey[]> {
    const files = await Promise.all(
      places.map(async (place) => {
        // Through a link, a swap would replace the link and leave the file. The search says why a file is out of reach.
        const expected = await realpath(place.file)
          .then(expectFile)
          .catch(() => undefined)
        const state = [
          place.file,
          place.kind,
          sought.openings?.length,
          expected?.stats.size,
          expected?.stats.ctimeNs,
        ]
        return { place, expected, key: state.join('\0') }
      }),
    )
    const unknown = files.filter(({ key }) => !this.#known.has(key))
    const waiting = unknown.values()
    for await (const traced of inThreads(
      'traceFile',
      unknown.map(({ place }) => place),
      sought,
      options,
    )) {
      const { place, expected, key } = waiting.next().value as (typeof files)[number]
      this.#known.set(key, { place, sought, ...judge(place, traced, expected) })
    }
    return files.map(({ key }) => this.#known.get(key) as Survey)
  }
}

function judge(place: ErasePlace, traced: Traced, expected?: ExpectedFile): Omit<Survey, 'place' | 'sought'> {
  const { traces, openings, isInStructure, unread } = traced
  const stays = isInStructure ? 'it is part of an id, a path or a name that DSH goes by' : undefined
  if (traces.length === 0) return { traces, openings, stays, unread }
  const obstacle = obstacleTo(place, traced)
  return obstacle ? { traces, openings, stays: obstacle } : { traces, openings, stays, expected }
}

function obstacleTo({ kind, within }: ErasePlace, { gap, unread }: Traced): string | undefined {
  if (within) return 'it is no file of its own; delete what holds it'
  if (kind === 'other') return 'it is not ours to change; edit or delete it yourself'
  if (kind === 'log' && gap === 'damage')
    return 'its damaged part would be lost; run "dsh-recall repair" first, or delete it'
  return gap ? undefined : unread
}
