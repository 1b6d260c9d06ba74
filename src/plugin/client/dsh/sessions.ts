/** What DSH's own Branch button does. */
import * as v from 'valibot'
import { awaitSeam, present, trySeam } from './seams.ts'
import type { Context } from './types.ts'

interface Navigation {
  openSession?(sessionId: string): void
}

/** Gives the id of a new session that holds the whole of this one. */
export function forkSession(ctx: Context, sessionId: string): Promise<string | undefined> {
  return awaitSeam('fork', async () =>
    v.parse(v.string(), await ctx.sessions.fork({ sessionId, increaseTitle: true })),
  )
}

/** False if DSH could not be made to show the session. Before 0.2, the service `sessions` did that. */
export function openSession(ctx: Context, sessionId: string): boolean {
  const opened = trySeam('openSession', () => {
    const workspace = ctx.get('uiWorkspace') as Navigation | undefined
    if (workspace?.openSession) workspace.openSession(sessionId)
    else present(ctx.sessions.open).call(ctx.sessions, sessionId)
    return true
  })
  return opened ?? false
}
