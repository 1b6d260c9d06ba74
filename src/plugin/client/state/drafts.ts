/** Hands a recalled prompt back to the composer, and takes it away again after an undo. */
import type { Block } from '../../../log/events.ts'
import { members } from '../../../log/json.ts'
import { textOf } from '../../../log/messages.ts'
import { attachmentName, attachmentsOf } from '../ui/content.ts'
import type { Context } from '../dsh/types.ts'
import { composerOf, readImage, type Composer } from '../dsh/composer.ts'
import { when } from './store.ts'
import type { Warnings } from './warnings.ts'

const GAP = '\n\n'

export class Drafts {
  readonly #ctx: Context
  readonly #warnings: Warnings
  /** By session and recalled prompt, the draft ids of the images that came back. */
  readonly #attached = new Map<string, string[]>()

  constructor(ctx: Context, warnings: Warnings) {
    this.#ctx = ctx
    this.#warnings = warnings
  }

  /** The text goes after whatever is in the composer by now, so nothing typed is lost. */
  async restore(sessionId: string, prompt: readonly Block[]): Promise<void> {
    try {
      const composer = await this.#editable(sessionId)
      const text = textOf(prompt)
      const { draft } = composer.state.getSnapshot()
      if (text !== '' && draft !== text) composer.setDraft(draft.trim() === '' ? text : draft + GAP + text)
      composer.focus()
      await this.#restoreAttachments(sessionId, composer, prompt)
    } catch {
      this.#warnings.add(sessionId, 'warning.composer')
    }
  }

  /** Removes what `restore` added, unless it has been edited since. */
  async withdraw(sessionId: string, prompt: readonly Block[]): Promise<void> {
    const composer = await this.#editable(sessionId).catch(() => undefined)
    if (composer === undefined) return
    const text = textOf(prompt)
    const { draft } = composer.state.getSnapshot()
    if (draft === text) composer.setDraft('')
    else if (text !== '' && draft.endsWith(GAP + text))
      composer.setDraft(draft.slice(0, -(GAP + text).length))
    else return

    const key = keyOf(sessionId, prompt)
    for (const draftId of this.#attached.get(key) ?? []) composer.detach(draftId)
    this.#attached.delete(key)
  }

  /** A composer that is submitting would send an addition along, or clear it. */
  async #editable(sessionId: string): Promise<Composer> {
    const composer = composerOf(this.#ctx, sessionId)
    if (composer === undefined) throw new Error('This session has no composer')
    await when(composer.state, ({ phase }) => phase !== 'adjudicating' && phase !== 'submitting')
    return composer
  }

  async #restoreAttachments(sessionId: string, composer: Composer, prompt: readonly Block[]): Promise<void> {
    const key = keyOf(sessionId, prompt)
    const draftIds: string[] = []
    this.#attached.set(key, draftIds)
    // An image that arrives after its text was sent or withdrawn must not join the next message.
    let emptied = false
    const hadText = textOf(prompt) !== ''
    const unsubscribe = composer.state.subscribe(() => {
      emptied ||= hadText && composer.state.getSnapshot().draft === ''
    })
    const lost: string[] = []
    for (const block of attachmentsOf(prompt)) {
      try {
        const file = await this.#fileOf(sessionId, block)
        if (this.#attached.get(key) !== draftIds) break
        if (emptied) lost.push(file.name)
        else draftIds.push(composer.attach(file))
      } catch {
        lost.push(attachmentName(block))
      }
    }
    unsubscribe()
    if (lost.length > 0) this.#warnings.add(sessionId, 'warning.attachments', { names: lost.join(', ') })
  }

  async #fileOf(sessionId: string, block: Block): Promise<File> {
    if (block.type !== 'image') throw new Error('DSH hands only images back to the page')
    const reference = members(block.attachment)
    const bytes = await readImage(this.#ctx, sessionId, reference)
    return new File([new Uint8Array(bytes)], attachmentName(block), { type: String(reference.mediaType) })
  }
}

function keyOf(sessionId: string, prompt: readonly Block[]): string {
  return JSON.stringify([sessionId, prompt])
}
