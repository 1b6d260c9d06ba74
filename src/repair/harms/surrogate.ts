/** Half of a surrogate pair survives JSON, but cannot be sent as UTF-8, so a provider refuses every request. */
import { isList, isObject, members } from '../../log/json.ts'
import { Rule } from '../../log/rules/ids.ts'
import { REFUSED, watchRequest } from '../request.ts'
import { editStream, withData } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

/** Besides messages: what the model is sent, or will be, and what has to agree with a message. */
const ALSO_SENT = new Set(['request/header', 'agent/inbox/spliced', 'tool/call'])
const DELTA_KEYS = ['text', 'argumentsDelta', 'texts', 'args']

const HALF = `holds half of a surrogate pair, ${REFUSED}`

type Mend = (delta: string, blockIndex: unknown) => string

const watch = watchRequest(Rule.loneSurrogate, {
  node: ({ message }) => !isWellFormed(message.content) && `a message ${HALF}`,
  header: (data) => !isWellFormed(data) && `the system prompt or a tool ${HALF}`,
})

/** Puts U+FFFD in the place of each lone surrogate. */
const mend: Remedy = ({ events, format }, note) => {
  const mended = [...events]
  for (const event of events) {
    const { type, seq } = event
    if (!format.surfaceRoles.has(type) && !ALSO_SENT.has(type)) continue
    const { stream: _stream, ...sent } = members(event.data)
    if (isWellFormed(sent)) continue
    note({ kind: 'surrogate', seq, message: `replace a lone surrogate in ${type} with U+FFFD` })
    mended[seq] = withData(event, members(wellFormed(sent)))
    editStream(mended, seq, mendStream)
  }
  return mended
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed()
  if (isList(value)) return value.every(isWellFormed)
  if (isObject(value)) for (const key in value) if (!isWellFormed(value[key])) return false
  return true
}

function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed()
  if (isList(value)) return value.map(wellFormed)
  if (!isObject(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key.toWellFormed(), wellFormed(item)]),
  )
}

/** A reply's stream must still add up to the reply. A sound pair may be split over two deltas, so they are joined. */
function mendStream(records: readonly unknown[]): unknown[] {
  const blocks = new Map<unknown, { text: string; offset: number }>()
  const collect: Mend = (delta, index) => {
    blocks.set(index, { text: (blocks.get(index)?.text ?? '') + delta, offset: 0 })
    return delta
  }
  for (const record of records) mendRecord(record, collect)
  for (const block of blocks.values()) block.text = block.text.toWellFormed()
  const split: Mend = (delta, index) => {
    const block = blocks.get(index)
    return block?.text.slice(block.offset, (block.offset += delta.length)) ?? delta
  }
  return records.map((record) => mendRecord(record, split))
}

/** For a packed run of deltas, a raw chunk, or a record around one. */
function mendRecord(value: unknown, mend: Mend): unknown {
  const record = members(value)
  if ('chunk' in record) return { ...record, chunk: mendRecord(record.chunk, mend) }
  const key = DELTA_KEYS.find((key) => key in record)
  if (!key) return wellFormed(value)
  const mendDelta = (delta: unknown): unknown =>
    typeof delta === 'string' ? mend(delta, record.index) : delta
  const deltas = record[key]
  return { ...record, [key]: isList(deltas) ? deltas.map(mendDelta) : mendDelta(deltas) }
}

export const surrogate: Harm = { watch, mend }
