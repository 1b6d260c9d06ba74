/**
 * DSH seeds a fork with its parent's log up to some `turn/end`. A tombstone that came later is not in the seed, so
 * the fork can get recalled messages without the recall.
 */
import type { SessionEvent, SessionHeader } from '../../log/events.ts'
import type { History } from '../tree/history.ts'
import { isRecallable } from '../tree/prompts.ts'
import { isDropRecord } from '../format/drop-record.ts'
import { queuedPrompts } from './queue.ts'
import type { Catchup, DropRequest } from './request.ts'
import type { Droppable } from '../tree/drops.ts'
import { type Visibility, visibility } from '../tree/visibility.ts'

export interface Fork {
  /** How many events it copied from its parent. */
  readonly seedLength: number
  /**
   * When the fork was made, in epoch milliseconds. A recall that the parent makes after this does not apply to the
   * fork.
   */
  readonly createdAt: number
}

/**
 * The request, if one is needed, that hides in a new fork whatever its parent had hidden when the fork was made.
 * `parentTail` is the parent's events from `seedLength` on.
 */
export function missedRecall(
  child: History,
  { seedLength, createdAt }: Fork,
  parentTail: readonly SessionEvent[],
): Catchup | undefined {
  const seed = child.events.filter(({ seq }) => seq < seedLength)
  const before = visibility([...seed, ...knownAt(createdAt, parentTail)]).departureBefore(seedLength)
  const { leaving, returning } = child.visibility.effect(Math.min(before, seedLength), seedLength)
  return child.eventsIn([...leaving, ...returning]).some(isRecallable) ? { before } : undefined
}

/**
 * The request, if one is needed, that drops of a new fork's seed just what its parent had dropped. `tails` gives the
 * events after the seed in each log that the fork may have come from. What any of them had dropped is dropped, since
 * that leaks nothing, and the person sees the mark and can put it back.
 */
export function missedDrops(
  child: History,
  { seedLength, createdAt }: Fork,
  tails: readonly (readonly SessionEvent[])[],
): DropRequest | undefined {
  if (!tails.some((tail) => tail.some(isDropRecord))) return undefined
  const seed = child.events.filter(({ seq }) => seq < seedLength)
  const sets = tails.map((tail) => visibility([...seed, ...knownAt(createdAt, tail)]).drops)
  const own = child.visibility.drops
  const isOpen = ({ seq }: Droppable): boolean => seq < seedLength && !child.visibility.isCut(seq)
  const drop = sets.flatMap(({ inForce }) => inForce).filter((part) => isOpen(part) && !own.of(part))
  const putBack = own.inForce.filter((part) => isOpen(part) && !sets.some((set) => set.of(part)))
  return drop.length + putBack.length > 0 ? { drop, putBack } : undefined
}

/**
 * The ids of the prompts that a fork inherits as queued, though they have been recalled, discarded, or dropped in whole
 * or in part. A recall leaves no prompt in the queue, so one that waited before a tombstone was either run or discarded.
 * `tails` gives the events after the seed in each log that the fork may have come from.
 */
export function missedDiscards(
  header: SessionHeader,
  seed: readonly SessionEvent[],
  tails: () => readonly (readonly SessionEvent[])[],
): string[] {
  const waitingAfter = (events: readonly SessionEvent[]): string[] =>
    queuedPrompts({ header, events }).map(({ message }) => message.id)
  const waiting = waitingAfter(seed)
  if (waiting.length === 0) return []

  const discarded = waitingAfter(seed.slice(0, visibility(seed).tombstones.at(-1)?.seq ?? 0))
  const relatives = tails().map((tail) => visibility(knownAt(header.createdAt, tail)))
  return waiting.filter((id) => discarded.includes(id) || relatives.some((it) => hasTakenOut(it, id)))
}

function hasTakenOut(relative: Visibility, promptId: string): boolean {
  const { drops, prompts, tombstones } = relative
  const seq = relative.seqOfMessage(promptId)
  const isRecalled = tombstones.length > 0 && !prompts.some(({ id }) => id === promptId)
  return isRecalled || drops.inForce.some((drop) => drop.seq === seq)
}

function knownAt(createdAt: number, tail: readonly SessionEvent[]): SessionEvent[] {
  return tail.filter(({ time }) => time <= createdAt)
}
