/** DSH's composer, whose members differ between versions. Each is detected on its own, since 0.1.2 mixes them. */
import * as v from 'valibot'
import type { Observable } from '../state/store.ts'
import type { DraftPiece, Reference } from './references.ts'
import { present, trySeam } from './seams.ts'
import type { Context } from './types.ts'

export interface Draft {
  /** As it would be sent: a chip counts with the whole of its spelling. */
  readonly text: string
  readonly attachmentIds: readonly string[]
  readonly isEmpty: boolean
  /** DSH is submitting it, and would send an addition along or clear it. */
  readonly isLocked: boolean
}

export interface Composer extends Observable<Draft> {
  /** It stays the same for as long as DSH keeps this composer. */
  readonly identity: object
  /** Replaces a part of the draft's text. The references among `pieces` become chips, and other chips stay. */
  splice(from: number, to: number, pieces: readonly DraftPiece[]): void
  /** Gives the attachment's id in the draft. It throws if the composer refuses, and leaves nothing behind. */
  attach(file: File): string
  detach(id: string): void
  /** Leaves the caret at the end. */
  focus(): void
}

interface InputState {
  readonly draft: string
  readonly draftRev: number
  readonly phase: string
  readonly occurrences: readonly Chip[]
  readonly attachmentIds?: readonly string[]
  readonly imageIds?: readonly string[]
}

/** `offset` and `length` count in `draft`, where DSH 0.1.0 has a chip's label and later versions its spelling. */
interface Chip {
  readonly offset: number
  readonly length: number
  readonly clipboardText: string
}

interface Span {
  readonly start: number
  readonly end: number
  readonly draftRev: number
}

interface Input {
  readonly state: Observable<InputState>
  /** After DSH 0.2.1-rc.2, a draft can hold quotes of the chat. They are spelled out in `draft`. */
  readonly draftSnapshot?: { readonly quotes?: readonly Omit<Chip, 'clipboardText'>[] }
  /** The rich editor that took the place of DSH 0.1.0's textarea. */
  readonly editor?: { getRootElement(): HTMLElement | null }
  insertText(text: string, span: Span): boolean
  /** Adds a space after the chip, unless one follows. */
  insertReference(reference: Reference, span: Span): boolean
  addImages?(ids: readonly string[]): boolean
  addAttachments?(ids: readonly string[]): boolean
  removeImage?(id: string): void
  removeAttachment?(id: string): void
}

interface Conversation {
  readonly input?: { for(scope: unknown): Input }
  createDraftImages?(files: readonly File[]): readonly { readonly id: string }[]
  createDrafts?(sessionId: string, files: readonly File[]): readonly { readonly id: string }[]
  releaseDraftImage?(id: string): void
  releaseDraftAttachment?(id: string): void
}

const INPUT_STATE = v.object({
  draft: v.string(),
  draftRev: v.number(),
  phase: v.string(),
  occurrences: v.array(v.object({ offset: v.number(), length: v.number(), clipboardText: v.string() })),
})
const DRAFTS = v.array(v.object({ id: v.string() }))

/** DSH is sending the draft. */
const LOCKED_PHASES = ['adjudicating', 'submitting', 'sending']

/** Each piece costs a pass over the draft. A paste with more goes in as text, which DSH sends just the same. */
const MOST_PIECES = 200

/** Undefined if the page does not hold the session, or DSH's composer is not as we know it. */
export function composerOf(ctx: Context, sessionId: string): Composer | undefined {
  return trySeam('composer', () => {
    const scope = ctx.sessions.scope(sessionId)
    if (scope === undefined) return undefined
    const service = present(ctx.get('conversation') as Conversation | undefined)
    const input = present(service.input?.for(scope))
    v.assert(INPUT_STATE, input.state.getSnapshot())
    return composerFor(service, input, sessionId)
  })
}

