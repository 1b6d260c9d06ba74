/**
 * Every text in the rows of a log, for finding secrets and for erasing them. It goes by shapes and not by events, since
 * a backup is often damaged.
 *
 * Invariants:
 * 1. A row in which no text is changed comes out as it went in, and no row is added or dropped.
 * 2. The stream deltas of a block are one text. They keep their lengths, so they still add up to the block.
 */
import { type JsonObject, asString, isCount, isList, isObject, members } from '../../log/json.ts'
import { parseJson } from '../../log/limits.ts'

export type Holder = Record<string, unknown>

export interface Row {
  readonly text: string
  /** Its line end, which the last row of a file may lack. */
  readonly end: string
  /** An object; or the pieces of a row that is no JSON; or nothing, for a row that did not have to be parsed. */
  readonly value?: JsonObject | string[]
  /** The objects in it that hold a provider's record of a reply. */
  readonly replies: Holder[]
  isChanged: boolean
}

/** The event that a row holds. The header, a damaged row and a file that is no log have none. */
export interface RowName {
  readonly seq?: number
  readonly type?: string
}

/** Where a delta stands, or a packed list of them. */
interface Slot {
  readonly row: Row
  readonly holder: Holder
  readonly key: string
}

/** Keys whose values DSH compares or looks up. A change there could break the log. */
const STRUCTURE =
  /^(?:type|kind|role|op|surfaceOp|form|target|mode|provider|model|mediaType|cwd|parentSession|agentPreset|id|\w+Ids?)$/
