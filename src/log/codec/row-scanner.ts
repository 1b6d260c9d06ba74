import { EarlyRows } from './early-rows.ts'
import { type SessionEvent, type SessionHeader, isInheritedMarker } from '../events.ts'
import { type Format, formatOf } from '../formats.ts'
import { type ReadProblem, ReadProblems, type ByteFixKind } from './read-problems.ts'
import { type JsonObject, isObject } from '../json.ts'
import { LIMITS, overLimit, parseJson } from '../limits.ts'
import { type PackedRow, asPackedRow, packedEventCount, unpackRow } from './packed-rows.ts'
import { LIMIT, LogError, type Problem, fail, show, toProblem } from '../problem.ts'
import { decodeRow, parseRow } from './rows.ts'
import { admitRow } from '../rules/admission.ts'
import { newSeqBudget } from './seq-ranges.ts'
import { Rule } from '../rules/ids.ts'

export interface ScanOptions {
  /**
   * Read on where DSH would drop a harmless row or refuse the log. Without this, only the events that DSH keeps are
   * handed on, up to the first problem.
   */
  readonly salvage?: boolean
  /** Hand on the stream deltas in packed rows as well. They say nothing that the reply does not. */
  readonly unpack?: boolean
  /** Gets the packed rows that are not unpacked. */
  readonly onPackedRow?: (row: PackedRow, line: number) => void
  /** With `salvage`: hand on each row that can be decoded, whatever its seq and its other keys, and wherever it stands. */
  readonly everyRow?: boolean
}

export type EventListener = (event: SessionEvent, line: number) => void

const MOST_PROBLEMS = 100

/**
 * Turns rows into events (layers A and D), and tells a torn tail from corruption as DSH does. After a row that
 * it cannot decode, DSH drops the rest of the log, unless a `turn/end` follows: that turn had been committed, so
 * the log is refused.
 */
export class RowScanner {
  /** One more than the last seq that was handed on. */
  eventCount = 0
  /** The first problem is that the last `turn/end` cannot be decoded. The upgrade of v2 and v3 takes that for a torn tail. */
  isTornForUpgrade = false
  /** `doubtful`: there is a problem, but it may still turn out to be a torn tail. */
  #state: 'sound' | 'doubtful' | 'refused' = 'sound'
  /** By rule and place, so that salvaging a row replaces what was first said about it. */
  #problems = new Map<string, Problem>()
  /**
   * The rows after a problem that may be a torn tail. If it is one they are dropped, as DSH drops them. If the log
   * turns out to be refused, they are salvaged.
   */
  #held: { row: JsonObject; line: number }[] | undefined
  #rowCount = 0
  #problemCount = 0
  #lastType: string | undefined
  #hasInheritedMarker = false
  readonly #readProblems: ReadProblems
  readonly #budget = newSeqBudget()
  readonly #header: SessionHeader
  readonly #format: Format
  readonly #earlyRows: EarlyRows | undefined
  readonly #options: ScanOptions
  readonly #onEvent: EventListener

  constructor(
    header: SessionHeader,
    options: ScanOptions,
    onEvent: EventListener,
    readProblems = new ReadProblems(),
  ) {
    this.#readProblems = readProblems
    this.#header = header
    this.#format = formatOf(header)
    this.#earlyRows = this.#format.hasChunkEvents ? new EarlyRows(header.id) : undefined
    this.#options = options
    this.#onEvent = onEvent
  }

  /** True until the first row that DSH would not keep. */
  get isSound(): boolean {
    return this.#state === 'sound'
  }

  /** True once nothing more can be learnt from the log. */
  get isDone(): boolean {
    return this.#state === 'refused' && !this.#options.salvage && !this.isTornForUpgrade
  }

