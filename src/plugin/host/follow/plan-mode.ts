import { dsh } from '../dsh/seams.ts'
import type { Agent, Context } from '../dsh/types.ts'

/**
 * An approved plan turns plan mode off only at the next step. If the turn was stopped before that, the change still
 * waits, and would let the model write files although the approval is gone.
 */
export function keepPlanMode(ctx: Context, agent: Agent): void {
  const planMode = dsh.planMode(ctx, agent)
  const state = planMode && dsh.planState(planMode, agent)
  if (!planMode || !state?.active || state.pending !== false) return
  dsh.enterPlanMode(planMode, agent)
  // The page shows a `/plan off` as under way until the log has the mode again.
  dsh.append(agent.session, { type: 'plan/mode', data: { active: true } })
}
