/** What the plugin has put in one session's composer, and what still waits to go there. Both outlive a reload. */
import * as v from 'valibot'
import type { Block } from '../../../log/events.ts'
import { isObject } from '../../../log/json.ts'
import { textOf } from '../../../log/messages.ts'
import { attachmentsOf, nameOf, type Attachment } from '../dsh/attachments.ts'
import { beginsWithCommand, loadCommands } from '../dsh/commands.ts'
import { composerOf, type Composer, type Draft } from '../dsh/composer.ts'
import { findPaths } from '../dsh/paths.ts'
import { piecesOf } from '../dsh/references.ts'
import { isBroken } from '../dsh/seams.ts'
import type { Context, Dispose } from '../dsh/types.ts'
import type { Phrase, Word } from '../locale/words.ts'
import { readAttachment } from './read-attachment.ts'
import {
  beginsParagraph,
  followChange,
  followSplice,
  GAP,
  isUntouched,
  type PlacedText,
} from './placed-text.ts'
import { BLOCKS, Saved } from './saved.ts'
import type { Warnings } from './warnings.ts'

export interface Returning {
  readonly content: readonly Block[]
  /** The conversation still has it, so it may be withdrawn. Of any other text, the composer gets the only copy. */
  readonly isRecalled?: boolean
  /** Attachments that DSH has not stored yet. */
  readonly files?: readonly File[]
}

interface Placed extends PlacedText {
  /** For a recalled prompt, its content as JSON. */
  readonly recalled?: string
  attachments: PlacedAttachment[]
  isWithdrawn?: true
}

interface PlacedAttachment {
  readonly source: Attachment | File
  /** Its id in the draft, once it has been read and attached. */
  id?: string
}

const saved = new Saved<{ waiting: readonly Returning[]; placed: Placed[] }>(
  'draft',
  v.object({
    waiting: v.array(v.object({ content: BLOCKS, isRecalled: v.optional(v.boolean()) })),
    placed: v.array(
      v.object({
        start: v.number(),
        text: v.string(),
        recalled: v.optional(v.string()),
        attachments: v.array(
          v.object({ source: v.custom<Attachment | File>(isObject), id: v.optional(v.string()) }),
        ),
      }),
    ),
  }),
)

export class SessionDraft {
  readonly #ctx: Context
  readonly #sessionId: string
  readonly #warnings: Warnings
  /** In the order in which they are to stand. */
  #waiting: readonly Returning[]
  /** What a write that is under way will hand back. It waits in the storage, in case the page is closed meanwhile. */
  #expected: readonly Returning[] = []
  #placed: Placed[]
  #composer: Composer | undefined
  #unfollow: Dispose | undefined
  /** The draft that `#placed` describes. Undefined while the plugin itself changes the draft. */
  #seen: Draft | undefined
  /** How often the draft has been sent or cleared. */
  #sends = 0
  /** The warnings that end with the draft. */
  readonly #untilSent = new Set<Word>()
  #isPlacing = false
  #isClosed = false

  constructor(ctx: Context, sessionId: string, warnings: Warnings) {
    this.#ctx = ctx
    this.#sessionId = sessionId
    this.#warnings = warnings
    const { waiting = [], placed = [] } = saved.get(sessionId) ?? {}
    this.#waiting = waiting
    this.#placed = placed
  }

  restore(messages: readonly Returning[], reason?: Word): void {
    this.#waiting = [...messages, ...this.#waiting]
    this.#save()
    this.follow()
    if (reason) this.#warnUntilSent(reason)
  }

  expect(messages: readonly Returning[]): void {
    this.#expected = messages
    this.#save()
  }

  withdraw(prompt: readonly Block[]): void {
    const key = JSON.stringify(prompt)
    const waiting = this.#waiting.find((message) => keyOf(message) === key)
    this.#waiting = this.#waiting.filter((message) => message !== waiting)
    const composer = this.follow()
    // Of two equal messages, the one that stands first comes back first.
    const [placed] = this.#placed.filter(({ recalled }) => recalled === key).sort(byPosition)
    if (!waiting && placed && composer) this.#remove(composer, placed)
    this.#save()
  }

