/** The changes that remedies have in common. */
import type { EventDraft, SessionEvent } from '../log/events.ts'
import { type JsonObject, isList, members } from '../log/json.ts'
import type { HarmedLog } from './harm.ts'

/** The seq of an event that a remedy adds. */
export const ADDED = -1

/** It takes the time of a stored event. That is how `restore` tells it from later work. */
export function added(draft: EventDraft, { time }: SessionEvent): SessionEvent {
  return { ...draft, seq: ADDED, time }
}

/** A change to the input queue that changes nothing. Every format knows it, and no page shows it. */
const NOTHING = Object.freeze({ target: 'next-step', start: 0, inserted: Object.freeze([]) })

/** Takes an event away and keeps its seq taken, so that no other seq moves. */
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

/** The same for each repair of the same log. */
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

/** A reply's stream must go on adding up to the reply. `edit` takes what `streamOf` gives. */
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
