import type { Agent, Context } from '../dsh/types.ts'

/**
 * An approved plan turns plan mode off only at the next step. If the turn was stopped before that, the change still
 * waits, and would let the model write files although the approval is gone.
 */
export function keepPlanMode(ctx: Context, agent: Agent): void {
  const planMode = ctx.get('agentPresets')?.serviceFor(agent, 'planMode')
  const state = planMode?.get(agent)
  if (!state?.active || state.pending !== false) return
  planMode?.set(agent, true)
  // The page shows a `/plan off` as under way until the log has the mode again.
  agent.session.append('plan/mode', { active: true }, {})
}