  focus(): void {
    this.follow()?.focus()
  }

  /** Watches the session's composer, if it has one now, and gives it what waits. */
  follow(): Composer | undefined {
    if (this.#isClosed) return undefined
    const composer = composerOf(this.#ctx, this.#sessionId)
    if (composer?.identity !== this.#composer?.identity) {
      this.#unfollow?.()
      this.#composer = composer
      this.#seen = composer?.getSnapshot()
      this.#unfollow = composer?.subscribe(() => this.#onChange(composer.getSnapshot()))
      if (composer) this.#adopt(composer)
    }
    void this.#placeWaiting()
    return this.#composer
  }

  close(): void {
    this.#isClosed = true
    this.#unfollow?.()
  }

  /** DSH gives a new composer the old one's text, but not its attachments. Those that we put there are read again. */
  #adopt(composer: Composer): void {
    const { text, attachmentIds } = composer.getSnapshot()
    this.#placed = this.#placed.filter((placed) => text !== '' || placed.text === '')
    for (const attachment of this.#placed.flatMap(({ attachments }) => attachments))
      if (!attachmentIds.includes(attachment.id ?? '')) delete attachment.id
    this.#save()
    void this.#attach(composer, this.#placed.toSorted(byPosition))
  }

  #onChange(draft: Draft): void {
    const before = this.#seen
    if (before === undefined) return
    this.#seen = draft
    if (draft.isEmpty && !before.isEmpty) this.#onEmptied()
    else if (this.#placed.length > 0) {
      if (draft.text !== before.text) this.#placed = followChange(this.#placed, before.text, draft.text)
      // The user may have removed an attachment.
      for (const placed of this.#placed)
        placed.attachments = placed.attachments.filter(({ id }) => !id || draft.attachmentIds.includes(id))
      this.#save()
    }
    void this.#placeWaiting()
  }

  #onEmptied(): void {
    this.#sends++
    this.#placed = []
    this.#save()
    for (const word of this.#untilSent) this.#warnings.withdraw(this.#sessionId, word)
    this.#untilSent.clear()
  }

  /** If the composer is not free, its next change calls this again. */
  async #placeWaiting(): Promise<void> {
    if (this.#waiting.length === 0) return this.#warnings.withdraw(this.#sessionId, 'warning.command')
    if (this.#isPlacing) return
    this.#isPlacing = true
    await loadCommands(this.#ctx, this.#sessionId, this.#composer?.getSnapshot().text ?? '')
    const texts = this.#isFree() ? this.#waiting.map(({ content }) => textOf(content)) : []
    const paths = await findPaths(this.#ctx, this.#sessionId, texts)
    this.#isPlacing = false
    if (this.#isClosed) return

    const composer = this.#composer
    if (composer === undefined ? !isBroken('composer') : !this.#isFree()) return
    const messages = this.#waiting
    this.#waiting = []
    this.#warnings.withdraw(this.#sessionId, 'warning.command')
    // Each goes in ahead of the one that follows it.
    const placed = messages.toReversed().flatMap((message) => this.#insert(composer, message, paths) ?? [])
    this.#save()
    composer?.focus()
    if (composer) await this.#attach(composer, placed.toReversed())
  }

  /** Text that is added to a command would become the command's argument, so it waits its turn. */
  #isFree(): boolean {
    const draft = this.#composer?.getSnapshot()
    if (draft === undefined || draft.isLocked || this.#isClosed) return false
    if (!beginsWithCommand(this.#ctx, this.#sessionId, draft.text)) return true
    if (this.#waiting.length > 0) this.#warnings.addOnce(this.#sessionId, 'warning.command')
    return false
  }

  /** If the composer takes no text, a warning shows the text. */
  #insert(
    composer: Composer | undefined,
    message: Returning,
    paths: ReadonlySet<string>,
  ): Placed | undefined {
    const text = textOf(message.content)
    const sources = [...attachmentsOf(message.content), ...(message.files ?? [])]
    try {
      if (composer === undefined) throw new Error('This DSH has no composer that we know')
      const placed = {
        ...this.#insertText(composer, text, paths),
        recalled: keyOf(message),
        attachments: sources.map((source) => ({ source })),
      }
      this.#placed.push(placed)
      return placed
    } catch {
      this.#warnings.add(this.#sessionId, 'warning.composer', {
        text: [...sources.map((source) => `[${nameOfSource(source)}]`), text].join(' '),
      })
      return undefined
    }
  }

  #insertText(composer: Composer, text: string, paths: ReadonlySet<string>): PlacedText {
    const draft = composer.getSnapshot().text
    if (text === '') return { start: 0, text }
    const [next] = this.#placed
      .filter((it) => it.text !== '' && beginsParagraph(draft, it.start))
      .sort(byPosition)
    const isBlank = draft.trim() === ''
    const [from, to] = isBlank
      ? [0, draft.length]
      : [next?.start ?? draft.length, next?.start ?? draft.length]
    const [ahead, behind] = isBlank ? ['', ''] : next ? ['', GAP] : [GAP, '']
    const pieces = piecesOf(ahead + text + behind, (path) => paths.has(path))
    const growth = this.#splice(composer, from, to, () => composer.splice(from, to, pieces))
    // DSH may have changed line ends in the text, so it is read back.
    const start = from + ahead.length
    return { start, text: composer.getSnapshot().text.slice(start, to + growth - behind.length) }
  }

  #remove(composer: Composer, placed: Placed): void {
    const { text: draft, isLocked } = composer.getSnapshot()
    const { start, text } = placed
    if (isLocked || (start > 0 && beginsWithCommand(this.#ctx, this.#sessionId, draft))) return
    if (text !== '') {
      if (!isUntouched(draft, placed)) return
      // One of the gaps beside it goes too.
      const end = start + text.length
      const [from, to] = start > 0 ? [start - GAP.length, end] : [0, Math.min(end + GAP.length, draft.length)]
      this.#splice(composer, from, to, () => composer.splice(from, to, ['']))
    }
    placed.isWithdrawn = true
    this.#placed = this.#placed.filter((other) => other !== placed)
    for (const { id } of placed.attachments) if (id) composer.detach(id)
  }

  /** Gives by how much the draft has grown. */
  #splice(composer: Composer, from: number, to: number, change: () => void): number {
    const before = composer.getSnapshot().text.length
    this.#seen = undefined
    try {
      change()
    } finally {
      this.#seen = composer.getSnapshot()
    }
    const growth = this.#seen.text.length - before
    this.#placed = followSplice(this.#placed, from, to, growth)
    return growth
  }

  async #attach(composer: Composer, all: readonly Placed[]): Promise<void> {
    const sends = this.#sends
    const lost: string[] = []
    for (const placed of all) {
      for (const attachment of placed.attachments.filter(({ id }) => id === undefined)) {
        const { source } = attachment
        try {
          const file =
            source instanceof File ? source : await readAttachment(this.#ctx, this.#sessionId, source)
          // The next composer reads it anew.
          if (this.#isClosed || composer !== this.#composer) return
          if (placed.isWithdrawn) break
          if (this.#sends > sends)
            throw new Error('Its text has been sent, and it must not join the next message')
          attachment.id = composer.attach(file)
        } catch {
          lost.push(nameOfSource(source))
        }
      }
    }
    this.#save()
    if (lost.length > 0) this.#warnUntilSent('warning.attachments', { names: lost.join(', ') })
  }

  #warnUntilSent(...phrase: Phrase): void {
    this.#untilSent.add(phrase[0])
    this.#warnings.addOnce(this.#sessionId, ...phrase)
  }

  #save(): void {
    const waiting = [...this.#expected, ...this.#waiting]
    const placed = this.#placed.map((it) => ({
      ...it,
      attachments: it.attachments.filter(({ source }) => !(source instanceof File)),
    }))
    saved.set(this.#sessionId, waiting.length + placed.length > 0 ? { waiting, placed } : undefined)
  }
}

function keyOf({ content, isRecalled }: Returning): string | undefined {
  return isRecalled ? JSON.stringify(content) : undefined
}

function nameOfSource(source: Attachment | File): string {
  return source instanceof File ? source.name : nameOf(source)
}

function byPosition(left: PlacedText, right: PlacedText): number {
  return left.start - right.start
}
