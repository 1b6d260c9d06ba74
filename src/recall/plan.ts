import { type SessionEvent, stamp } from '../log/events.ts'
import { checkAppend } from '../surface-fold/check-append.ts'
import type { SurfaceNode } from '../surface-fold/surface.ts'
import { type SizeOptions, decide } from './decide.ts'
import type { History } from './history.ts'
import { type BusyReason, type Outcome, type Request, refuse, reject } from './request.ts'
import { citedBy, retitle } from './title.ts'
import { estimateNodes } from './tokens.ts'
import { pruneEvent, tombstoneEvent } from './tombstone.ts'

export interface PlanOptions extends SizeOptions {
  /** Unique in the log, such as a UUID. */
  readonly id: string
  /** Epoch milliseconds. */
  readonly time: number
  /**
   * The tokens that the context meter should lose with these nodes; by default DSH's own estimate. With
   * undefined, the `compaction/prune` event is left out.
   */
  readonly priceNodes?: (nodes: readonly SurfaceNode[]) => number | undefined
}

export interface Plan {
  /** The target's seq. */
  readonly boundary: number
  /** The tombstone's seq. */
  readonly seq: number
  /** To be appended back to back: the price, the tombstone, and a title if one is due. They have passed every load rule. */
  readonly events: readonly SessionEvent[]
}

const BUSY_MESSAGES: Record<BusyReason, string> = {
  running: 'A turn is still open.',
  compacting: 'A compaction is still open.',
}

/** Decides a recall or an undo. It changes nothing: the caller appends the plan's events. */
export function planRecall(history: History, request: Request, options: PlanOptions): Outcome<Plan> {
  const { busy: reason, header, format, surface, eventCount } = history
  if (reason) {
    return refuse({ code: 'agent-busy', message: BUSY_MESSAGES[reason], details: { reason } })
  }
  const decided = decide(history, request, options)
  if (!decided.ok) return decided
  const { action, target, content, shadowed: nodes } = decided.value

  const shadowed = nodes.map(({ seq }) => seq)
  const tokens = (options.priceNodes ?? estimateNodes)(nodes)
  const prune = tokens === undefined ? [] : [pruneEvent(shadowed, tokens)]
  const tombstone = tombstoneEvent(format, { id: options.id, action, target, shadowed, content })
  const title = retitle(history, history.visibility.effect(target))
  const events = stamp([...prune, tombstone, ...(title ? [title] : [])], eventCount, options.time)

  const problem = checkAppend(header, surface, events, citedBy(history, title))
  if (problem) {
    const { rule, message } = problem
    return reject('breaks-load-rule', `DSH would not open the log afterwards (${rule}: ${message}).`, {
      rule,
    })
  }
  return { ok: true, value: { boundary: target, seq: eventCount + prune.length, events } }
}
