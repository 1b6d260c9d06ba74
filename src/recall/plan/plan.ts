import { type EventDraft, type SessionEvent, stamp } from '../../log/events.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import { copyEvents } from '../format/copies.ts'
import { type Decision, decide } from './decide.ts'
import type { History } from '../tree/history.ts'
import { type BusyReason, type Catchup, type Outcome, type Request, refuse, reject } from './request.ts'
import { retitle } from './title.ts'
import { estimateNodes } from '../format/tokens.ts'
import {
  PLUGIN_NAME,
  type TombstoneParts,
  pruneEvent,
  silentTombstoneEvent,
  tombstoneEvent,
} from '../format/tombstone.ts'

export interface PlanOptions {
  /** Unique in the log, such as a UUID. */
  readonly id: string
  /** Epoch milliseconds. */
  readonly time: number
  /**
   * Where the events go. Only a turn can hold a tombstone that the model does not see, and copies.
   * - By default, between turns. That is safe in any session, but leaves a line for the model, and a request that
   *   needs copies is refused.
   * - `new`: in a whole turn of their own. **Only for a log that no DSH has open:** a live agent numbers its own
   *   turns, and would use that number again.
   * - `open`: in the empty turn that a live agent has just opened, and will close.
   */
  readonly turn?: 'new' | 'open'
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
  /** To be appended back to back. They have passed every load rule, and so has each prefix of them. */
  readonly events: readonly SessionEvent[]
}

const BUSY_MESSAGES: Record<BusyReason, string> = {
  running: 'A turn is still open.',
  compacting: 'A compaction is still open.',
}

/** Decides a recall, an undo or a switch. It changes nothing: the caller appends the plan's events. */
export function planRecall(
  history: History,
  request: Request | Catchup,
  options: PlanOptions,
): Outcome<Plan> {
  const reason = busyWith(history, options)
  if (reason) return refuse({ code: 'agent-busy', message: BUSY_MESSAGES[reason], details: { reason } })
  const decided = decide(history, request, options.turn !== undefined)
  if (!decided.ok) return decided

  const drafts = (options.turn ? inTurn : betweenTurns)(history, decided.value, options)
  const events = stamp(drafts, history.eventCount, options.time)
  const problem = history.fold.checkAppend(events)
  if (problem) {
    const { rule, message } = problem
    return reject('breaks-load-rule', `DSH would not open the log afterwards (${rule}: ${message}).`, {
      rule,
    })
  }
  const seq = history.eventCount + drafts.findIndex(({ surfaceOp }) => surfaceOp !== undefined)
  return { ok: true, value: { boundary: decided.value.target, seq, events } }
}

function busyWith(history: History, options: PlanOptions): BusyReason | undefined {
  const { turn, lastStep, compaction } = history.fold.turns
  if (options.turn !== 'open') return turn !== undefined ? 'running' : compaction && 'compacting'
  // A turn that has taken no step can still have compacted, or been given a message by a plugin.
  const start = history.latest('turn/start')?.seq ?? 0
  const isUsed = ({ seq }: { seq: number }): boolean => seq > start
  return turn === undefined || lastStep > 0 || compaction || history.fold.nodes.toArray().some(isUsed)
    ? 'running'
    : undefined
}

/** What else goes back comes first, so that a write which is torn anywhere is mended by asking again. */
function inTurn(history: History, decision: Decision, options: PlanOptions): EventDraft[] {
  const { format, eventCount, fold } = history
  const turn = fold.turns.turn ?? fold.turns.lastTurn + 1
  const step = { turn, step: 1 }
  const parts = { ...partsOf(history, decision, options), copyCount: decision.copies.length }
  const isNew = options.turn === 'new'
  const opening = [
    ...(isNew ? [{ type: 'turn/start', data: { turn } }] : []),
    { type: 'step/start', data: step },
    ...goingBack(history, decision, options),
    ...price(decision, options),
    parts.content.length > 0 ? tombstoneEvent(format, parts) : silentTombstoneEvent(format, parts, step),
  ]
  const copies = copyEvents(decision.copies, {
    format,
    id: options.id,
    turn,
    seq: eventCount + opening.length,
  })
  const reason = { kind: 'aborted', reason: { kind: 'hook', reason: PLUGIN_NAME } }
  return [...opening, ...copies, ...(isNew ? [{ type: 'turn/end', data: { turn, reason } }] : [])]
}

function betweenTurns(history: History, decision: Decision, options: PlanOptions): EventDraft[] {
  const tombstone = tombstoneEvent(history.format, partsOf(history, decision, options))
  return [...price(decision, options), tombstone, ...goingBack(history, decision, options)]
}

function partsOf({ visibility }: History, decision: Decision, { id }: PlanOptions): TombstoneParts {
  const { target, content, shadowed } = decision
  const action = visibility.replacementAt(target) ? 'undo' : 'recall'
  return { id, action, target, content, shadowed: shadowed.map(({ seq }) => seq) }
}

function price({ shadowed }: Decision, { priceNodes = estimateNodes }: PlanOptions): EventDraft[] {
  const tokens = priceNodes(shadowed)
  const seqs = shadowed.map(({ seq }) => seq)
  return tokens === undefined ? [] : [pruneEvent(seqs, tokens)]
}

function goingBack(history: History, { target, effect }: Decision, { turn }: PlanOptions): EventDraft[] {
  const title = retitle(history, effect)
  return [...history.settings.eventsFor(target, { inNewTurn: turn !== undefined }), ...(title ? [title] : [])]
}
