/** Keeps what is hidden out of the page: a feed for each session that is shown, and what follows from it. */
import { useLayoutEffect, type ReactNode } from 'react'
import * as v from 'valibot'
import type { Views } from '../state/views.ts'
import { type Assembly, withAssembly } from './assembly.ts'
import { backfill } from './backfill.ts'
import { decorate } from './decorate.ts'
import { Feed } from './feed.ts'
import { GapFiller } from './gaps.ts'
import { noticeDefinitions } from './notice-node.ts'
import { Paging } from './paging.ts'
import { trimProjections } from './projections.tsx'
import { isBroken, setSeamState, trySeam } from './seams.ts'
import { closeHiddenTabs } from './sidebar.ts'
import type { Context, Dispose, SessionProps } from './types.ts'

export function hideRecalled(root: Context, views: Views): void {
  // This stands if DSH has no assembly at all.
  setSeamState('views', { state: 'missing' })
  const paging = new Paging()
  paging.start(root)
  withAssembly(root, (ctx, assembly) => {
    const fed = new Map<string, Dispose>()
    const startFeed = (sessionId: string): void => {
      const stop = feed(ctx, assembly, views, paging, sessionId)
      const end = ctx.sessions.scope(sessionId)?.effect(() => () => {
        fed.delete(sessionId)
        stop()
      })
      fed.set(sessionId, end ?? stop)
    }
    trySeam('noticeNode', () => {
      for (const definition of noticeDefinitions)
        ctx.effect(() => v.parse(v.function(), assembly.definitions.register(definition)))
    })
    ctx.effect(() => () => fed.forEach((end) => end()))
    decorate<SessionProps>(
      ctx,
      'views',
      (Shipped) =>
        function FedView(props): ReactNode {
          // DSH has no event for opening a session. This effect runs before the session is first painted, so it starts
          // the feed.
          useLayoutEffect(() => {
            if (!fed.has(props.sessionId)) trySeam('assembler', () => startFeed(props.sessionId))
            if (isBroken('assembler')) paging.stop()
          }, [props.sessionId])
          return <Shipped {...props} />
        },
    )
    trimProjections(ctx, views)
  })
}

/** Throws, having changed nothing, if this version of DSH keeps its assembler elsewhere. */
function feed(ctx: Context, assembly: Assembly, views: Views, paging: Paging, sessionId: string): Dispose {
  const stage = assembly.stageOf(sessionId)
  const sessionFeed = new Feed(
    stage,
    views.of(sessionId),
    new GapFiller(sessionId, (error) => paging.stop(error)),
  )
  const { sieved } = sessionFeed
  const disposers = [
    closeHiddenTabs(ctx, sessionId, sieved),
    sessionFeed.connect(),
    trySeam('olderEvents', () => backfill(stage.session, sieved)),
  ]
  return () => disposers.forEach((dispose) => dispose?.())
}
