/** The changes that remedies have in common. */
import type { EventDraft, SessionEvent } from '../log/events.ts'
import { type JsonObject, isList, members } from '../log/json.ts'
import type { HarmedLog } from './harm.ts'

/** The seq of an event that a remedy adds. */
export const ADDED = -1

/**
 * A new event, with the time of a stored neighbour. `restore` relies on that time to tell what a repair added from what
 * the user did afterwards.
 */
export function added(draft: EventDraft, { time }: SessionEvent): SessionEvent {
  return { ...draft, seq: ADDED, time }
}

/** A change to the input queue that changes nothing. Every format knows it, and no page shows it. */
const NOTHING = Object.freeze({ target: 'next-step', start: 0, inserted: Object.freeze([]) })

/** Replaces an event with one that does nothing. Its seq stays in use, so no other seq has to move. */
export function cleared({ seq, time }: SessionEvent): SessionEvent {
  return { type: 'agent/inbox/spliced', seq, time, data: NOTHING }
}

/** Whether this repair has freed the event's seq. */
export function isCleared({ data }: SessionEvent): boolean {
  return data === NOTHING
}

export function withData(event: SessionEvent, changes: JsonObject): SessionEvent {
  return { ...event, data: { ...members(event.data), ...changes } }
}

/** An id for a message that a repair makes. Repairing the same log again gives the same id. */
export function mintedId({ time, seq }: SessionEvent): string {
  return `repaired-${time}-${seq}`
}

export type Path = readonly (string | number)[]

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, key) => (isList(value) ? value[Number(key)] : members(value)[key]), root)
}

/** A copy with another value at `path`. `undefined` takes the key or the item away. */
export function withValue<Root>(root: Root, [key, ...rest]: Path, value: unknown): Root {
  if (key === undefined) return value as Root
  const inner = withValue(valueAt(root, [key]), rest, value)
  if (isList(root)) return root.toSpliced(Number(key), 1, ...(inner === undefined ? [] : [inner])) as Root
  const copy = { ...members(root), [key]: inner }
  if (inner === undefined) delete copy[key]
  return copy as Root
}

/** The seqs at which one of these rules is broken. */
export function seqsBreaking(log: HarmedLog, ...rules: string[]): Set<number | undefined> {
  return new Set(log.problems().flatMap(({ rule, seq }) => (rules.includes(rule) ? [seq] : [])))
}

/** The records of a reply's stream, or before v2 the data of its chunks. */
export function streamOf(events: readonly SessionEvent[], replySeq: number): readonly unknown[] {
  const { stream } = members(events[replySeq]?.data)
  return isList(stream) ? stream : chunksOf(events, replySeq).map(({ data }) => data)
}

/**
 * Changes a reply's recorded stream, in any format. Whoever changes a reply must do this too, since the upgrade checks
 * that the stream adds up to it. `edit` takes what `streamOf` gives.
 */
export function editStream(
  events: SessionEvent[],
  replySeq: number,
  edit: (records: readonly unknown[]) => unknown[],
): void {
  const reply = events[replySeq] as SessionEvent
  const edited = edit(streamOf(events, replySeq))
  if (isList(members(reply.data).stream)) events[replySeq] = withData(reply, { stream: edited })
  else
    for (const [index, chunk] of chunksOf(events, replySeq).entries())
      events[chunk.seq] = { ...chunk, data: edited[index] }
}

function chunksOf(events: readonly SessionEvent[], replySeq: number): SessionEvent[] {
  return (events[replySeq]?.sourceEventSeqs ?? [])
    .flatMap((seq) => events[seq] ?? [])
    .filter(({ type }) => type === 'assistant/chunk')
}
