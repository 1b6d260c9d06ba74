/** Hands a recalled prompt back to the composer, and takes it away again when its turn comes back. */
import type { Block } from '../../../log/events.ts'
import { textOf } from '../../../log/messages.ts'
import { attachmentsOf, nameOf, readImage, type Attachment } from '../dsh/attachments.ts'
import { composerOf, type Composer, type Draft } from '../dsh/composer.ts'
import type { Context } from '../dsh/types.ts'
import type { Phrase, Word } from '../locale/words.ts'
import { fetchFile } from './api.ts'
import { when } from './store.ts'
import type { Warnings } from './warnings.ts'

const GAP = '\n\n'
const COMMAND = /^\s*\/[^\s/]+(\s|$)/u

/** What has come back since a session's composer was last empty. */
interface Returns {
  /** What the user had typed before that. */
  readonly typed: string
  /** Settles when the composer is empty again: the draft was sent, or thrown away. */
  readonly ended: Promise<void>
}

export class Drafts {
  readonly #ctx: Context
  readonly #warnings: Warnings
  readonly #returns = new Map<string, Returns>()
  /** By session and prompt, the draft ids of its attachments. A prompt is here from `restore` to `withdraw`. */
  readonly #attached = new Map<string, string[]>()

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
      const composer = composerOf(this.#ctx, sessionId)
      if (composer === undefined) throw new Error('This session has no composer')
      await this.#untilFree(sessionId, composer)
      if (!isWanted()) return
      const { ended } = this.#insert(sessionId, composer, textOf(prompt))
      composer.focus()
      if (reason) this.#warnUntil(ended, sessionId, reason)

      // An attachment that arrives after its text was sent must not join the next message.
      let isLate = false
      void ended.then(() => (isLate = true))
      const lost: string[] = []
      for (const attachment of attachmentsOf(prompt)) {
        try {
          const file = await this.#read(sessionId, attachment)
          if (!isWanted()) return
          if (isLate) lost.push(file.name)
          else draftIds.push(composer.attach(file))
        } catch {
          lost.push(nameOf(attachment))
        }
      }
      if (lost.length > 0)
        this.#warnUntil(emptied(composer), sessionId, 'warning.attachments', { names: lost.join(', ') })
    } catch {
      this.#warnings.add(sessionId, 'warning.composer')
    }
  }

  /** Removes what `restore` added, unless it has been edited since. */
  async withdraw(sessionId: string, prompt: readonly Block[]): Promise<void> {
    const key = keyOf(sessionId, prompt)
    const draftIds = this.#attached.get(key) ?? []
    this.#attached.delete(key)
    const composer = composerOf(this.#ctx, sessionId)
    if (composer === undefined) return
    await when(composer, ({ isLocked }) => !isLocked)
    if (remove(composer, textOf(prompt))) for (const id of draftIds) composer.detach(id)
  }

  focus(sessionId: string): void {
    composerOf(this.#ctx, sessionId)?.focus()
  }

  /** Text that is added to a command would become the command's argument, so it waits its turn. */
  async #untilFree(sessionId: string, composer: Composer): Promise<void> {
    const isCommand = ({ text }: Draft): boolean => COMMAND.test(this.#typed(sessionId, text))
    const free = when(composer, (draft) => !draft.isLocked && !isCommand(draft))
    if (isCommand(composer.getSnapshot())) this.#warnUntil(free, sessionId, 'warning.command')
    await free
  }

  #insert(sessionId: string, composer: Composer, text: string): Returns {
    const draft = composer.getSnapshot().text
    const typed = this.#typed(sessionId, draft)
    const later = draft.slice(typed.length)
    if (text !== '' && draft !== text) {
      const before = typed.trim() === '' ? '' : GAP
      const after = later === '' || later.startsWith(GAP) ? '' : GAP
      composer.splice(before === '' ? 0 : typed.length, typed.length, before + text + after)
    }
    const returns = { typed: typed.trim() === '' ? '' : typed, ended: emptied(composer) }
    this.#returns.set(sessionId, returns)
    void returns.ended.then(() => this.#returns.delete(sessionId))
    return returns
  }

  /** The start of the draft, up to the prompts that came back. */
  #typed(sessionId: string, draft: string): string {
    const typed = this.#returns.get(sessionId)?.typed
    return typed !== undefined && (typed === '' || draft.startsWith(typed + GAP)) ? typed : draft
  }

  async #read(sessionId: string, attachment: Attachment): Promise<File> {
    const blob = await (attachment.type === 'image'
      ? readImage(this.#ctx, sessionId, attachment)
      : fetchFile(sessionId, attachment))
    return new File([blob], nameOf(attachment), { type: blob.type })
  }

  #warnUntil(end: Promise<void>, sessionId: string, ...phrase: Phrase): void {
    this.#warnings.add(sessionId, ...phrase)
    void end.then(() =>
      this.#warnings.remove((it) => it.sessionId === sessionId && it.phrase[0] === phrase[0]),
    )
  }
}

/** Settles when the composer has held something, and is empty again. */
async function emptied(composer: Composer): Promise<void> {
  await when(composer, ({ isEmpty }) => !isEmpty)
  await when(composer, ({ isEmpty }) => isEmpty)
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
