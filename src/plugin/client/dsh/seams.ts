/** Every place where DSH's versions differ for the page. Each is detected on its own, since 0.1.2 mixes them. */
import type { JsonObject } from '../../../log/json.ts'
import type { Command, Context, Dispose, Registries, Session, SessionStatus } from './types.ts'
import type { Observable } from '../state/store.ts'

export interface Assembly extends Registries {
  /** The snapshot of one view in one session. */
  observe(sessionId: string, target: string): Observable<unknown> | undefined
}

interface UiConversation extends Registries {
  binding(sessionId: string): { target(name: string): Observable<unknown> }
}

type SessionWithViews = Observable<SessionStatus & { readonly views: { get(target: string): unknown } }>

/** Runs `use` for as long as DSH offers its registries of nodes and views. */
export function withAssembly(root: Context, use: (ctx: Context, assembly: Assembly) => void): void {
  root.inject(['uiConversation'], (ctx) => {
    const ui = ctx.get('uiConversation') as UiConversation
    use(ctx, { events: ui.events, views: ui.views, observe: (id, target) => ui.binding(id).target(target) })
  })
  root.inject(['conversationEvents', 'conversationViews'], (ctx) =>
    use(ctx, {
      events: ctx.get('conversationEvents') as Registries['events'],
      views: ctx.get('conversationViews') as Registries['views'],
      observe(id, target) {
        const session = ctx.sessions.binding(id)?.session as SessionWithViews | undefined
        return (
          session && {
            subscribe: (listener) => session.subscribe(listener),
            getSnapshot: () => session.getSnapshot().views.get(target),
          }
        )
      },
    }),
  )
}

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

interface CommandUi {
  register(command: Command & { readonly description: unknown }): Dispose
  readonly directory?: { resolve(sessionId: string, name: string): unknown }
  readonly live?: { readonly contributions: ReadonlyMap<string, { readonly description?: unknown }> }
}

/** Throws if another plugin's browser half has the name. */
export function registerCommand(ctx: Context, command: Command, describe: () => string): Dispose {
  const ui = ctx.get('commandUi') as CommandUi
  const othersUseStrings = (): boolean =>
    [...(ui.live?.contributions ?? [])].some(
      ([name, other]) => name !== command.name && typeof other.description === 'string',
    )
  return ui.register({
    ...command,
    // A namesake on the host would make DSH drop its whole slash menu, so this one stands back.
    available: (session) =>
      ui.directory?.resolve(session.sessionId, command.name) === undefined && command.available(session),
    // 0.1 prints the description and 0.2 calls it. DSH's own commands show which is wanted.
    get description() {
      return othersUseStrings() ? describe() : describe
    },
  })
}
