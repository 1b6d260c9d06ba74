/** A fork begins with a copy of its parent's events. Some tools write a fork back without them, but the parent has them. */
import { type SessionEvent, isInheritedMarker } from '../../log/events.ts'
import { formatOf } from '../../log/formats.ts'
import { sameJson } from '../../log/json.ts'
import { closers } from '../../log/rules/closers.ts'
import { Turns } from '../../log/rules/turns.ts'
import type { Harm, Remedy, WholeLog } from '../harm.ts'

/** Whether this is a fork in which some seq is missing. */
export function mayHaveLostSeed({ header, events }: WholeLog): boolean {
  return header.parentSession !== undefined && firstGapIn(events) !== undefined
}

/** The fork's events with its seed made whole. Undefined unless the parent's events fill the very gap. */
export function withSeed(fork: WholeLog, parent: readonly SessionEvent[]): SessionEvent[] | undefined {
  const { header, events } = fork
  const afterGap = firstGapIn(events)
  if (!afterGap) return undefined
  const seedLength = header.seedLength ?? markedLength(fork, parent) ?? lengthEndingAt(afterGap, fork, parent)
  if (seedLength === undefined || !isWholeTo(seedLength, parent)) return undefined
  // What the fork still has of its seed shows whether the parent's seqs are still those that it copied.
  if (events.some((event) => event.seq < seedLength && !sameJson(event, parent[event.seq]))) return undefined

  const own = events.filter(({ seq }) => seq >= seedLength)
  const start = startOf(fork, parent.slice(0, seedLength)).slice(0, own[0]?.seq)
  const whole = [...start, ...own]
  return whole.length > events.length && start.length === (own[0]?.seq ?? start.length) ? whole : undefined
}

/** The first event that has seqs missing before it. */
function firstGapIn(events: readonly SessionEvent[]): SessionEvent | undefined {
  let next = 0
  for (const event of events) {
    if (event.seq > next) return event
    next = Math.max(next, event.seq + 1)
  }
  return undefined
}

/** From v2 a marker ends the seed. A fork of a fork also inherits its parent's marker, which does not count. */
function markedLength({ events }: WholeLog, parent: readonly SessionEvent[]): number | undefined {
  return events.findLast((event) => isInheritedMarker(event) && !sameJson(event, parent[event.seq]))?.seq
}

/** With the marker gone too: the length of the seed after which the fork's own events would begin with `first`. */
function lengthEndingAt(
  first: SessionEvent,
  fork: WholeLog,
  parent: readonly SessionEvent[],
): number | undefined {
  const { isSeeded, createdAt } = fork.header
  if (!isSeeded) return undefined
  // What the parent wrote after the fork was made is not in the seed. A date that precedes the parent says nothing.
  const madeAt = createdAt > (parent[0]?.time ?? 0) ? createdAt : first.time
  const turns = new Turns()
  let length: number | undefined
  for (const event of parent.slice(0, first.seq)) {
    if (event.time > madeAt) break
    turns.accept(event)
    const closerCount = closers(turns, 0, event.time, formatOf(fork.header)).length
    // The seed ends with this event, and the marker and the closers follow it. Several cuts of one
    // turn can fit. The longest keeps the most, such as a tool's result in the place of a closer.
    if (event.seq + 2 + closerCount === first.seq) length = event.seq + 1
  }
  return length
}

function isWholeTo(length: number, events: readonly SessionEvent[]): boolean {
  return events.length >= length && events.slice(0, length).every(({ seq }, index) => seq === index)
}

/** A new fork as DSH writes it: the seed, a marker, and the end of a turn that the seed leaves open. */
function startOf({ header }: WholeLog, seed: readonly SessionEvent[]): SessionEvent[] {
  const format = formatOf(header)
  const time = seed.at(-1)?.time ?? header.createdAt
  const data = format.marksSeed ? { inherited: true } : {}
  const turns = new Turns()
  for (const event of seed) turns.accept(event)
  const marker = { type: 'session/end-seed', seq: seed.length, time, data }
  return [...seed, marker, ...closers(turns, seed.length + 1, time, format, 'forked')]
}

const remedy: Remedy = (log, note) => {
  const whole = log.around.parent && withSeed(log, log.around.parent)
  if (!whole) return log.events
  const message = `copy ${whole.length - log.events.length} lost events again from the session that this one was forked from`
  note({ kind: 'seed', line: 2, message })
  return whole
}

export const lostSeed: Harm = { remedy }
