/**
 * The messages that are being edited. What was typed is kept until it is sent or cancelled: it outlives its row,
 * Escape and a reload. If its message leaves the conversation, it moves to the composer.
 */
import { castDraft, type Draft } from 'immer'
import * as v from 'valibot'
import type { Block } from '../../../log/events.ts'
import { sameJson } from '../../../log/json.ts'
import { textOf } from '../../../log/messages.ts'
import { ROUTES, type ListedAttempt } from '../../protocol.ts'
import { attachmentsOf, type Attachment } from '../dsh/attachments.ts'
import type { Dispose } from '../dsh/types.ts'
import { explain } from '../locale/words.ts'
import { post } from './api.ts'
import type { Drafts } from './drafts.ts'
import { shorten, spellOut, type EditText } from './edit-text.ts'
import type { Flow } from './flow.ts'
import { previewOf, type MessageAddress } from './intent.ts'
import { BLOCKS, Saved } from './saved.ts'
import { createStore, type Store } from './store.ts'
import { isHidden, type Views } from './views.ts'
import type { Warnings } from './warnings.ts'

/** The files that one edit can add. They travel in one request, whose limit is 300 MiB of base64. */
export const MOST_ADDED_MIB = 100

interface SavedEdit extends MessageAddress, EditText {
  readonly seq: number
  /** The message as it was sent. */
  readonly prompt: readonly Block[]
  /** Which of the prompt's attachments are left out, counted from 0. */
  readonly removed: readonly number[]
  /** The names of the files that have been added. A reload keeps only these. */
  readonly addedNames: readonly string[]
  readonly isOpen: boolean
}

export interface UnsentEdit extends SavedEdit {
  readonly added: readonly File[]
  readonly isSending: boolean
  /** False for an edit that this page has only found in the storage. Another tab may be at work on that one. */
  readonly isOwn: boolean
}

const saved = new Saved<SavedEdit>(
  'edit',
  v.object({
    sessionId: v.string(),
    messageId: v.string(),
    seq: v.number(),
    prompt: BLOCKS,
    text: v.string(),
    references: v.record(v.string(), v.string()),
    removed: v.array(v.number()),
    addedNames: v.array(v.string()),
    isOpen: v.boolean(),
  }),
)

interface Parts {
  readonly flow: Flow
  readonly drafts: Drafts
  readonly views: Views
  readonly warnings: Warnings
}

export class Edits {
  readonly store: Store<Readonly<Record<string, UnsentEdit>>> = createStore({})
  readonly #parts: Parts
  /** By session, the way to stop watching its view. */
  readonly #watched = new Map<string, Dispose>()

  constructor(parts: Parts) {
    this.#parts = parts
    for (const edit of saved.all()) this.#hold(edit)
  }

