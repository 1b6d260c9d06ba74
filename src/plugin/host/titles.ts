/** What `src/recall/title.ts` cannot do in a plan, because it happens after the recall. */
import { isHumanMessage } from '../../log/messages.ts'
import { isPlaceholder, retitle } from '../../recall/title.ts'
import type { Context, Session } from './dsh/types.ts'
import { historyOf } from './histories.ts'
import { warn } from './warn.ts'

/** DSH titles a session once only, so the prompt that follows a placeholder has to be ours to use. */
export function followTitles(ctx: Context): void {
  ctx.on('session/event', (session, event) => {
    if (!isHumanMessage(event) || !isPlaceholder(ctx.get('sessionTitle')?.get(session)?.title)) return
    // A listener may not append to the session that it is told about.
    Promise.resolve(session)
      .then(appendTitle)
      .catch((error: unknown) => warn(`session ${session.id} keeps its placeholder title`, error))
  })
}

function appendTitle(session: Session): void {
  const title = retitle(historyOf(session))
  if (title) session.append(title.type, title.data, {})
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
