/** What a model gets for an attachment. The sentences are part of DSH's requests, so they have to be these very ones. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Block, BlockOf } from '../../log/content.ts'
import { asNumber } from '../../log/json.ts'
import { attachmentPath, attachmentStore } from '../home/images.ts'

type Reference = BlockOf<'image'>['attachment']

/** What a user message or a tool result says, in terms that both wire formats have. */
export type Input =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'image'; readonly caption: string; readonly mediaType: string; readonly base64: string }

/** No line of DSH scales down an image within both of these. */
const UNSCALED = { pixels: 640_000, bytes: 2 ** 20 }

export class Attachments {
  /** Where a request may differ from DSH's. */
  readonly caveats = new Set<string>()
  readonly #home: string

  constructor(home: string) {
    this.#home = home
  }

  inputsOf(blocks: readonly Block[]): Input[] {
    return blocks.flatMap((block): Input | [] => {
      if (block.type === 'text') return block.text === '' ? [] : { type: 'text', text: block.text }
      if (block.type === 'image') return this.#image(block)
      return block.type === 'file' ? { type: 'text', text: this.#file(block.attachment) } : []
    })
  }

  #image({ attachment, offloaded }: BlockOf<'image'>): Input {
    const { attachmentId = '', name, mediaType = '', bytes = 0 } = attachment
    const [width, height] = [asNumber(attachment.width), asNumber(attachment.height)]
    const path = attachmentPath(this.#home, 'objects', attachmentId)
    const title = name === undefined ? attachmentId : `${JSON.stringify(name)} (${attachmentId})`
    const suffix = mediaType.replace('image/', '').replace('jpeg', 'jpg')
    const copy =
      `Normalized copy (read-only; may be resized or re-encoded): ${JSON.stringify(path)} (${width}x${height}px, ${mediaType}). ` +
      `Source dimensions, format, and byte size may differ. Copy to a writable path ending in .${suffix} before editing.`
    if (offloaded)
      return { type: 'text', text: `[image omitted to fit request image limits; ${title}. ${copy}]` }

    const caption = `Image ${title}; request preview ${width}x${height}px. ${copy}`
    if (!existsSync(path)) {
      this.caveats.add(
        `the image ${title} is not in ${attachmentStore(this.#home)}, so only its caption is in the request`,
      )
      return { type: 'text', text: caption }
    }
    if (width * height > UNSCALED.pixels || bytes > UNSCALED.bytes)
      this.caveats.add(`the image ${title} is in the request as it is stored; DSH may have scaled it down`)
    return { type: 'image', caption, mediaType, base64: readFileSync(path, 'base64') }
  }

  #file(reference: Reference): string {
    const { name = '', bytes, attachmentId = '' } = reference
    const path = join(attachmentPath(this.#home, 'files', attachmentId), name)
    return (
      `[File ${JSON.stringify(name)} (${bytes} bytes, ${attachmentId.slice(0, 15)}): verbatim read-only copy saved at ${JSON.stringify(path)}. ` +
      'Read that path with your file tools when its contents are needed; copy it to a writable location before modifying it. ' +
      'When delegating file work, include this saved path in the delegation prompt; only subagents sharing this execution environment can read it.]'
    )
  }
}