const DELTA_KEYS = new Map<unknown, string>([
  ['text-delta', 'text'],
  ['reasoning-delta', 'text'],
  ['tool-call-delta', 'argumentsDelta'],
])
/** The end of the type of a delta, of a packed run of them, or of any row of a stream. */
const HAS_STREAM = /-delta"|-chunks"|\/chunk"/
/** A reply that came to its end holds each block whole as well. One that was cut off may have lost a call. */
const REPLY = { start: '{"type":"assistant/message"', isCutOff: /"interrupted":true|"max-tokens"/ }
/** Before format v2 each chunk is a row, and a reply's rows wait for one of these. */
const ENDS_STREAM = /^(?:assistant\/(?:message|attempt)|llm\/retry|step\/|turn\/)/
/** In a damaged row, deltas can only be told by what stands between them. */
const DELTAS = { start: /"(?:texts|args)":\[/, between: '","' }

export abstract class RowWalker {
  #rows: Row[] = []
  #blocks: Slot[][] = []
  readonly #openBlocks = new Map<unknown, Slot[]>()
  #isInStream = false

  /** What a row needs, judged by its JSON. That must also see through the commas in a packed list of deltas. */
  protected abstract needOf(json: string): 'texts' | 'parsing' | 'nothing'
  /** Looks at a text, and gives it back or gives another of the same length. */
  protected abstract onText(text: string, row: Row, key: string): string
  /** Looks at an id, a path or a key, which must not change. */
  protected onName(_name: string): void {}
  /** All texts of these rows have been looked at. They are one row, or those of one streamed reply. */
  protected onDone(_rows: readonly Row[]): void {}

  /** Takes a row, or a whole JSON document. Gives the rows that are now done. */
  row(text: string, end = ''): Row[] {
    const need = this.needOf(text)
    const isSkipped = need === 'nothing' && !this.#isInStream && text.endsWith('}') && !hasLoneDeltas(text)
    if (isSkipped) return [{ text, end, replies: [], isChanged: false }]
    const value = parseJson(text)
    if (!isObject(value))
      return this.#pieces(text, end, DELTAS.start.test(text) ? text.split(DELTAS.between) : [text])

    const row: Row = { text, end, value, replies: [], isChanged: false }
    this.#rows.push(row)
    this.#visit(row, value, need === 'texts')
    const type = asString(value.type)
    this.#isInStream ||= type === 'assistant/chunk' || this.#blocks.length > 0
    return this.#isInStream && !ENDS_STREAM.test(type) ? [] : this.finish()
  }

  /** Takes text that is no JSON. */
  plain(text: string): Row[] {
    return this.#pieces(text, '', [text])
  }

  /** Gives the rows that still wait. */
  finish(): Row[] {
    for (const deltas of this.#blocks) this.#visitDeltas(deltas)
    const rows = this.#rows
    this.#rows = []
    this.#blocks = []
    this.#isInStream = false
    if (this.#openBlocks.size > 0) this.#openBlocks.clear()
    this.onDone(rows)
    return rows
  }

  #pieces(text: string, end: string, pieces: string[]): Row[] {
    const row: Row = { text, end, value: pieces, replies: [], isChanged: false }
    this.#rows.push(row)
    this.#blocks.push([{ row, holder: { pieces }, key: 'pieces' }])
    return this.#isInStream ? [] : this.finish()
  }

  #visit(row: Row, holder: Holder, readsTexts: boolean): void {
    const deltaKey = typeof holder.type === 'string' ? this.#onType(holder.type, holder) : undefined
    for (const key in holder) {
      const value = holder[key]
      if (readsTexts) this.onName(key)
      if (typeof value === 'string') {
        if (key === deltaKey) this.#blockAt(holder.index).push({ row, holder, key })
        else if (readsTexts) this.#visitMember(row, holder, key, value)
      } else if (typeof value !== 'object' || value === null || key === 'dt') {
        continue
      } else if ((key === 'texts' || key === 'args') && isList(value) && isList(holder.dt)) {
        this.#blockAt(holder.index).push({ row, holder, key })
      } else if (key === 'arguments' || key === 'meta') {
        // Here a tool stores what it likes, so nothing below is structure.
        if (readsTexts) holder[key] = this.#visitToolData(value, row)
      } else if (Array.isArray(value)) {
        this.#visitList(row, value, readsTexts)
      } else {
        if (key === 'replayState') row.replies.push(holder)
        this.#visit(row, value as Holder, readsTexts)
      }
    }
  }

  #visitList(row: Row, list: unknown[], readsTexts: boolean): void {
    for (let index = 0; index < list.length; index++) {
      const item = list[index]
      if (typeof item === 'string' && readsTexts) list[index] = this.#visitText(item, row, '')
      else if (Array.isArray(item)) this.#visitList(row, item, readsTexts)
      else if (isObject(item)) this.#visit(row, item, readsTexts)
    }
  }

  #visitMember(row: Row, holder: Holder, key: string, text: string): void {
    if (STRUCTURE.test(key)) return this.onName(text)
    const changed = this.#visitText(text, row, key)
    if (changed !== text) holder[key] = changed
  }

  /** Follows where the blocks of a stream begin and end. For a delta, gives the key of its text. */
  #onType(type: string, holder: Holder): string | undefined {
    if (type === 'block-start') this.#openBlocks.delete(holder.index)
    if (type === 'finish') this.#openBlocks.clear()
    return DELTA_KEYS.get(type)
  }

  #blockAt(index: unknown): Slot[] {
    let block = this.#openBlocks.get(index)
    if (block) return block
    this.#openBlocks.set(index, (block = []))
    this.#blocks.push(block)
    return block
  }

  #visitText(text: string, row: Row, key: string): string {
    const changed = this.onText(text, row, key)
    row.isChanged ||= changed !== text
    return changed
  }

  #visitToolData(value: unknown, row: Row): unknown {
    if (typeof value === 'string') return this.#visitText(value, row, '')
    if (isList(value)) return value.map((item) => this.#visitToolData(item, row))
    if (!isObject(value)) return value
    return Object.fromEntries(this.#visitToolData(Object.entries(value), row) as [string, unknown][])
  }

  #visitDeltas(slots: readonly Slot[]): void {
    let whole = ''
    for (const { holder, key } of slots) for (const delta of deltasIn(holder[key])) whole += asString(delta)
    const [first] = slots
    const changed = first ? this.onText(whole, first.row, '') : whole
    if (changed === whole) return
    let offset = 0
    for (const { row, holder, key } of slots) {
      const deltas = deltasIn(holder[key])
      for (const [index, delta] of deltas.entries()) {
        const piece = changed.slice(offset, (offset += asString(delta).length))
        if (piece === asString(delta)) continue
        if (deltas === holder[key]) deltas[index] = piece
        else holder[key] = piece
        row.isChanged = true
      }
    }
  }
}

function deltasIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value]
}

/** Whether the row may hold text that is whole only once its deltas are joined with those of other lists or rows. */
function hasLoneDeltas(json: string): boolean {
  return json.startsWith(REPLY.start) ? REPLY.isCutOff.test(json) : HAS_STREAM.test(json)
}

export function nameOf({ value }: Row): RowName {
  const { seq, seq0, type } = members(value)
  const at = [seq, seq0].find(isCount)
  return at === undefined ? {} : { seq: at, type: asString(type) }
}

/** A changed row keeps its line end, and a document its indentation. */
export function encodeRow({ text, end, value, isChanged }: Row): string {
  if (!isChanged) return text + end
  if (isList(value)) return value.join(DELTAS.between) + end
  return JSON.stringify(value, null, /^\{\n( +)/.exec(text)?.[1]) + text.slice(text.trimEnd().length) + end
}
