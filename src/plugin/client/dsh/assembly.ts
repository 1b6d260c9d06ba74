/**
 * DSH's page loads the end of a session's log, its *window*, and an *assembler* makes every row of every tab from it.
 * DSH 0.1.0 keeps both in the session, and later versions in a service. None of it is public.
 */
import type { SessionEvent } from '../../../log/events.ts'
import type { Observable } from '../state/store.ts'
import type { Context, Dispose, Session } from './types.ts'

export interface FeedEntry {
  readonly event: SessionEvent
  /** Only on DSH 0.1.0: how the host would have a tool's call or result drawn. */
  readonly view?: unknown
}

export interface Window {
  readonly entries: readonly FeedEntry[]
  readonly hasMore: boolean
}

/** How soon the page is to be drawn again. */
export type Publication = 'none' | 'animation-frame' | 'immediate'

export interface Assembler {
  replaceWindow: (entries: readonly FeedEntry[], hasMore: boolean) => Publication
  /** Skips the entries that it has already. */
  prepend: (entries: readonly FeedEntry[], hasMore: boolean) => Publication
  append: (entry: FeedEntry) => Publication
  /** From 0.1.5: swaps the streamed chunks of a reply for its stored event. */
  settleAssistant?: (attemptId: string, entry?: FeedEntry) => Publication
  /** After DSH 0.2.2-rc.3 it takes a window: the whole one when a view opens, and an empty one when the last closes. */
  rebuildRegistry: (entries?: readonly FeedEntry[], hasMore?: boolean) => Publication
}

/** One session's part of the page. */
export interface FeedStage {
  readonly session: Session
  readonly assembler: Assembler
  window(): Window
  publish(publication: Publication): void
}

export interface Assembly {
  /** Takes a rule that turns events into rows, for all sessions. */
  readonly definitions: { register(definition: object): Dispose }
  stageOf(sessionId: string): FeedStage
}

interface UiConversation {
  readonly events: Assembly['definitions']
  binding(sessionId: string): Pick<FeedStage, 'assembler' | 'publish'>
}

interface Binding {
  readonly session: Session
  readonly eventSource: Observable<Window>
}

interface EarlySession extends Session {
  readonly conversation: Assembler
  readonly events: readonly SessionEvent[]
  /** For each event, how the host would have its tool call drawn. */
  readonly views: readonly unknown[]
  readonly hasMore: boolean
  scheduleConversation(publication: Publication): void
}

/** Runs `use` for as long as DSH has an assembly. */
export function withAssembly(root: Context, use: (ctx: Context, assembly: Assembly) => void): void {
  root.inject(['uiConversation'], (ctx) => {
    const ui = ctx.get('uiConversation') as UiConversation
    use(ctx, {
      definitions: ui.events,
      stageOf(sessionId) {
        const { session, eventSource } = ctx.sessions.binding(sessionId) as Binding
        const bound = ui.binding(sessionId)
        return {
          session,
          assembler: bound.assembler,
          window: () => eventSource.getSnapshot(),
          publish: (publication) => bound.publish(publication),
        }
      },
    })
  })
  root.inject(['conversationEvents'], (ctx) =>
    use(ctx, {
      definitions: ctx.get('conversationEvents') as Assembly['definitions'],
      stageOf(sessionId) {
        const session = ctx.sessions.binding(sessionId)?.session as EarlySession
        return {
          session,
          assembler: session.conversation,
          window: () => ({
            entries: session.events.map((event, index) => ({ event, view: session.views[index] })),
            hasMore: session.hasMore,
          }),
          publish: (publication) => session.scheduleConversation(publication),
        }
      },
    }),
  )
}
