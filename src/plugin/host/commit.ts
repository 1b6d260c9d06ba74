/**
 * The one place where a plan is appended to a live session. Nothing here may `await`: many parts of DSH write to an
 * idle session's log, and their events must not come between ours.
 */
import { randomUUID } from 'node:crypto'
import type { SessionEvent } from '../../log/events.ts'
import { replacedRange } from '../../log/formats.ts'
import { type Plan, type PlanOptions, planRecall } from '../../recall/plan/plan.ts'
import type { Catchup, Outcome, Request } from '../../recall/plan/request.ts'
import { estimateMessage } from '../../recall/format/tokens.ts'
import { wakeMessage } from '../../recall/format/tombstone.ts'
import { derivesMessage, type SurfaceNode } from '../../surface-fold/surface.ts'
import { borrowTurn } from './dsh/loop.ts'
import { spare } from './dsh/seam.ts'
import { dsh } from './dsh/seams.ts'
import type { Agent, Context, Session } from './dsh/types.ts'
import { cancelTitleRequest } from './follow/titles.ts'
import { liveHistory } from './histories.ts'

/** Writes the request as a turn of an idle agent. Undefined if the agent's loop opened no clean turn for it. */
export function commitTurn(
  ctx: Context,
  agent: Agent,
  request: Request | Catchup,
): Outcome<Plan> | undefined {
  const { session } = agent
  // A refusal must leave no trace, so the whole turn passes every load rule before the agent is woken.
  const rehearsed = planFor(ctx, session, request, 'new')
  if (!rehearsed.ok) return rehearsed
  borrowTurn(ctx, agent, wakeMessage(liveHistory(session).format, randomUUID()))
  const plan = planFor(ctx, session, request, 'open')
  if (!plan.ok) return undefined
  append(ctx, agent, plan.value.events)
  return plan
}

/** Writes the request as one line between turns, which cannot bring messages back. The caller keeps turns out. */
export function commitLine(ctx: Context, agent: Agent, request: Request | Catchup): Outcome<Plan> {
  const plan = planFor(ctx, agent.session, request, undefined)
  if (plan.ok) append(ctx, agent, plan.value.events)
  return plan
}

function planFor(
  ctx: Context,
  session: Session,
  request: Request | Catchup,
  turn: PlanOptions['turn'],
): Outcome<Plan> {
  const priceNodes = (nodes: readonly SurfaceNode[]): number =>
    nodes
      .filter(derivesMessage)
      .reduce((sum, { message }) => sum + (dsh.tokens(ctx, message) ?? estimateMessage(message)), 0)
  return planRecall(liveHistory(session), request, { id: randomUUID(), time: Date.now(), priceNodes, turn })
}

/** Throws only if the model's history is not yet what the plan says. */
function append(ctx: Context, agent: Agent, events: readonly SessionEvent[]): void {
  const { session } = agent
  const changes = events.slice(0, events.findLastIndex(({ surfaceOp }) => surfaceOp !== undefined) + 1)
  const resumeTitles = dsh.pauseTitles(ctx)
  try {
    appendAll(session, changes)
    spare('other', () => appendAll(session, events.slice(changes.length)))
  } finally {
    resumeTitles?.()
    // DSH's agent will end the turn even though our write failed. If a step or a call were still open then, the log
    // would never open again. So close them first.
    for (const closer of spare('other', () => liveHistory(session).fold.closers()) ?? []) {
      if (closer.type !== 'turn/end') spare('other', () => dsh.append(session, closer))
    }
  }
  dsh.continueSeries(agent, events.filter(replacedRange).length)
  if (events.some(({ type }) => type === 'session/title')) cancelTitleRequest(ctx, session)
}

function appendAll(session: Session, events: readonly SessionEvent[]): void {
  for (const event of events) dsh.append(session, event)
}
