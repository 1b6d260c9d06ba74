/**
 * Erasing a secret from the rows of a log. It goes by shapes and not by events, since a backup is often damaged.
 *
 * Invariants:
 * 1. A row without the secret comes out as it went in, and no row is added or dropped.
 * 2. Equal texts are masked alike, so a tool call still matches the reply that made it.
 * 3. A block's stream deltas are masked as one text and keep their lengths, so they still add up to the block.
 */
import { asString, isCount, isList, isObject, members } from '../log/json.ts'
import { parseJson } from '../log/limits.ts'
import type { Reach, Secret } from './erase-secret.ts'

/** A row that held the secret. */
export interface Trace {
  readonly seq?: number
  readonly type?: string
  /** The text around it, as it is once it is masked. */
  readonly snippet: string
}

type Holder = Record<string | number, unknown>

interface Row {
  readonly text: string
  readonly value: unknown
  isChanged: boolean
  trace?: Trace
}

interface Slot {
  readonly row: Row
  readonly holder: Holder
  readonly key: string | number
}

/** Keys whose values DSH compares or looks up. A change there could break the log. */
const STRUCTURE =
  /^(?:type|kind|role|op|surfaceOp|form|target|mode|provider|model|mediaType|cwd|parentSession|agentPreset|id|\w+Ids?)$/
/** Keys under which a tool stores what it likes, so that nothing below them is structure. */
const TOOL_DATA = new Set(['arguments', 'meta'])
const DELTA_KEYS = new Map<unknown, string>([
  ['text-delta', 'text'],
  ['reasoning-delta', 'text'],
  ['tool-call-delta', 'argumentsDelta'],
])
/** Before format v2 each delta is a row, and a reply's rows wait for one of these. */
const ENDS_STREAM = /^(?:assistant\/(?:message|attempt)|llm\/retry|step\/|turn\/)/
const CONTEXT_LENGTH = 30

export class Eraser {
  /** In the order of the rows. */
  readonly traces: Trace[] = []
  /** The secret also stands where it cannot be masked, such as in an id. */
  isInStructure = false
  readonly #secret: Secret
  readonly #reach: Reach
  #rows: Row[] = []
  #blocks: Slot[][] = []
  readonly #openBlocks = new Map<unknown, Slot[]>()
  #signatures: Slot[] = []
  #isReasoningChanged = false

  constructor(secret: Secret, reach: 'long' | 'short') {
    this.#secret = secret
    this.#reach = reach
  }

  /** Takes a row with its line end, or a whole JSON document. Gives the rows that are now done. */
  row(text: string): string {
    const row: Row = { text, value: parseJson(text), isChanged: false }
    if (!isObject(row.value)) return this.plain(text)
    this.#rows.push(row)
    this.#visit(row, row.value)
    return this.#blocks.length === 0 || ENDS_STREAM.test(asString(row.value.type)) ? this.finish() : ''
  }

  /** Takes text that is no JSON, and gives all that is now done. */
  plain(text: string): string {
    const masked = this.#secret.mask(text, this.#reach)
    const trace = masked === text ? undefined : { snippet: snippetOf(text, masked) }
    this.#rows.push({ text: masked, value: undefined, isChanged: false, trace })
    return this.#blocks.length === 0 ? this.finish() : ''
  }

  /** Gives the rows that still wait. */
  finish(): string {
    for (const deltas of this.#blocks) this.#mask(deltas, this.#reach)
    // A provider refuses reasoning that does not match its signature, and some signatures hold the reasoning.
    for (const { row, holder, key } of this.#isReasoningChanged ? this.#signatures : []) {
      delete holder[key]
      row.isChanged = true
    }
    const rows = this.#rows
    ;[this.#rows, this.#blocks, this.#signatures, this.#isReasoningChanged] = [[], [], [], false]
    this.#openBlocks.clear()
    for (const { trace } of rows) if (trace) this.traces.push(trace)
    return rows.map(encode).join('')
  }

  #visit(row: Row, holder: Holder): void {
    const { type, index } = holder
    if (type === 'block-start') this.#openBlocks.delete(index)
    if (type === 'finish') this.#openBlocks.clear()
    for (const [key, value] of Object.entries(holder)) {
      const slot = { row, holder, key }
      if (this.#secret.isIn(key)) this.isInStructure = true
      if (type === 'reasoning' && /signature$/i.test(key)) this.#signatures.push(slot)

      if (key === DELTA_KEYS.get(type)) {
        this.#blockAt(index).push(slot)
      } else if ((key === 'texts' || key === 'args') && isList(value) && isList(holder.dt)) {
        for (const key of value.keys())
          this.#blockAt(index).push({ row, holder: value as unknown as Holder, key })
      } else if (TOOL_DATA.has(key)) {
        holder[key] = this.#maskAll(row, value)
      } else if (typeof value === 'string') {
        if (STRUCTURE.test(key)) this.isInStructure ||= this.#secret.isIn(value)
        else this.#mask([slot], key === 'title' && this.#reach === 'short' ? 'title' : this.#reach)
      } else if (isList(value) ? !value.every(Number.isFinite) : isObject(value)) {
        this.#visit(row, value as Holder)
      }
    }
  }

  #blockAt(index: unknown): Slot[] {
    let block = this.#openBlocks.get(index)
    if (block) return block
    this.#openBlocks.set(index, (block = []))
    this.#blocks.push(block)
    return block
  }

  /** Masks the slots' texts as one. */
  #mask(slots: readonly Slot[], reach: Reach): void {
    const texts = slots.map(({ holder, key }) => asString(holder[key]))
    const whole = texts.join('')
    const masked = this.#secret.mask(whole, reach)
    if (masked === whole) return
    let [offset, isFirst] = [0, true]
    for (const [index, { row, holder, key }] of slots.entries()) {
      const text = texts[index] as string
      const piece = masked.slice(offset, (offset += text.length))
      if (piece === text) continue
      holder[key] = piece
      row.isChanged = true
      if (holder.type === 'reasoning') this.#isReasoningChanged = true
      if (isFirst) note(row, whole, masked)
      isFirst = false
    }
  }

  #maskAll(row: Row, value: unknown): unknown {
    if (isList(value)) return value.map((item) => this.#maskAll(row, item))
    if (isObject(value))
      return Object.fromEntries(
        Object.entries(value).map((entry) => this.#maskAll(row, entry) as [string, unknown]),
      )
    if (typeof value !== 'string') return value
    const masked = this.#secret.mask(value, this.#reach)
    if (masked !== value) note(row, value, masked)
    return masked
  }
}

function note(row: Row, text: string, masked: string): void {
  const { seq, seq0, type } = members(row.value)
  const at = [seq, seq0].find(isCount)
  row.isChanged = true
  row.trace ??= {
    ...(at !== undefined && { seq: at, type: asString(type) }),
    snippet: snippetOf(text, masked),
  }
}

/** The first masked stretch, shortened so that it does not give the secret's length away. */
function snippetOf(text: string, masked: string): string {
  let start = 0
  while (text[start] === masked[start]) start++
  let end = start
  while (masked[end] === masked[start]) end++
  const before = masked.slice(Math.max(0, start - CONTEXT_LENGTH), start)
  return `${before}[secret]${masked.slice(end, end + CONTEXT_LENGTH)}`.toWellFormed()
}

/** A changed row keeps its line end, and a document its indentation. */
function encode({ text, value, isChanged }: Row): string {
  if (!isChanged) return text
  return JSON.stringify(value, null, /^\{\n( +)/.exec(text)?.[1]) + text.slice(text.trimEnd().length)
}