  close(): void {
    for (const stop of this.#watched.values()) stop()
  }

  find(message: MessageAddress): UnsentEdit | undefined {
    return this.store.getSnapshot()[keyOf(message)]
  }

  /** The text comes from the host, because the row has only the labels of its references. */
  async open({ sessionId, messageId }: MessageAddress): Promise<void> {
    const message = { sessionId, messageId }
    if (!this.find(message)) {
      const answer = await previewOf({ action: 'recall', ...message })
      if (!answer.ok) return this.#parts.warnings.add(sessionId, ...explain(answer.error))
      const { boundary: seq, prompt } = answer.value
      const sent = { ...message, seq, prompt: prompt ?? [], ...shorten(textOf(prompt ?? [])) }
      if (!this.find(message)) this.#hold({ ...sent, removed: [], addedNames: [], isOpen: true })
    }
    this.#change(message, (edit) => void (edit.isOpen = true))
  }

  type(message: MessageAddress, text: string): void {
    this.#change(message, (edit) => void (edit.text = text))
  }

  /** `index` counts the prompt's own attachments. */
  removeAttachment(message: MessageAddress, index: number): void {
    this.#change(message, (edit) => void edit.removed.push(index))
  }

  /** Takes the place of the files that were added before. False, with no change, if they are too large. */
  setAdded(message: MessageAddress, files: readonly File[]): boolean {
    if (files.reduce((sum, { size }) => sum + size, 0) > MOST_ADDED_MIB * 2 ** 20) return false
    this.#change(message, (edit) => {
      edit.added = [...files]
      edit.addedNames = files.map(({ name }) => name)
    })
    return true
  }

  /** Closes the editor, and keeps what has been changed in it. */
  leave(edit: UnsentEdit): void {
    if (isChanged(edit)) this.#change(edit, (left) => void (left.isOpen = false))
    else this.discard(edit)
  }

  discard(edit: UnsentEdit): void {
    const key = keyOf(edit)
    // Another tab may have saved an edit of its own there since.
    if (saved.get(key)?.text === edit.text) saved.set(key, undefined)
    this.store.update((all) => delete all[key])
  }

  async send(edit: UnsentEdit): Promise<void> {
    if (!canSend(edit)) return
    const { sessionId, messageId, added } = edit
    this.#change(edit, (sending) => void (sending.isSending = true))
    const add = await Promise.all(added.map(encode)).catch(() => undefined)
    if (add === undefined) this.#parts.warnings.addOnce(sessionId, 'warning.unreadable')
    const written =
      add &&
      (await this.#parts.flow.edit(
        { sessionId, messageId },
        { text: spellOut(edit).trim(), remove: await toRemove(edit), add },
      ))
    if (written?.sent !== undefined) return this.discard(edit)
    this.#change(edit, (unsent) => void (unsent.isSending = false))
    await this.#rescue(edit)
  }

  #hold(edit: SavedEdit): void {
    const { sessionId } = edit
    const held = { ...edit, added: [], isSending: false, isOwn: false }
    this.store.update((all) => void (all[keyOf(edit)] = castDraft(held)))
    if (this.#watched.has(sessionId)) return
    const rescueAll = (): void => {
      for (const each of Object.values(this.store.getSnapshot()))
        if (each.sessionId === sessionId) void this.#rescue(each)
    }
    this.#watched.set(sessionId, this.#parts.views.of(sessionId).subscribe(rescueAll))
  }

  #change(message: MessageAddress, change: (edit: Draft<UnsentEdit>) => void): void {
    const key = keyOf(message)
    this.store.update((all) => {
      const edit = all[key]
      if (edit === undefined) return
      change(edit)
      edit.isOwn = true
    })
    const edit = this.find(message)
    saved.set(key, edit && isChanged(edit) ? edit : undefined)
  }

  /** If the message has left the conversation, what was typed moves to the composer, unless it was sent after all. */
  async #rescue(message: MessageAddress): Promise<void> {
    const { sessionId, messageId } = message
    const { views, drafts } = this.#parts
    const [held, view] = [this.find(message), views.of(sessionId).getSnapshot()]
    if (held === undefined || held.isSending || view === undefined || !isHidden(view, held.seq)) return
    // A message is on its way into the conversation, and may be this edit. The view changes again when it is there.
    if (view.notices.some(({ isEnding }) => isEnding)) return

    const answer = await post<readonly ListedAttempt[]>(ROUTES.attempts, { sessionId, messageId })
    if (this.find(message) !== held) return
    const edit = held.isOwn ? held : saved.get(keyOf(held))
    this.discard({ ...held, ...edit })
    if (edit === undefined || !isChanged(edit)) return
    const text = spellOut(edit)
    const isThisEdit = (attempt: ListedAttempt): boolean =>
      attempt.messageId !== messageId && attempt.text === text.trim()
    if (answer.ok && answer.value.some(isThisEdit)) return
    const content: Block[] = [
      ...keptAttachments(edit).map(([, attachment]) => attachment),
      { type: 'text', text },
    ]
    drafts.restore(sessionId, [{ content, files: held.added }], 'warning.rescued')
  }
}

/** The prompt's attachments that are to be sent again, each with its index. */
export function keptAttachments({ prompt, removed }: SavedEdit): [number, Attachment][] {
  return [...attachmentsOf(prompt).entries()].filter(([index]) => !removed.includes(index))
}

/** The host counts the attachments that the prompt has now, and one may have been dropped or put back during the edit. */
async function toRemove(edit: UnsentEdit): Promise<readonly number[]> {
  const { sessionId, messageId, removed } = edit
  const answer = removed.length > 0 && (await previewOf({ action: 'recall', sessionId, messageId }))
  if (!answer || !answer.ok) return removed
  const kept = keptAttachments(edit).map(([, attachment]) => attachment)
  return attachmentsOf(answer.value.prompt ?? []).flatMap((attachment, index) => {
    const at = kept.findIndex((other) => sameJson(other, attachment))
    if (at === -1) return index
    kept.splice(at, 1)
    return []
  })
}

export function canSend(edit: UnsentEdit): boolean {
  return !edit.isSending && (edit.text.trim() !== '' || keptAttachments(edit).length + edit.added.length > 0)
}

function isChanged(edit: SavedEdit): boolean {
  return edit.removed.length + edit.addedNames.length > 0 || spellOut(edit) !== textOf(edit.prompt)
}

function keyOf({ sessionId, messageId }: MessageAddress): string {
  return `${sessionId}.${messageId}`
}

function encode(file: File): Promise<{ name: string; mediaType: string; data: string }> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => {
      const url = reader.result as string
      resolve({ name: file.name, mediaType: file.type, data: url.slice(url.indexOf(',') + 1) })
    }
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(file)
  })
}
