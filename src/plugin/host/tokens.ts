/** The host's own token figures. Whatever it does not offer, `src/recall` estimates. */
import type { SizeOptions } from '../../recall/decide.ts'
import { derivesMessage, type SurfaceNode } from '../../surface-fold/surface.ts'
import type { Agent, Context, Session } from './dsh/types.ts'

export function sizeOptions(ctx: Context, agent: Agent): SizeOptions {
  return {
    tokenLimit: compactionThreshold(ctx, agent),
    // Measuring clones the whole surface, and only a carry needs it.
    get measuredTokens() {
      return measure(ctx, agent.session)
    },
  }
}

/** What the context meter counted for these nodes; undefined if there is no meter to correct. */
export function priceNodes(ctx: Context, nodes: readonly SurfaceNode[]): number | undefined {
  const meter = ctx.get('tokenMeter')
  return (
    meter && nodes.filter(derivesMessage).reduce((sum, node) => sum + meter.estimateMessage(node.message), 0)
  )
}

function measure(ctx: Context, session: Session): number | undefined {
  try {
    return ctx.get('tokenMeter')?.measure(session).totalTokens
  } catch {
    // The meter throws for good once a log holds a reply outside a step, as some plugins write.
    return undefined
  }
}

/** Each preset has a compaction engine of its own, and each model may have a policy of its own in it. */
function compactionThreshold(ctx: Context, agent: Agent): number | undefined {
  const config = (ctx.get('agentPresets')?.serviceFor(agent, 'compaction') ?? ctx.get('compaction'))?.config
  const request = agent.session.requestHeader()?.config
  const contextWindow = agent.session.requestContext()?.contextWindow
  const own = config?.modelPolicies?.find(
    ({ provider, model }) => provider === request?.provider && model === request.model,
  )
  const ratio = own?.thresholdRatio ?? config?.thresholdRatio
  if (contextWindow === undefined || ratio === undefined) return undefined

  // 0.2 also keeps room for the reply and for a summary, unless the window is too small for that.
  const headroom = own?.headroomTokens ?? config?.headroomTokens ?? Infinity
  const room = contextWindow - (request?.maxTokens ?? 0) - headroom
  return Math.floor(Math.min(contextWindow * ratio, room > 0 ? room : Infinity))
}
