/** Hands a recalled prompt back to the composer, and takes it away again when its turn comes back. */
import type { Block } from '../../../log/events.ts'
import { textOf } from '../../../log/messages.ts'
import { attachmentsOf, nameOf, readImage, type Attachment } from '../dsh/attachments.ts'
import { composerOf, type Composer, type Draft } from '../dsh/composer.ts'
import type { Context } from '../dsh/types.ts'
import type { Phrase, Word } from '../locale/words.ts'
import { fetchFile } from './api.ts'
import { createStore, when } from './store.ts'
import type { Warnings } from './warnings.ts'

const GAP = '\n\n'
const COMMAND = /^\s*\/[^\s/]+(\s|$)/u

export class Drafts {
  readonly #ctx: Context
  readonly #warnings: Warnings
  /** By session, what the user had typed when a prompt first came back. It is forgotten once the draft is sent. */
  readonly #typed = new Map<string, string>()
  /** By session and prompt, the draft ids of its attachments. A prompt is here from `restore` to `withdraw`. */
  readonly #attached = new Map<string, string[]>()
  readonly #visits = createStore(0)

  constructor(ctx: Context, warnings: Warnings) {
    this.#ctx = ctx
    this.#warnings = warnings
  }

  /**
   * The text goes after what the user has typed, and before any later prompt that came back.
   * `reason` is shown for as long as the text is there.
   */
  async restore(sessionId: string, prompt: readonly Block[], reason?: Word): Promise<void> {
    const key = keyOf(sessionId, prompt)
    const draftIds: string[] = []
    const isWanted = (): boolean => this.#attached.get(key) === draftIds
    this.#attached.set(key, draftIds)
    try {
      const composer = await this.#whenFree(sessionId)
      if (!isWanted()) return
      this.#insert(sessionId, composer, textOf(prompt))
      composer.focus()
      const sent = this.#whenSent(sessionId)
      if (reason) this.#warnUntil(sent, sessionId, reason)

      // An attachment that arrives after its text was sent must not join the next message.
      let isLate = false
      void sent.then(() => (isLate = true))
      const lost: string[] = []
      for (const attachment of attachmentsOf(prompt)) {
        try {
          const file = await this.read(sessionId, attachment)
          if (!isWanted()) return
          if (isLate) lost.push(file.name)
          else draftIds.push(composer.attach(file))
        } catch {
          lost.push(nameOf(attachment))
        }
      }
      if (lost.length === 0) return
      this.#warnUntil(this.#whenSent(sessionId), sessionId, 'warning.attachments', { names: lost.join(', ') })
    } catch {
      this.#warnings.add(sessionId, 'warning.composer')
    }
  }

  /** Removes what `restore` added, unless it has been edited since. */
  async withdraw(sessionId: string, prompt: readonly Block[]): Promise<void> {
    const key = keyOf(sessionId, prompt)
    const draftIds = this.#attached.get(key) ?? []
    this.#attached.delete(key)
    const composer = await this.#when(sessionId, ({ isLocked }) => !isLocked)
    if (remove(composer, textOf(prompt))) for (const id of draftIds) composer.detach(id)
  }

  async read(sessionId: string, attachment: Attachment): Promise<File> {
    const blob = await (attachment.type === 'image'
      ? readImage(this.#ctx, sessionId, attachment)
      : fetchFile(sessionId, attachment))
    return new File([blob], nameOf(attachment), { type: blob.type })
  }

  focus(sessionId: string): void {
    composerOf(this.#ctx, sessionId)?.focus()
  }

  /** Call it when a session comes into view. DSH 0.2 gives it a new composer each time. */
  visit(): void {
    this.#visits.set(this.#visits.getSnapshot() + 1)
  }

  async #when(sessionId: string, test: (draft: Draft) => boolean): Promise<Composer> {
    for (;;) {
      const composer = composerOf(this.#ctx, sessionId)
      if (composer && test(composer.getSnapshot())) return composer
      const visits = this.#visits.getSnapshot()
      const nextVisit = when(this.#visits, (count) => count > visits)
      await (composer ? Promise.race([nextVisit, when(composer, test)]) : nextVisit)
    }
  }

  /** Text that is added to a command would become the command's argument, so it waits its turn. */
  #whenFree(sessionId: string): Promise<Composer> {
    const draft = composerOf(this.#ctx, sessionId)?.getSnapshot()
    if (draft === undefined) throw new Error('This session has no composer')
    const free = this.#when(sessionId, ({ text, isLocked }) => !isLocked && !COMMAND.test(text))
    if (COMMAND.test(draft.text)) this.#warnUntil(free, sessionId, 'warning.command')
    return free
  }

  /** Settles when the composer has held something, and is empty again. */
  async #whenSent(sessionId: string): Promise<void> {
    await this.#when(sessionId, ({ isEmpty }) => !isEmpty)
    await this.#when(sessionId, ({ isEmpty }) => isEmpty)
    this.#typed.delete(sessionId)
  }

  #insert(sessionId: string, composer: Composer, text: string): void {
    const draft = composer.getSnapshot().text
    if (text === '' || draft === text) return
    const known = this.#typed.get(sessionId)
    const typed = known === '' || (known && draft.startsWith(known + GAP)) ? known : draft
    const isBlank = typed.trim() === ''
    this.#typed.set(sessionId, isBlank ? '' : typed)
    if (isBlank) composer.splice(0, typed.length, draft === typed ? text : text + GAP)
    else composer.splice(typed.length, typed.length, GAP + text)
  }

  #warnUntil(end: Promise<unknown>, sessionId: string, ...phrase: Phrase): void {
    this.#warnings.add(sessionId, ...phrase)
    void end.then(() =>
      this.#warnings.remove((it) => it.sessionId === sessionId && it.phrase[0] === phrase[0]),
    )
  }
}

/** Takes the text and one gap out of the draft. False if it no longer stands there by itself. */
function remove(composer: Composer, text: string): boolean {
  if (text === '') return true
  const draft = composer.getSnapshot().text
  const start = (GAP + draft + GAP).lastIndexOf(GAP + text + GAP)
  if (start === -1 || (start > 0 && COMMAND.test(draft))) return false
  if (start > 0) composer.splice(start - GAP.length, start + text.length, '')
  else composer.splice(0, Math.min(text.length + GAP.length, draft.length), '')
  return true
}

function keyOf(sessionId: string, prompt: readonly Block[]): string {
  return JSON.stringify([sessionId, prompt])
}
