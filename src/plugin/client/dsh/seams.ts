/** DSH 0.1.0 keeps its registries of nodes and views in other services than later versions do. */
import type { Context, Registries, SessionStatus } from './types.ts'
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
