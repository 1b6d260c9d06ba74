/** The row codec: one event to and from one line of JSON. */
import { knownTypes } from '../event-types.ts'
import type { SessionEvent } from '../events.ts'
import { type Format, NEWEST_VERSION } from '../formats.ts'
import { type JsonObject, isCount, isInteger, isObject } from '../json.ts'
import { parseJson } from '../limits.ts'
import { packRows } from './packed-rows.ts'
import { fail, show } from '../problem.ts'
import { type SeqBudget, decodeSeqs, encodeSeqs } from './seq-ranges.ts'
import { Rule } from '../rules/ids.ts'

/**
 * Interns the names of event types, for speed. V8 keeps one copy of each object key, as it does of each string literal,
 * so `type === 'turn/end'` then compares two addresses.
 */
const TYPE_NAMES = new Map(
  Object.keys(Object.groupBy([...knownTypes(0), ...knownTypes(NEWEST_VERSION)], String)).map((name) => [
    name,
    name,
  ]),
)
const REQUIRED_KEYS = ['type', 'seq', 'time', 'data']
export const ENVELOPE_KEYS: ReadonlySet<string> = new Set([
  ...REQUIRED_KEYS,
  'surfaceOp',
  'sourceEventSeqs',
  'ignorable',
])

/** Parses a line, which must be a JSON object (rules D1 and D2). */
export function parseRow(line: string): JsonObject {
  const row = parseJson(line)
  if (row === undefined) fail(Rule.jsonRow, `the line is not JSON: it begins ${show(line.slice(0, 40))}`)
  return isObject(row)
    ? row
    : fail(Rule.envelopeKeys, `a row must be a JSON object, but this is ${show(row)}`)
}

/**
 * Checks a row's envelope and expands its seq ranges (rules D2 to D6). The caller checks that its seq follows the last
 * one.
 */
export function decodeRow(
  row: JsonObject,
  format: Format,
  budget?: SeqBudget,
  takesAnyKey = false,
): SessionEvent {
  const { type, seq, time, data, ignorable, sourceEventSeqs } = row
  if (type === undefined || seq === undefined || time === undefined || data === undefined)
    fail(Rule.envelopeKeys, `the row has no ${REQUIRED_KEYS.find((key) => row[key] === undefined)}`)
  for (const key in row)
    if (!ENVELOPE_KEYS.has(key) && !takesAnyKey)
      fail(Rule.envelopeKeys, `the row has the unknown key ${show(key)}`)

  if (typeof type !== 'string') fail(Rule.envelopeValues, `type must be a string, but is ${show(type)}`)
  if (!isInteger(time)) fail(Rule.envelopeValues, `time must be a whole number, but is ${show(time)}`)
  if (ignorable !== undefined && ignorable !== true)
    fail(Rule.envelopeValues, 'ignorable must be true or left out')
  if (seq !== 0 && !isCount(seq))
    fail(Rule.seqOrder, `seq must be a whole number from 0, but is ${show(seq)}`)
  if (format.marksSeed && type === 'session/end-seed' && !isObject(data)) {
    fail(Rule.seedMarkerData, 'the data of session/end-seed must be an object')
  }
  const event = row as unknown as SessionEvent & { type: string }
  event.type = TYPE_NAMES.get(type) ?? type
  const seqs = sourceEventSeqs === undefined ? undefined : decodeSeqs(sourceEventSeqs, seq, budget)
  return seqs === sourceEventSeqs ? event : { ...event, sourceEventSeqs: seqs }
}

/** The lines that DSH would store for these events, each with its line end. Nothing is checked. */
export function encodeRows(events: readonly SessionEvent[], format: Format): string[] {
  // DSH 0.1 cannot read seq ranges, so the formats that pack chunks keep plain lists.
  const rows = format.hasChunkEvents ? packRows(events) : events.map(withSeqRanges)
  return rows.map((row) => `${JSON.stringify(row)}\n`)
}

function withSeqRanges(event: SessionEvent): object {
  return event.sourceEventSeqs ? { ...event, sourceEventSeqs: encodeSeqs(event.sourceEventSeqs) } : event
}
