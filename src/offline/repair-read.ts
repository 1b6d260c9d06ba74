/** Reads every row of a log for a repair. Unlike salvage, it loses none: it gives up instead. */
import { type Encoding, type Piece, readContainer } from '../log/codec/container.ts'
import { EarlyRows } from '../log/codec/early-rows.ts'
import type { SessionEvent, SessionHeader } from '../log/events.ts'
import { formatOf } from '../log/formats.ts'
import { CHECKSUM_BYTES } from '../log/codec/frames.ts'
import { decodeHeader } from '../log/codec/header.ts'
import { overLimit } from '../log/limits.ts'
import { LineSplitter } from '../log/codec/lines.ts'
import { type PackedRow, asPackedRow, packedEventCount, unpackRow } from '../log/codec/packed-rows.ts'
import { LogError, type Place, fail, toProblem } from '../log/problem.ts'
import { decodeRow, parseRow } from '../log/codec/rows.ts'
import { newSeqBudget } from '../log/codec/seq-ranges.ts'
import type { Fix, WholeLog } from '../repair/harm.ts'

export interface RepairLimits {
  /** Of the log's plain text. */
  readonly bytes: number
  /** Stream chunks included. */
  readonly events: number
}

/** The events are in the order of the file, whatever their seqs. Writing them out again makes the fixes. */
export interface StoredRows extends WholeLog {
  readonly encoding: Encoding
  readonly fixes: readonly Fix[]
}

/** Throws a `LogError` if any part of the file that may hold an event cannot be read, a torn tail apart. */
export async function readRows(bytes: Buffer, limits: RepairLimits): Promise<StoredRows> {
  try {
    return await new RowReader(limits).read(bytes)
  } catch (error) {
    // A file can be longer than what reached the disk. The zeros then make a torn frame look whole but damaged.
    const byteOffset = bytes.findLastIndex((byte) => byte !== 0) + 1
    const isZeroFilled =
      error instanceof LogError && error.rule === 'F5' && bytes.length - byteOffset >= CHECKSUM_BYTES
    if (!isZeroFilled) throw error
    const rows = await new RowReader(limits).read(bytes.subarray(0, byteOffset))
    return { ...rows, fixes: [...rows.fixes, { kind: 'zeros', byteOffset, message: MESSAGES.zeros }] }
  }
}

const MESSAGES = {
  bom: 'drop the byte order mark',
  'blank-lines': 'drop blank lines',
  zeros: 'drop zero bytes that a crash left',
  'torn-tail': 'end the file after its last whole row',
  framing: 'give the header a zstd frame of its own',
}

class RowReader {
  readonly #limits: RepairLimits
  readonly #lines = new LineSplitter()
  readonly #budget = newSeqBudget()
  /** Unpacked only at the end, so that a log past the limit is refused before that cost. */
  readonly #rows: (SessionEvent | PackedRow)[] = []
  #eventCount = 0
  readonly #fixes = new Map<string, Fix>()
  #encoding: Encoding = 'plain'
  #log: { readonly header: SessionHeader; readonly earlyRows?: EarlyRows } | undefined
  #line = 1
  /** A line that is no JSON, and is taken for a torn tail unless a row follows. */
  #torn: LogError | undefined

  constructor(limits: RepairLimits) {
    this.#limits = limits
  }

  async read(bytes: Buffer): Promise<StoredRows> {
    try {
      for await (const piece of readContainer([bytes])) this.#take(piece)
      if (this.#lines.isMidLine) this.#onLine(this.#lines.takeRest(), false)
      const { header } = this.#log ?? fail('F6', 'the file has no header')
      const events = this.#rows.flatMap((row) => ('seq0' in row ? unpackRow(row) : row))
      return { header, events, encoding: this.#encoding, fixes: [...this.#fixes.values()] }
    } catch (error) {
      const isPlaced = error instanceof LogError && error.place.byteOffset !== undefined
      throw isPlaced ? error : LogError.from(toProblem(error, { line: this.#line }))
    }
  }

  #take(piece: Piece): void {
    switch (piece.kind) {
      case 'encoding':
        this.#encoding = piece.encoding
        return
      case 'text':
        if (this.#lines.byteOffset + piece.bytes.length > this.#limits.bytes)
          overLimit('for a repair, the log', this.#limits.bytes, 'bytes')
        return this.#lines.write(piece.bytes, (text) => this.#onLine(text, true))
      case 'end-of-first-frame':
        if (this.#line !== 2 || this.#lines.isMidLine) this.#note('framing', { byteOffset: 0 })
        return
      default:
        if (piece.problem.lost) throw LogError.from(piece.problem)
        this.#note(piece.kind === 'damage' ? 'zeros' : 'torn-tail', { byteOffset: piece.problem.byteOffset })
    }
  }

  #onLine(stored: string, isEnded: boolean): void {
    const line = this.#line
    const [filled = '', ...afterHole] = stored.split('\0').filter(Boolean)
    const text = (afterHole.length > 0 ? stored : filled).trim()
    if (stored.includes('\0')) this.#note('zeros', { line })
    else if (stored.startsWith('\uFEFF')) this.#note('bom', { line })
    else if (text === '') this.#note('blank-lines', { line })

    if (text !== '') {
      if (this.#torn) throw this.#torn
      if (!isEnded) this.#note('torn-tail', { line })
      this.#onRow(text, isEnded)
    }
    this.#line++
  }

  #onRow(text: string, isEnded: boolean): void {
    if (!this.#log) {
      const header = decodeHeader(text)
      this.#log = formatOf(header).hasChunkEvents
        ? { header, earlyRows: new EarlyRows(header.id) }
        : { header }
      return
    }
    const format = formatOf(this.#log.header)
    try {
      const row = parseRow(text)
      const packed = format.hasChunkEvents && asPackedRow(row)
      const decoded = packed || decodeRow(row, format, this.#budget)
      this.#eventCount += packed ? packedEventCount(packed) : 1
      this.#rows.push('seq0' in decoded ? decoded : (this.#log.earlyRows?.modernise(decoded) ?? decoded))
    } catch (error) {
      const problem = toProblem(error, { line: this.#line })
      // A line that was written to its end is damaged, not torn.
      if (problem.rule !== 'D1' || (isEnded && text.endsWith('}'))) throw error
      this.#torn = LogError.from(problem)
      this.#note('torn-tail', { line: this.#line })
    }
    if (this.#eventCount > this.#limits.events)
      overLimit('for a repair, the log', this.#limits.events, 'events')
  }

  #note(kind: keyof typeof MESSAGES, place: Place): void {
    if (!this.#fixes.has(kind)) this.#fixes.set(kind, { kind, ...place, message: MESSAGES[kind] })
  }
}
