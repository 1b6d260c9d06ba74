import * as fc from 'fast-check'
import { encodeHeader } from '../../src/log/codec/header.ts'
import { encodeRows } from '../../src/log/codec/rows.ts'
import { formatOf } from '../../src/log/index.ts'

const TELLING = [
  undefined,
  null,
  'append',
  'user',
  '__proto__',
  -1,
  2 ** 53,
  [[0, 3]],
  [null],
  { toString: 0 },
]

/** Edits to a log, each a place and the value that goes there. */
export function oddValues(maxLength: number) {
  const value = fc.oneof(fc.constantFrom(...TELLING), fc.nat(30), fc.jsonValue({ maxDepth: 2 }))
  return fc.array(fc.tuple(fc.nat(), value), { minLength: 1, maxLength })
}

/** The log as plain text, with those edits made. */
export function withOddValues({ header, events }, edits) {
  const rows = [encodeHeader(header), ...encodeRows(events, formatOf(header))].map((line) => JSON.parse(line))
  const slots = slotsIn(rows)
  for (const [place, value] of edits) {
    const [parent, key] = slots[place % slots.length]
    parent[key] = value
  }
  return Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
}

function slotsIn(value) {
  if (typeof value !== 'object' || value === null) return []
  return Object.keys(value).flatMap((key) => [[value, key], ...slotsIn(value[key])])
}
