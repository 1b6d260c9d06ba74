/** The part of retitling that happens after a recall, and so cannot be in the plan that recall/plan/title.ts makes. */
import { isHumanMessage } from '../../../log/messages.ts'
import { retitle } from '../../../recall/plan/title.ts'
import { isCopy } from '../../../recall/format/tombstone.ts'
import { screenTitles } from '../dsh/hooks.ts'
import { dsh } from '../dsh/seams.ts'
import type { Context, Session } from '../dsh/types.ts'
import { liveHistory, isUntouched } from '../histories.ts'
import { warn } from '../warn.ts'

/** DSH titles a session once only. After a placeholder, the next prompt is titled as a first one would be. */
export function followTitles(ctx: Context): void {
  const screenProvider = screenTitles(ctx, (session, seq) => liveHistory(session).visibility.isVisible(seq))
  dsh.onEvent(ctx, (session, event) => {
    if (!isHumanMessage(event) || isCopy(event)) return
    const mayAskModel = screenProvider()
    // A listener may not append to the session that it is told about.
    Promise.resolve()
      .then(() => {
        const title = isUntouched(session) ? undefined : retitle(liveHistory(session))
        if (!title) return
        dsh.append(session, title)
        if (mayAskModel) dsh.refreshTitle(ctx, session)
      })
      .catch((error: unknown) => warn(`session ${session.id} keeps its placeholder title`, error))
  })
}

/**
 * Drops a title request that is waiting or in flight, since it quotes the recalled prompt. DSH has no call for
 * that, but a refresh supersedes earlier work, and one that is aborted at once never reaches a model.
 */
export function cancelTitleRequest(ctx: Context, session: Session): void {
  const controller = new AbortController()
  dsh.refreshTitle(ctx, session, controller.signal)
  controller.abort()
}