  scan(text: string, line: number): void {
    if (this.isDone) return
    const row = parseJson(text)
    if (!isObject(row)) return this.#scanOddLine(text, line, true)
    if (row.type === 'turn/end') this.isTornForUpgrade = false
    if (this.#format.checksRelationships) this.#admit(row, line)
    this.#take(row, line)
    if (row.type === 'turn/end') this.commit()
  }

  /** DSH never parses a last line that has no end. In a torn frame, that is not worth a problem of its own. */
  scanUnended(text: string, line: number, isInTornFrame: boolean): void {
    const row = parseJson(text)
    if (isObject(row) && this.#options.salvage) this.#take(row, line)
    if (isInTornFrame) return
    if (!isObject(row)) return this.#scanOddLine(text, line, false)
    const message = 'the last line has no line end'
    this.#doubt({ rule: Rule.wholeTail, severity: 'error', line, message, byteFix: 'torn-tail' })
  }

  /** Takes a line that DSH cannot parse. It may still hold a whole row, with zeros or a byte order mark around it. */
  #scanOddLine(stored: string, line: number, isEnded: boolean): void {
    const place = { rule: isEnded ? Rule.jsonRow : Rule.wholeTail, severity: 'error', line } as const
    const { text, padding } = unpad(stored)
    const row = padding && parseJson(text)
    if (padding && (text === '' || isObject(row))) {
      this.#doubt({ ...place, message: PADDINGS[padding], byteFix: padding })
      if (isObject(row) && this.#options.salvage) this.#take(row, line)
      return
    }
    if (padding) this.#readProblems.note({ ...place, message: '', byteFix: padding })
    if (!isEnded)
      return this.#doubt({ ...place, message: 'the last line is cut off', lost: true, byteFix: 'torn-tail' })
    try {
      parseRow(stored)
    } catch (error) {
      const problem = lossAt(error, line)
      // DSH 0.1 reads the keys of any value that it could parse. So a line with `null` makes it throw, even in the
      // tail.
      if (this.#format.hasChunkEvents && text === 'null') return this.refuse(problem)
      // A line that was written to its end is damaged, not torn.
      this.#doubt(
        problem.rule === Rule.jsonRow && !text.endsWith('}') ? { ...problem, byteFix: 'torn-tail' } : problem,
      )
    }
  }

  #take(row: JsonObject, line: number): void {
    this.#readProblems.noteRow()
    if (!this.#held && (this.#state !== 'refused' || this.#options.salvage)) this.#decode(row, line)
    if (this.#options.salvage) this.#held?.push({ row, line })
  }

  /** Takes note of a problem that DSH survives if it lies in the tail. */
  #doubt(found: ReadProblem): void {
    if (++this.#problemCount > LIMITS.faultyLines + this.#rowCount) {
      overLimit('the number of lines that are blank or unreadable', LIMITS.faultyLines, 'lines')
    }
    const problem = this.#readProblems.note(found)
    if (this.isSound || this.#options.salvage) this.#report(problem)
    if (this.#state === 'refused') return
    this.#state = 'doubtful'
    if (problem.lost || !this.#options.salvage) this.#held ??= []
  }

  /** Everything so far is known to have been written whole, so a problem in it is no torn tail. */
  commit(): void {
    if (this.#state === 'doubtful') this.refuse()
  }

  refuse(found?: ReadProblem): void {
    if (found) this.isTornForUpgrade = false
    const problem = found && this.#readProblems.note(found)
    // If a fatal problem follows a doubtful one, DSH reports the fatal one. So it goes first in the list.
    if (problem && this.#state !== 'refused')
      this.#problems = new Map([[keyOf(problem), problem], ...this.#problems])
    else if (problem) this.#report(problem)
    const held = this.#held ?? []
    this.#state = 'refused'
    this.#held = undefined
    for (const { row, line } of held) this.#decode(row, line)
  }

  /** The problems of the whole log. Those of a torn tail are warnings. */
  finish(): Problem[] {
    const { isSeeded } = this.#header
    if (this.#format.marksSeed && this.#state !== 'refused' && isSeeded !== this.#hasInheritedMarker) {
      const message = `the header says isSeeded: ${isSeeded}, but the log has ${isSeeded ? 'no' : 'an'} inherited marker`
      this.refuse({ rule: Rule.seedMarker, severity: 'error', message })
    }
    const problems = [...this.#problems.values()]
    const dropping = (problem: Problem, dsh: string): Problem => ({
      ...problem,
      message: `${problem.message}; ${dsh} drops the log from here on`,
    })
    if (this.isTornForUpgrade)
      return problems.map((problem, index) => (index === 0 ? dropping(problem, 'DSH 0.2') : problem))
    if (this.#state === 'refused') return problems
    return problems.map((problem, index) => ({
      ...(index === 0 ? dropping(problem, 'DSH') : problem),
      severity: 'warning',
    }))
  }

  #admit(row: JsonObject, line: number): void {
    try {
      admitRow(row)
    } catch (error) {
      this.refuse(toProblem(error, placeOfRow(row, line)))
    }
  }

  #decode(row: JsonObject, line: number): void {
    let decoded: SessionEvent | PackedRow
    try {
      decoded =
        (this.#format.hasChunkEvents && asPackedRow(row)) ||
        decodeRow(row, this.#format, this.#budget, this.#options.everyRow)
      this.#checkSeq('seq0' in decoded ? decoded.seq0 : decoded.seq, line)
    } catch (error) {
      // DSH 0.1 checks an event's envelope only after reading, when it rebuilds the session. By then it no longer drops
      // a tail, so the log is refused.
      const isEnvelope = this.#format.hasChunkEvents && row.seq === this.eventCount
      const problem = lossAt(error, line, row)
      const { marksSeed, checksRelationships } = this.#format
      if (this.isSound && row.type === 'turn/end' && marksSeed && !checksRelationships)
        this.isTornForUpgrade =
          problem.rule !== Rule.seqOrder && this.#header.isSeeded === this.#hasInheritedMarker
      return isEnvelope ? this.refuse(problem) : this.#doubt(problem)
    }
    this.#rowCount++
    this.#lastType = decoded.type
    if ('seq0' in decoded) {
      this.eventCount = decoded.seq0 + packedEventCount(decoded)
      if (this.#options.unpack) for (const event of unpackRow(decoded)) this.#onEvent(event, line)
      else this.#options.onPackedRow?.(decoded, line)
    } else {
      this.eventCount = decoded.seq + 1
      this.#hasInheritedMarker ||= isInheritedMarker(decoded)
      this.#onEvent(this.#earlyRows?.modernise(decoded) ?? decoded, line)
    }
  }

  /** Only salvage reads on after a gap. */
  #checkSeq(seq: number, line: number): void {
    if (seq === this.eventCount || this.#options.everyRow) return
    const message = `seq ${this.eventCount} should come next, but the row has seq ${show(seq)}`
    // When two processes wrote at once, one of them may have written only the marker of opening the session. That holds
    // nothing, so a row that repeats its seq loses nothing.
    const overwritesMarker = seq === this.eventCount - 1 && this.#lastType === 'session/end-seed'
    if (this.#state !== 'refused' || (seq < this.eventCount && !overwritesMarker))
      fail(Rule.seqOrder, message)
    this.#report({
      rule: Rule.seqOrder,
      severity: 'error',
      line,
      seq,
      message,
      ...(!overwritesMarker && { lost: true }),
    })
  }

  #report(problem: Problem): void {
    const key = keyOf(problem)
    const hasRoom = this.#problems.size < MOST_PROBLEMS || this.#problems.has(key)
    // However many problems there are, one of them has to show that something was lost.
    if (hasRoom || problem.lost) this.#problems.set(hasRoom ? key : 'the last loss', problem)
  }
}

const PADDINGS = {
  zeros: 'the line holds zero bytes',
  bom: 'the line begins with a byte order mark (BOM)',
  'blank-lines': 'the line is blank',
} satisfies Partial<Record<ByteFixKind, string>>

/** A line without what a crash or an editor put around it. */
function unpad(line: string): { text: string; padding?: keyof typeof PADDINGS } {
  let [start, end] = [0, line.length]
  while (line[start] === '\0') start++
  while (end > start && line[end - 1] === '\0') end--
  const text = line.slice(start, end).trim()
  if (end - start < line.length) return { text, padding: 'zeros' }
  if (line.startsWith('\uFEFF')) return { text, padding: 'bom' }
  return text === '' ? { text, padding: 'blank-lines' } : { text }
}

function keyOf({ rule, line, byteOffset }: Problem): string {
  return `${rule} ${line} ${byteOffset}`
}

function placeOfRow({ seq }: JsonObject, line: number): { line: number; seq?: number } {
  return typeof seq === 'number' ? { line, seq } : { line }
}

/**
 * Turns an error into the problem of a lost row. An error about a limit is thrown again, because it must end the read.
 */
function lossAt(error: unknown, line: number, row: JsonObject = {}): Problem {
  const problem = toProblem(error, placeOfRow(row, line))
  if (problem.rule === LIMIT) throw LogError.from(problem)
  return { ...problem, lost: true }
}
