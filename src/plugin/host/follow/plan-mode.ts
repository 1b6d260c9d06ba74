import { dsh } from '../dsh/seams.ts'
import type { Agent, Context } from '../dsh/types.ts'

/**
 * When the user approves a plan, DSH turns plan mode off only at the next step. If the turn is stopped and recalled
 * before that, the change is still pending, and would let the model write files although the approval is gone. This
 * cancels it.
 */
export function keepPlanMode(ctx: Context, agent: Agent): void {
  const planMode = dsh.planMode(ctx, agent)
  const state = planMode && dsh.planState(planMode, agent)
  if (!planMode || !state?.active || state.pending !== false) return
  dsh.enterPlanMode(planMode, agent)
  // The page shows a `/plan off` as under way until the log has the mode again.
  dsh.append(agent.session, { type: 'plan/mode', data: { active: true } })
}
