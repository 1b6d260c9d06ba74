/** Keeps what is hidden out of the page: a feed for each session that is shown, and what follows from it. */
import { useLayoutEffect, type ReactNode } from 'react'
import type { Views } from '../state/views.ts'
import { type Assembly, withAssembly } from './assembly.ts'
import { backfill } from './backfill.ts'
import { decorate } from './decorate.ts'
import { Feed } from './feed.ts'
import { noticeDefinition } from './notice-node.ts'
import { trimProjections } from './projections.tsx'
import { closeHiddenTabs } from './sidebar.ts'
import type { Context, Dispose, SessionProps } from './types.ts'

export function hideRecalled(root: Context, views: Views, report: (works: boolean) => void): void {
  withAssembly(root, (ctx, assembly) => {
    const fed = new Map<string, Dispose>()
    const ensureFed = (sessionId: string): void => {
      if (fed.has(sessionId)) return
      try {
        const stop = feed(ctx, assembly, views, sessionId)
        const end = ctx.sessions.scope(sessionId)?.effect(() => () => {
          fed.delete(sessionId)
          stop()
        })
        fed.set(sessionId, end ?? stop)
      } catch {
        report(false)
      }
    }
    ctx.effect(() => assembly.definitions.register(noticeDefinition))
    ctx.effect(() => () => fed.forEach((end) => end()))
    decorate<SessionProps>(ctx, {
      slot: 'conversation.view',
      cells: ['chat', 'trajectory'],
      wrap: (Shipped) =>
        function FedView(props): ReactNode {
          // DSH announces no new session. This comes before the first paint of one.
          useLayoutEffect(() => ensureFed(props.sessionId), [props.sessionId])
          return <Shipped {...props} />
        },
      report,
    })
    trimProjections(ctx, views)
  })
}

/** Throws, having changed nothing, if this version of DSH keeps its assembler elsewhere. */
function feed(ctx: Context, assembly: Assembly, views: Views, sessionId: string): Dispose {
  const stage = assembly.stageOf(sessionId)
  const sessionFeed = new Feed(stage, views.of(sessionId))
  const { sieved } = sessionFeed
  const disposers = [
    closeHiddenTabs(ctx, sessionId, sieved),
    sessionFeed.connect(),
    backfill(stage.session, sieved),
  ]
  return () => disposers.forEach((dispose) => dispose())
}
