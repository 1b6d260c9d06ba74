/** Every place where an event holds a seq of its own log. */
import type { SessionEvent } from './events.ts'
import { type Format, replaceOp, replacedRange } from './formats.ts'
import { type JsonObject, asString, isCount, isList, isObject, members } from './json.ts'
import { FORKED_ID_PREFIX, closerNumber } from './rules/closers.ts'
import { sourceOf } from './rules/slots.ts'

export type SeqMap = (seq: number) => number

type Remap = (value: unknown, map: SeqMap) => unknown

const seq: Remap = (value, map) => (isCount(value) ? map(value) : value)

const each =
  (remap: Remap): Remap =>
  (value, map) =>
    isList(value) ? value.map((item) => remap(item, map)) : value

const fields =
  (remaps: Record<string, Remap>): Remap =>
  (value, map) => {
    if (!isObject(value)) return value
    const present = Object.entries(remaps).filter(([key]) => key in value)
    return { ...value, ...Object.fromEntries(present.map(([key, remap]) => [key, remap(value[key], map)])) }
  }

/**
 * When a fork cuts off a tool call, DSH gives it an error result whose id ends in that result's seq. Rule A16 compares
 * the two, so the id must change with the seq.
 */
const forkCloser: Remap = (message, map) => {
  const { id } = members(message)
  const prefix = `${FORKED_ID_PREFIX}${asString(sourceOf(message).callId)}-`
  const number = closerNumber(asString(id), prefix)
  return number === undefined ? message : { ...members(message), id: `${prefix}${map(number)}` }
}

/** dsh-rewind reads its own past commands, `/rewind @<seq>`, to find what to hide. */
const rewindCommand: Remap = (data, map) => {
  const { name, args } = members(data)
  if (name !== 'rewind' || typeof args !== 'string') return data
  return { ...members(data), args: args.replace(/(?<=@)\d+/, (digits) => String(map(Number(digits)))) }
}

/** dsh-rerun-turn appends later turns again, and notes where each message came from. */
const copied = fields({ source: fields({ originalSeq: seq }) })
const shadowed = fields({ shadowedRange: fields({ start: seq, end: seq }), shadowedSeqs: each(seq) })
const titled = fields({ messageSeqs: each(seq) })
const receipt = fields({ throughSeq: seq })

const IN_DATA = new Map(
  Object.entries<Remap>({
    'user/message': copied,
    'assistant/message': fields({ message: copied }),
    'tool/result': fields({ message: (message, map) => forkCloser(copied(message, map), map) }),
    'developer/message': fields({ headerSeq: seq }),
    'image/offload': fields({ targets: each(fields({ seq })) }),
    'compaction/prune': shadowed,
    'compaction/summary': shadowed,
    'session/title': titled,
    'session/title-llm-request': titled,
    'command/run': rewindCommand,
    'command/done': fields({ sourceEventSeq: seq }),
  }),
)

/** The event with its own seq, and each seq that it refers to, passed through `map`. Lists keep their order. */
export function renumber(event: SessionEvent, map: SeqMap, format: Format): SessionEvent {
  const range = replacedRange(event)
  const remapData = countsThisLog(event.type, members(event.data), format) ? receipt : IN_DATA.get(event.type)
  return {
    ...event,
    seq: map(event.seq),
    ...(remapData && { data: remapData(event.data, map) }),
    ...(range && { surfaceOp: replaceOp(format, { start: map(range.start), end: map(range.end) }) }),
    ...(event.sourceEventSeqs && { sourceEventSeqs: event.sourceEventSeqs.map((source) => map(source)) }),
  }
}

/** An upload receipt from before an upgrade counts the events of the older file. */
function countsThisLog(type: string, { sessionFormatVersion = 0 }: JsonObject, format: Format): boolean {
  return type === 'session-log-deepseek/delivery-accepted' && sessionFormatVersion === format.version
}
