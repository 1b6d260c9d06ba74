/** The tool calls of a reply, as the reply holds them and as its recorded stream does. */
import type { SessionEvent } from '../log/events.ts'
import { type JsonObject, asString, isText, items, members } from '../log/json.ts'
import { type Path, editStream, streamOf, valueAt, withValue } from './edits.ts'

type Field = 'id' | 'name'

/** Each tool call of a reply, with its index among the reply's blocks. */
export function callsIn({ data }: SessionEvent): { block: JsonObject; index: number }[] {
  return items(members(members(data).message).content)
    .map((block, index) => ({ block: members(block), index }))
    .filter(({ block }) => block.type === 'tool-call')
}

/**
 * For each call of a reply, the first id or name that the stream gave it. Some providers send the real value with a
 * call's first delta and an empty one with the rest, and older DSH keeps the last.
 */
export function streamedValues(events: readonly SessionEvent[], seq: number, field: Field): string[] {
  const records = streamOf(events, seq)
  const values: string[] = []
  for (const { call, path } of fieldsIn(records, field)) {
    const value = valueAt(records, path)
    if (isText(value)) values[call] ??= value
  }
  return values
}

/** Sets the id or the name of each call of a reply, in its stream too. */
export function setCallValues(
  events: SessionEvent[],
  seq: number,
  field: Field,
  values: readonly string[],
): void {
  const reply = events[seq] as SessionEvent
  events[seq] = callsIn(reply).reduce(
    (event, { index }, call) => withValue(event, ['data', 'message', 'content', index, field], values[call]),
    reply,
  )
  editStream(events, seq, (records) => {
    const edited = [...records]
    for (const {
      call,
      path: [at, ...inside],
    } of fieldsIn(records, field)) {
      // A delta need not repeat the name.
      const isLeftOut =
        field === 'name' && !inside.includes('block') && valueAt(records[at], inside) === undefined
      if (!isLeftOut && values[call] !== undefined) edited[at] = withValue(records[at], inside, values[call])
    }
    return edited
  })
}

/** Where a stream's records hold the field, and for which call. The stream has the calls in the order of the reply. */
function fieldsIn(records: readonly unknown[], field: Field): { call: number; path: [number, ...Path] }[] {
  const callsByIndex = new Map<unknown, number>()
  return records.map(members).flatMap((record, at) => {
    const { type, index, blockType, block } = members(record.chunk ?? record)
    if (![type, blockType, members(block).type].some((name) => asString(name).startsWith('tool-call')))
      return []
    const call = callsByIndex.get(index) ?? callsByIndex.size
    callsByIndex.set(index, call)
    if (type === 'block-start') return []
    return { call, path: [at, ...(record.chunk ? ['chunk'] : []), ...(block ? ['block'] : []), field] }
  })
}
