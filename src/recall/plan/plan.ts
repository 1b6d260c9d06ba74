import { type EventDraft, type SessionEvent, stamp } from '../../log/events.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import { copyEvents } from '../format/copies.ts'
import { isDropRecord, markEvent, recordMessage } from '../format/drop-record.ts'
import { briefAgain } from './briefing.ts'
import { editEvent } from './edit-event.ts'
import { type Decision, type Tail, decide } from './decide.ts'
import type { History } from '../tree/history.ts'
import { type BusyReason, type Catchup, type Outcome, type Request, refuse, reject } from './request.ts'
import type { SeqSpan } from '../tree/spans.ts'
import { retitle } from './title.ts'
import { estimateNodes } from '../format/tokens.ts'
import {
  PLUGIN_NAME,
  type TombstoneParts,
  isOurTombstone,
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
  /** The target's seq. For a drop, that of the first message that it names. */
  readonly boundary: number
  /** The seq of the tombstone, or of a drop's record. */
  readonly seq: number
  /** The parts of the log that leave the conversation. */
  readonly leaving: readonly SeqSpan[]
  /** To be appended back to back. They have passed every load rule, and so has each prefix of them. */
  readonly events: readonly SessionEvent[]
}

const BUSY_MESSAGES: Record<BusyReason, string> = {
  running: 'A turn is still open.',
  compacting: 'A compaction is still open.',
}

/** Decides a recall, an undo, a switch or a drop. It changes nothing: the caller appends the plan's events. */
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
  const seq = history.eventCount + drafts.findIndex((draft) => isDropRecord(draft) || isOurTombstone(draft))
  return {
    ok: true,
    value: { boundary: decided.value.boundary, seq, leaving: decided.value.effect.leaving, events },
  }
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

/**
 * The settings and the title are written before the tombstone. Once the tombstone is stored, a repeat of the request may
 * be refused as done, so after a crash nothing of those may still be missing.
 */
function inTurn(history: History, decision: Decision, options: PlanOptions): EventDraft[] {
  const { format, eventCount, fold } = history
  const { id } = options
  const turn = fold.turns.turn ?? fold.turns.lastTurn + 1
  const step = { turn, step: 1 }
  const isNew = options.turn === 'new'
  const events: EventDraft[] = [
    ...(isNew ? [{ type: 'turn/start', data: { turn } }] : []),
    { type: 'step/start', data: step },
    ...goingBack(history, decision, options),
  ]
  const { tail, edits, changes } = decision
  const record = changes.length > 0 ? recordOf(history, decision, id, eventCount + events.length) : undefined
  if (record) events.push({ ...markEvent(record.message, step), surfaceOp: 'append' })
  for (const [index, edit] of edits.entries())
    events.push(...price(edit.shadowed, options), editEvent(edit, index, { format, id, ...step }))

  if (tail) {
    // The record is the surface's last node by now, so a tombstone covers it too.
    const shadowed = record ? [...tail.shadowed, record] : tail.shadowed
    const target = record && decision.target === eventCount ? record.seq : decision.target
    const parts = { ...partsOf(history, target, { ...tail, shadowed }, id), copyCount: tail.copies.length }
    events.push(
      ...briefAgain(history, shadowed, { id, step }),
      ...price(shadowed, options),
      tail.content.length > 0 ? tombstoneEvent(format, parts) : silentTombstoneEvent(format, parts, step),
    )
  }
  const copies = copyEvents(tail?.copies ?? [], { format, id, turn, seq: eventCount + events.length })
  const reason = { kind: 'aborted', reason: { kind: 'hook', reason: PLUGIN_NAME } }
  return [...events, ...copies, ...(isNew ? [{ type: 'turn/end', data: { turn, reason } }] : [])]
}

function betweenTurns(history: History, decision: Decision, options: PlanOptions): EventDraft[] {
  const { target, tail } = decision
  if (!tail) throw new Error('Only a drop needs no tombstone, and a drop needs a turn.')
  const tombstone = tombstoneEvent(history.format, partsOf(history, target, tail, options.id))
  return [...price(tail.shadowed, options), tombstone, ...goingBack(history, decision, options)]
}

/** The node that the drop record will be once it is appended at `seq`. */
function recordOf(
  history: History,
  { changes, edits, tail }: Decision,
  id: string,
  seq: number,
): SurfaceNode {
  const message = recordMessage(history.format, id, {
    changes: changes.map(({ seq: at, ...change }) => ({
      messageId: history.messageAt(at)?.id ?? '',
      ...change,
    })),
    count: edits.length + (tail ? 1 + tail.copies.length : 0),
  })
  return { seq, origin: seq, type: `${message.role}/message`, message }
}

function partsOf(
  { visibility, eventCount }: History,
  target: number,
  { content, shadowed }: Tail,
  id: string,
): TombstoneParts {
  const isRecall = target < eventCount && !visibility.replacementAt(target)
  return {
    id,
    action: isRecall ? 'recall' : 'undo',
    target,
    content,
    shadowed: shadowed.map(({ seq }) => seq),
  }
}

function price(shadowed: readonly SurfaceNode[], { priceNodes = estimateNodes }: PlanOptions): EventDraft[] {
  const tokens = priceNodes(shadowed)
  const seqs = shadowed.map(({ seq }) => seq)
  return tokens === undefined ? [] : [pruneEvent(seqs, tokens)]
}

/** The events that make the to-do list, plan mode, the working directory and the title fit the new conversation. */
function goingBack(
  history: History,
  { target, effect, drops }: Decision,
  { turn }: PlanOptions,
): EventDraft[] {
  // For a drop, the point of now is the one before our own turn, whose start has already cleared the to-do list.
  const ownStart = turn === 'open' ? history.latest('turn/start')?.seq : undefined
  const settings = history.settings.eventsFor(Math.min(target, ownStart ?? target), {
    inNewTurn: turn !== undefined,
    drops,
  })
  const title = retitle(history, effect)
  return title ? [...settings, title] : settings
}
