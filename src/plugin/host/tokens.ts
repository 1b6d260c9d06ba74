/** The host's own token figures. Whatever it does not offer, `src/recall` estimates. */
import { derivesMessage, type SurfaceNode } from '../../surface-fold/surface.ts'
import type { Context } from './dsh/types.ts'

/** What the context meter counted for these nodes; undefined if there is no meter to correct. */
export function priceNodes(ctx: Context, nodes: readonly SurfaceNode[]): number | undefined {
  const meter = ctx.get('tokenMeter')
  return (
    meter && nodes.filter(derivesMessage).reduce((sum, node) => sum + meter.estimateMessage(node.message), 0)
  )
}
