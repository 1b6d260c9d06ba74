/** The images of a page. A log only names them, and their bytes lie in DSH's home or in its exported zip. */
import { hash } from 'node:crypto'
import { buffer } from 'node:stream/consumers'
import type { Entry } from '../../../conversation/conversation.ts'
import type { Image } from '../../../conversation/parts.ts'
import { LogError } from '../../../log/problem.ts'
import { homeOfImages, readImage } from '../../home/images.ts'
import type { HomeOptions, LocatedLog } from '../../home/locate.ts'
import { type Markup, markup } from './markup.ts'

/** A browser reads the whole file before the page works. */
const MOST_MEGABYTES = 40
/** The kinds that DSH stores. None of them can hold a script. */
const MEDIA_TYPE = /^image\/(?:png|jpeg|webp|gif)$/

export class Images {
  /** By id: the bytes, or why the page has none. */
  readonly #found = new Map<string, Buffer | string>()
  readonly #written = new Set<string>()

  /** What an export leaves out is in no entry's parts, so such an image is never read. */
  static async of(entries: readonly Entry[], log: LocatedLog, options: HomeOptions): Promise<Images> {
    const images = new Images()
    const ids = entries
      .toSorted((a, b) => Number(b.visible) - Number(a.visible))
      .flatMap(({ said }) => said?.parts ?? [])
      .flatMap((part) => (part.type === 'attachment' && part.image?.id) || [])
    if (ids.length === 0) return images
    const inZip = log.zip && (await zipReader(log.zip.file))
    const home = homeOfImages(log, options)
    let room = MOST_MEGABYTES * 2 ** 20
    for (const id of new Set(ids)) {
      const bytes = room > 0 && ((await inZip?.(id)) ?? readImage(home, id))
      if (bytes) room -= bytes.length
      if (room <= 0) images.#found.set(id, `left out, as a page holds ${MOST_MEGABYTES} MB of images`)
      else if (bytes) images.#found.set(id, bytes)
    }
    return images
  }

  /** The image, or the words for why it is not shown. The script copies an image to the later places that have it. */
  markupOf({ id, mediaType, width, height }: Image, label: string): Markup | string {
    const bytes = this.#found.get(id) ?? 'missing or damaged'
    if (typeof bytes === 'string') return bytes
    if (!MEDIA_TYPE.test(mediaType)) return 'of a kind that is not shown'
    const source =
      !this.#written.has(id) && markup` src="data:${mediaType};base64,${bytes.toString('base64')}"`
    this.#written.add(id)
    const size = width && height && markup` width="${width}" height="${height}"`
    return markup`<img data-image="${id}" alt="${label}"${size || ''}${source}>`
  }
}

/** DSH's zip has each image as `media/ID.png`, or with the suffix of its kind. */
async function zipReader(file: string): Promise<(id: string) => Promise<Buffer | undefined>> {
  const { listZip, readZipEntry } = await import('../../../log/store/zip.ts')
  const entries = new Map(
    (await listZip(file)).map((entry) => [
      /(?:^|\/)media\/sha256.([\da-f]{64})\.\w+$/.exec(entry.name)?.[1],
      entry,
    ]),
  )
  return async (id) => {
    const digest = id.replace('sha256:', '')
    const entry = entries.get(digest)
    try {
      const bytes = entry && (await buffer(readZipEntry(file, entry)))
      return bytes && hash('sha256', bytes) === digest ? bytes : undefined
    } catch (error) {
      if (error instanceof LogError) return undefined
      throw error
    }
  }
}
