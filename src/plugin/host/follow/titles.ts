/** What `src/recall/title.ts` cannot do in a plan, because it happens after the recall. */
import { isHumanMessage } from '../../../log/messages.ts'
import { retitle } from '../../../recall/plan/title.ts'
import { isCopy } from '../../../recall/format/tombstone.ts'
import { screenTitles } from '../dsh/hooks.ts'
import type { Context, Session } from '../dsh/types.ts'
import { liveHistory, isUntouched } from '../histories.ts'
import { warn } from '../warn.ts'

/** DSH titles a session once only. After a placeholder, the next prompt is titled as a first one would be. */
export function followTitles(ctx: Context): void {
  const screenProvider = screenTitles(ctx, (session, seq) => liveHistory(session).visibility.isVisible(seq))
  ctx.on('session/event', (session, event) => {
    if (!isHumanMessage(event) || isCopy(event)) return
    const mayAskModel = screenProvider()
    // A listener may not append to the session that it is told about.
    Promise.resolve()
      .then(() => {
        const title = isUntouched(session) ? undefined : retitle(liveHistory(session))
        if (!title) return
        session.append(title.type, title.data, {})
        if (mayAskModel) void askModel(ctx, session)
      })
      .catch((error: unknown) => warn(`session ${session.id} keeps its placeholder title`, error))
  })
}

/** As with DSH's own request, a failure leaves the opening of the prompt as the title. */
async function askModel(ctx: Context, session: Session): Promise<unknown> {
  return ctx
    .get('sessionTitle')
    ?.refresh(session)
    .catch(() => 'the opening stays')
}

/**
 * Drops a title request that is waiting or in flight, since it quotes the recalled prompt. DSH has no call for
 * that, but a refresh supersedes earlier work, and one that is aborted at once never reaches a model.
 */
export function cancelTitleRequest(ctx: Context, session: Session): void {
  const controller = new AbortController()
  const refreshed = ctx.get('sessionTitle')?.refresh(session, controller.signal)
  controller.abort()
  refreshed?.catch(() => 'the abort above')
}
