/** Half of a surrogate pair survives JSON, but cannot be sent as UTF-8, so a provider refuses every request. */
import { isList, isObject, members } from '../../log/json.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import { REFUSED, watchRequest } from '../request.ts'
import { editStream, withData } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

/** Besides messages: what the model is sent, or will be, and what has to agree with a message. */
const ALSO_SENT = new Set(['request/header', 'agent/inbox/spliced', 'tool/call'])
const DELTA_KEYS = ['text', 'argumentsDelta', 'texts', 'args']

const HALF = `holds half of a surrogate pair, ${REFUSED}`

type Rewrite = (delta: string, blockIndex: unknown) => string

export function hasLoneSurrogate({ message }: SurfaceNode): boolean {
  return !isWellFormed(message.content)
}

const watch = watchRequest(Rule.loneSurrogate, {
  node: (node) => hasLoneSurrogate(node) && `a message ${HALF}`,
  header: (data) => !isWellFormed(data) && `the system prompt or a tool ${HALF}`,
})

/** Puts U+FFFD in the place of each lone surrogate. */
const remedy: Remedy = ({ events, format }, note) => {
  const fixed = [...events]
  for (const event of events) {
    const { type, seq } = event
    if (!format.surfaceRoles.has(type) && !ALSO_SENT.has(type)) continue
    const { stream: _stream, ...sent } = members(event.data)
    if (isWellFormed(sent)) continue
    note({ kind: 'surrogate', seq, message: `replace a lone surrogate in ${type} with U+FFFD` })
    fixed[seq] = withData(event, members(wellFormed(sent)))
    editStream(fixed, seq, fixStream)
  }
  return fixed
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
function fixStream(records: readonly unknown[]): unknown[] {
  const blocks = new Map<unknown, { text: string; offset: number }>()
  const collect: Rewrite = (delta, index) => {
    blocks.set(index, { text: (blocks.get(index)?.text ?? '') + delta, offset: 0 })
    return delta
  }
  for (const record of records) fixRecord(record, collect)
  for (const block of blocks.values()) block.text = block.text.toWellFormed()
  const split: Rewrite = (delta, index) => {
    const block = blocks.get(index)
    return block?.text.slice(block.offset, (block.offset += delta.length)) ?? delta
  }
  return records.map((record) => fixRecord(record, split))
}

/** For a packed run of deltas, a raw chunk, or a record around one. */
function fixRecord(value: unknown, rewrite: Rewrite): unknown {
  const record = members(value)
  if ('chunk' in record) return { ...record, chunk: fixRecord(record.chunk, rewrite) }
  const key = DELTA_KEYS.find((key) => key in record)
  if (!key) return wellFormed(value)
  const fixDelta = (delta: unknown): unknown =>
    typeof delta === 'string' ? rewrite(delta, record.index) : delta
  const deltas = record[key]
  return { ...record, [key]: isList(deltas) ? deltas.map(fixDelta) : fixDelta(deltas) }
}

export const surrogate: Harm = { watch, remedy }