function composerFor(service: Conversation, input: Input, sessionId: string): Composer {
  const release = (id: string): void =>
    service.releaseDraftAttachment ? service.releaseDraftAttachment(id) : service.releaseDraftImage?.(id)
  return {
    identity: input.state,
    subscribe: (listener) => input.state.subscribe(listener),
    getSnapshot: () => draftOf(input),
    splice: (from, to, pieces) => splice(input, from, to, pieces),
    attach(file) {
      const create = (): unknown =>
        service.createDrafts?.(sessionId, [file]) ?? service.createDraftImages?.([file])
      const [draft] = trySeam('draftAttachments', () => v.parse(DRAFTS, present(create()))) ?? []
      if (draft && (input.addAttachments?.([draft.id]) ?? input.addImages?.([draft.id]))) return draft.id
      if (draft) release(draft.id)
      throw new Error('The composer takes no attachment')
    },
    detach(id) {
      if (input.removeAttachment) input.removeAttachment(id)
      else input.removeImage?.(id)
      release(id)
    },
    focus: () => trySeam('composer', () => focusAtEnd(input)),
  }
}

function draftOf({ state }: Input): Draft {
  const { draft, occurrences, phase, imageIds, attachmentIds = imageIds ?? [] } = state.getSnapshot()
  const text = occurrences.reduceRight(
    (whole, { offset, length, clipboardText }) =>
      whole.slice(0, offset) + clipboardText + whole.slice(offset + length),
    draft,
  )
  return {
    text,
    attachmentIds,
    isEmpty: text === '' && attachmentIds.length === 0,
    isLocked: LOCKED_PHASES.includes(phase),
  }
}

/** `setDraft` would flatten the chips that are there, so the text goes in piece by piece, as picks from a menu do. */
function splice(input: Input, from: number, to: number, pieces: readonly DraftPiece[]): void {
  const lengthNow = (): number => draftOf(input).text.length
  const kept = lengthNow() - to
  let start = from
  const spelled = (): string =>
    pieces.map((piece) => (typeof piece === 'string' ? piece : piece.ref)).join('')
  for (const piece of pieces.length > MOST_PIECES ? [spelled()] : pieces) {
    // Each piece replaces what lies between the last one and the kept end: the old part, or the space after a chip.
    const span = spanOf(input, start, lengthNow() - kept)
    const isText = typeof piece === 'string'
    if (!(isText ? input.insertText(piece, span) : input.insertReference(piece, span)))
      throw new Error('The composer takes no text')
    start = isText ? lengthNow() - kept : start + piece.ref.length
  }
}

/** DSH counts a chip or a quote as one character in the rich editor, and a chip by its label in the textarea. */
function spanOf(input: Input, from: number, to: number): Span {
  const { draft, occurrences, draftRev } = input.state.getSnapshot()
  const quotes = (input.draftSnapshot?.quotes ?? []).map(({ offset, length }) => ({
    offset,
    length,
    clipboardText: draft.slice(offset, offset + length),
  }))
  const chips = [...occurrences, ...quotes].sort((left, right) => left.offset - right.offset)
  const convert = (position: number): number => {
    let [spelledOut, saved] = [0, 0]
    for (const { offset, length, clipboardText } of chips) {
      if (offset + spelledOut >= position) break
      spelledOut += clipboardText.length - length
      saved += clipboardText.length - (input.editor ? 1 : length)
    }
    return position - saved
  }
  return { start: convert(from), end: convert(to), draftRev }
}

function focusAtEnd(input: Input): void {
  const field = input.editor?.getRootElement() ?? document.querySelector('[data-composer-card] textarea')
  if (!(field instanceof HTMLElement)) return
  field.focus({ preventScroll: true })
  const end = draftOf(input).text.length
  // The rich editor moves its caret to where it was last edited, and only while it has the focus.
  if (field instanceof HTMLTextAreaElement) field.setSelectionRange(end, end)
  else input.insertText('', spanOf(input, end, end))
}
