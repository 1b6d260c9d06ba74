/** The messages that are being edited. They are kept here, so that typed text outlives the row that shows it. */
import type { Block } from '../../../log/events.ts'
import { textOf } from '../../../log/messages.ts'
import { attachmentsOf, type Attachment } from '../dsh/attachments.ts'
import { respellSessions } from '../dsh/references.ts'
import { explain } from '../locale/words.ts'
import type { Drafts } from './drafts.ts'
import type { Flow } from './flow.ts'
import { previewOf, type MessageAddress } from './intent.ts'
import { createStore, type Store } from './store.ts'
import type { Warnings } from './warnings.ts'

export interface Edit extends MessageAddress {
  /** The message as it was sent. */
  readonly prompt: readonly Block[]
  readonly attachments: readonly Attachment[]
  /** Each reference to a session, by the short form that stands for it in `text`. */
  readonly references: ReadonlyMap<string, string>
  readonly text: string
  readonly isSending: boolean
}

export class Edits {
  readonly store: Store<readonly Edit[]> = createStore<readonly Edit[]>([])
  readonly #flow: Flow
  readonly #drafts: Drafts
  readonly #warnings: Warnings

  constructor(flow: Flow, drafts: Drafts, warnings: Warnings) {
    this.#flow = flow
    this.#drafts = drafts
    this.#warnings = warnings
  }

  find(message: MessageAddress): Edit | undefined {
    return this.store.getSnapshot().find((edit) => isSame(edit, message))
  }

  /** The text comes from the host, because the row has only the labels of its references. */
  async open({ sessionId, messageId }: MessageAddress): Promise<void> {
    const answer = await previewOf({ action: 'recall', sessionId, messageId })
    if (!answer.ok) return this.#warnings.add(sessionId, ...explain(answer.error))
    if (this.find({ sessionId, messageId })) return
    const prompt = answer.value.prompt ?? []
    const attachments = attachmentsOf(prompt)
    this.#put({ sessionId, messageId, prompt, attachments, ...shorten(textOf(prompt)), isSending: false })
  }

  type(edit: Edit, text: string): void {
    this.#put({ ...edit, text })
  }

  close(message: MessageAddress): void {
    this.store.set(this.store.getSnapshot().filter((edit) => !isSame(edit, message)))
  }

  async send(edit: Edit): Promise<void> {
    if (!canSend(edit)) return
    this.#put({ ...edit, isSending: true })
    const { sessionId, messageId } = edit
    if (await this.#flow.edit({ sessionId, messageId }, spellOut(edit).trim())) return this.close(edit)
    this.#put(edit)
    await this.rescue(edit)
  }

  /** If the message has been recalled under its editor, what was typed moves to the composer. */
  async rescue(message: MessageAddress): Promise<void> {
    const edit = this.find(message)
    if (edit === undefined || edit.isSending) return
    const { sessionId, messageId, prompt } = edit
    const answer = await previewOf({ action: 'recall', sessionId, messageId })
    const isGone = !answer.ok && explain(answer.error)[0] === 'refused.already-recalled'
    if (!isGone || this.find(message) !== edit) return
    this.close(edit)
    const text = spellOut(edit)
    if (text === textOf(prompt)) return
    await this.#drafts.restore(
      sessionId,
      [...attachmentsOf(prompt), { type: 'text', text }],
      'warning.rescued',
    )
  }

  #put(edit: Edit): void {
    this.store.set([...this.store.getSnapshot().filter((other) => !isSame(other, edit)), edit])
  }
}

export function canSend({ text, attachments, isSending }: Edit): boolean {
  return !isSending && (text.trim() !== '' || attachments.length > 0)
}

/** Plain text and the short forms of references, in turn. */
export function runsOf({ text, references }: Pick<Edit, 'text' | 'references'>): string[] {
  if (references.size === 0) return [text]
  const forms = [...references.keys()].map((form) => form.replace(/[^\p{L}\p{N}]/gu, escapeSign))
  return text.split(new RegExp(`(${forms.join('|')})`, 'u'))
}

function escapeSign(sign: string): string {
  return `\\u{${sign.codePointAt(0)!.toString(16)}}`
}

/** A reference reads `@[title]`. A title that is taken, by another session or by plain text, gets a number. */
function shorten(spelled: string): Pick<Edit, 'text' | 'references'> {
  const plain = respellSessions(spelled, () => '')
  const references = new Map<string, string>()
  const text = respellSessions(spelled, ({ label, ref }) => {
    let form = `@[${label}]`
    for (let count = 2; plain.includes(form) || (references.get(form) ?? ref) !== ref; count++)
      form = `@[${label} ${count}]`
    references.set(form, ref)
    return form
  })
  return { text, references }
}

function spellOut(edit: Edit): string {
  return runsOf(edit)
    .map((run) => edit.references.get(run) ?? run)
    .join('')
}

function isSame(left: MessageAddress, right: MessageAddress): boolean {
  return left.sessionId === right.sessionId && left.messageId === right.messageId
}
