/** Makes DSH's page see a session anew once its log has been repaired. */
import { awaitSeam, present } from './seams.ts'
import type { Context } from './types.ts'

/** Does nothing for a session that the page has not tried to open. Without the seam, the user is told to reload. */
export async function reopenSession(ctx: Context, sessionId: string): Promise<void> {
  await awaitSeam('reopen', async () => {
    const session = ctx.sessions.binding(sessionId)?.session
    if (session?.getSnapshot().openState === 'error') await present(session.resync?.bind(session))()
  })
}

/** DSH leaves a session with no header out of its list. */
export async function refreshSessionList(ctx: Context): Promise<void> {
  await awaitSeam('sessionList', async () => present(ctx.sessions.refresh?.bind(ctx.sessions))())
}
