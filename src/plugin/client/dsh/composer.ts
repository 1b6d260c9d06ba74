/** DSH's composer, whose members differ between versions. Each is detected on its own, since 0.1.2 mixes them. */
import type { JsonObject } from '../../../log/json.ts'
import type { Observable } from '../state/store.ts'
import type { Context, Session } from './types.ts'

export interface Composer {
  readonly state: Observable<{ readonly draft: string; readonly phase: string }>
  setDraft(text: string): void
  /** Gives the new draft's id. It throws if the composer takes no image, and leaves nothing behind. */
  attach(file: File): string
  detach(draftId: string): void
  focus(): void
}

interface Draft {
  readonly id: string
}

interface Input extends Pick<Composer, 'state' | 'setDraft'> {
  addImages?(ids: readonly string[]): boolean
  addAttachments?(ids: readonly string[]): boolean
  removeImage?(id: string): void
  removeAttachment?(id: string): void
  focus?(): void
}

interface Conversation {
  readonly input?: { for(scope: unknown): Input }
  createDraftImages?(files: readonly File[]): readonly Draft[]
  createDrafts?(sessionId: string, files: readonly File[]): readonly Draft[]
  releaseDraftImage?(id: string): void
  releaseDraftAttachment?(id: string): void
}

export function composerOf(ctx: Context, sessionId: string): Composer | undefined {
  const service = ctx.get('conversation') as Conversation | undefined
  const scope = ctx.sessions.scope(sessionId)
  const input = scope === undefined ? undefined : service?.input?.for(scope)
  if (service === undefined || input === undefined) return undefined
  const release = (id: string): void =>
    service.releaseDraftAttachment ? service.releaseDraftAttachment(id) : service.releaseDraftImage?.(id)
  return {
    state: input.state,
    setDraft: (text) => input.setDraft(text),
    attach(file) {
      const [draft] = service.createDrafts?.(sessionId, [file]) ?? service.createDraftImages?.([file]) ?? []
      if (draft && (input.addAttachments?.([draft.id]) ?? input.addImages?.([draft.id]))) return draft.id
      if (draft) release(draft.id)
      throw new Error('The composer takes no image')
    },
    detach(id) {
      if (input.removeAttachment) input.removeAttachment(id)
      else input.removeImage?.(id)
      release(id)
    },
    focus() {
      if (input.focus) input.focus()
      else
        document.querySelector<HTMLElement>('[data-composer-card] :is(textarea, [contenteditable])')?.focus()
    },
  }
}

type Read = { readonly ok: true; readonly value: { readonly data: Uint8Array } } | { readonly ok: false }

interface AttachmentReader {
  readAttachment(idOrReference: unknown): Promise<Read>
}

/** DSH takes an image's id until 0.2.1 and its whole reference after that. Only a refusal tells which. */
export async function readImage(ctx: Context, sessionId: string, reference: JsonObject): Promise<Uint8Array> {
  const session = ctx.sessions.binding(sessionId)?.session as (Session & AttachmentReader) | undefined
  for (const form of [reference.attachmentId, reference]) {
    const read = await session?.readAttachment(form).catch(() => undefined)
    if (read?.ok) return read.value.data
  }
  throw new Error('DSH did not hand over the image')
}
