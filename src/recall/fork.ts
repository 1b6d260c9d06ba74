/**
 * DSH seeds a fork with its parent's log up to a `turn/end`. A tombstone stands between turns, so the fork can
 * get the recalled messages without the tombstone that took them back.
 */
import type { SessionEvent, SessionHeader } from '../log/events.ts'
import { queuedPrompts } from './queue.ts'
import type { Replacement } from './replacements.ts'
import type { Request } from './request.ts'
import { visibility } from './visibility.ts'

export interface Fork {
  /** How many events it copied from its parent. */
  readonly seedLength: number
  /** Epoch milliseconds. What the parent recalls later is the parent's own affair. */
  readonly createdAt: number
}

/**
 * The requests, in order, that make a new fork hide what its parent hid of the seed.
 * `parentTail` is the parent's events from `seedLength` on.
 */
export function missedRecalls(fork: Fork, parentTail: readonly SessionEvent[]): Request[] {
  const known = knownAt(fork.createdAt, parentTail)
  const missed: Replacement[] = []
  for (let next = reachingSeed(fork, known); next; next = reachingSeed(fork, known, next.seq)) {
    // The last one decides. Its target may be visible only thanks to an earlier undo, but never to a recall.
    if (missed.length === 0 || next.kind === 'undo') missed.unshift(next)
  }
  return missed.map(({ kind, target: boundary }) =>
    kind === 'undo' ? { undo: true, boundary } : { boundary },
  )
}

/**
 * The ids of the prompts that a fork inherits as queued, though they have been recalled or discarded. A recall leaves
 * no prompt in the queue, so one that waited before a tombstone was either run or dropped.
 * `tails` gives the events after the cut of each log that the fork may have come from.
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
  const recalling = tails()
    .map((tail) => visibility(knownAt(header.createdAt, tail)))
    .filter(({ tombstones }) => tombstones.length > 0)
  const isHidden = (id: string): boolean =>
    recalling.some(({ prompts }) => !prompts.some((prompt) => prompt.id === id))
  return waiting.filter((id) => discarded.includes(id) || isHidden(id))
}

function knownAt(createdAt: number, tail: readonly SessionEvent[]): SessionEvent[] {
  return tail.filter(({ time }) => time <= createdAt)
}

/** The oldest tombstone that was visible just before seq `at`, if its target lies in the seed. */
function reachingSeed(fork: Fork, tail: readonly SessionEvent[], at = Infinity): Replacement | undefined {
  const [oldest] = visibility(tail.filter(({ seq }) => seq < at)).tombstones
  return oldest && oldest.target < fork.seedLength ? oldest : undefined
}
