/** The one place where a plan meets a live session. */
import { randomUUID } from 'node:crypto'
import { type Plan, planRecall } from '../../recall/plan.ts'
import type { Catchup, Outcome, Request } from '../../recall/request.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import type { Context, Session } from './dsh/types.ts'
import { historyOf } from './histories.ts'
import { cancelTitleRequest } from './titles.ts'
import { priceNodes } from './tokens.ts'

/**
 * Plans and appends without yielding: titles, commands and the inbox still write to a log during maintenance.
 * The caller sees to it that no turn runs.
 */
export function commit(ctx: Context, session: Session, request: Request | Catchup): Outcome<Plan> {
  const price = (nodes: readonly SurfaceNode[]): number | undefined => priceNodes(ctx, nodes)
  const options = { id: randomUUID(), time: Date.now(), priceNodes: price }
  const plan = planRecall(historyOf(session), request, options)
  if (!plan.ok) return plan
  const { events } = plan.value
  for (const { type, data, surfaceOp, sourceEventSeqs } of events) {
    session.append(type, data, { surfaceOp, sourceEventSeqs })
  }
  if (events.at(-1)?.type === 'session/title') cancelTitleRequest(ctx, session)
  return plan
}
