import { EarlyRows } from './early-rows.ts'
import { type SessionEvent, type SessionHeader, isInheritedMarker } from './events.ts'
import { type Format, formatOf } from './formats.ts'
import type { JsonObject } from './json.ts'
import { type PackedRow, asPackedRow, packedEventCount, unpackRow } from './packed-rows.ts'
import { LIMIT, LogError, type Problem, fail, show, toProblem } from './problem.ts'
import { decodeRow, parseRow } from './rows.ts'
import { admitRow } from './rules/admission.ts'
import { newSeqBudget } from './seq-ranges.ts'

export interface ScanOptions {
  /**
   * Get what there is to get, where DSH would drop a harmless row or refuse the log. Without it, the events
   * are those that DSH keeps, up to the first fault.
   */
  readonly salvage?: boolean
  /** Hand on the stream deltas in packed rows as well. They say nothing that the reply does not. */
  readonly unpack?: boolean
}

export type EventListener = (event: SessionEvent, line: number) => void

const MOST_PROBLEMS = 100

/**
 * Turns rows into events (layers A and D), and tells a torn tail from corruption as DSH does. After a row that
 * it cannot decode, DSH drops the rest of the log, unless a `turn/end` follows: that turn had been committed, so
 * the log is refused.
 */
export class RowScanner {
  readonly problems: Problem[] = []
  /** One more than the last seq that was handed on. */
  eventCount = 0
  /** The first row that DSH cannot decode, while it may still be a torn tail. */
  #doubt: Problem | undefined
  /** Rows behind a fault. They are dropped with a torn tail, and salvaged from a refused log. */
  #held: { row: JsonObject; line: number }[] | undefined
  #isRefused = false
  #lastType: string | undefined
  #hasInheritedMarker = false
  readonly #budget = newSeqBudget()
  readonly #header: SessionHeader
  readonly #format: Format
  readonly #earlyRows: EarlyRows | undefined
  readonly #options: ScanOptions
  readonly #onEvent: EventListener

  constructor(header: SessionHeader, options: ScanOptions, onEvent: EventListener) {
    this.#header = header
    this.#format = formatOf(header)
    this.#earlyRows = this.#format.hasChunkEvents ? new EarlyRows(header.id) : undefined
    this.#options = options
    this.#onEvent = onEvent
  }

  /** True until the first row that DSH would not keep. */
  get isSound(): boolean {
    return !this.#doubt && !this.#isRefused
  }

  /** True once nothing more can be learnt from the log. */
  get isDone(): boolean {
    return this.#isRefused && !this.#options.salvage
  }

  scan(text: string, line: number): void {
    if (this.isDone) return
    let row: JsonObject
    try {
      row = parseRow(text)
    } catch (error) {
      if (text.trim() === '')
        return this.doubt({ rule: 'D1', severity: 'error', line, message: 'the line is blank' })
      return this.doubt(lossAt(error, line))
    }
    if (this.#format.checksRelationships) this.#admit(row, line)
    if (!this.#held && !this.isDone) this.#decode(row, line)
    else if (this.#options.salvage) this.#held?.push({ row, line })
    if (row.type === 'turn/end') this.commit()
  }

  /** Takes note of a fault that DSH survives if it lies in the tail. */
  doubt(problem: Problem): void {
    if (this.#isRefused || this.#doubt) this.#report(problem)
    else this.#doubt = problem
    if (!this.#isRefused && (problem.lost || !this.#options.salvage)) this.#held ??= []
  }

  /** Everything so far is known to have been written whole, so a fault in it is no torn tail. */
  commit(): void {
    if (this.#doubt) this.refuse()
  }

  refuse(problem?: Problem): void {
    // DSH reports an inadmissible row even behind one that it cannot decode, so that one comes first.
    if (this.#doubt) this.problems.unshift(this.#doubt)
    if (problem && !this.#isRefused) this.problems.unshift(problem)
    else if (problem) this.#report(problem)
    const held = this.#held ?? []
    this.#isRefused = true
    this.#doubt = this.#held = undefined
    for (const { row, line } of held) this.#decode(row, line)
  }

  finish(): void {
    const { isSeeded } = this.#header
    if (this.#format.marksSeed && !this.#isRefused && isSeeded !== this.#hasInheritedMarker) {
      const message = `the header says isSeeded: ${isSeeded}, but the log has ${isSeeded ? 'no' : 'an'} inherited marker`
      this.refuse({ rule: 'D7', severity: 'error', message })
    }
    if (!this.#doubt) return
    const message = `${this.#doubt.message}; DSH drops the log from here on`
    const tail = [{ ...this.#doubt, message }, ...this.problems.splice(0)]
    for (const problem of tail) this.problems.push({ ...problem, severity: 'warning' })
  }

  #admit(row: JsonObject, line: number): void {
    try {
      admitRow(row)
    } catch (error) {
      this.refuse(toProblem(error, placeOf(row, line)))
    }
  }

  #decode(row: JsonObject, line: number): void {
    let decoded: SessionEvent | PackedRow
    try {
      decoded =
        (this.#format.hasChunkEvents && asPackedRow(row)) || decodeRow(row, this.#format, this.#budget)
      this.#checkSeq('seq0' in decoded ? decoded.seq0 : decoded.seq, line)
    } catch (error) {
      const problem = lossAt(error, line, row)
      // The first formats check an event's envelope only when they rebuild the session, where nothing is dropped.
      const isEnvelope = this.#format.hasChunkEvents && row.seq === this.eventCount
      if (isEnvelope) return this.refuse(problem)
      this.doubt(problem)
      if (problem.rule === 'D5' && this.#options.salvage) this.#held?.push({ row, line })
      return
    }
    if ('seq0' in decoded) {
      this.eventCount = decoded.seq0 + packedEventCount(decoded)
      this.#lastType = decoded.type
      if (this.#options.unpack) for (const event of unpackRow(decoded)) this.#onEvent(event, line)
    } else {
      this.#handOn(this.#earlyRows?.modernise(decoded) ?? decoded, line)
    }
  }

  #checkSeq(seq: number, line: number): void {
    if (seq === this.eventCount) return
    const message = `seq ${this.eventCount} should come next, but the row has seq ${show(seq)}`
    // Where two processes wrote at once, one of them left only a resume marker, which holds nothing.
    const overwritesMarker = seq === this.eventCount - 1 && this.#lastType === 'session/end-seed'
    if (!this.#isRefused || (seq < this.eventCount && !overwritesMarker)) fail('D5', message)
    this.#settleGap({
      rule: 'D5',
      severity: 'error',
      line,
      seq,
      message,
      ...(!overwritesMarker && { lost: true }),
    })
  }

  /** A gap was reported as a lost row when it was first met. Now that the row is taken, say what was lost. */
  #settleGap(gap: Problem): void {
    const index = this.problems.findIndex(({ rule, line }) => rule === gap.rule && line === gap.line)
    if (index === -1) this.#report(gap)
    else this.problems[index] = gap
  }

  #handOn(event: SessionEvent, line: number): void {
    this.eventCount = event.seq + 1
    this.#lastType = event.type
    this.#hasInheritedMarker ||= isInheritedMarker(event)
    this.#onEvent(event, line)
  }

  #report(problem: Problem): void {
    const isNews =
      this.#options.salvage &&
      !this.problems.some(({ rule, line }) => rule === problem.rule && line === problem.line)
    const isFirstLoss = problem.lost && !this.problems.some(({ lost }) => lost)
    if (isNews && (this.problems.length < MOST_PROBLEMS || isFirstLoss)) this.problems.push(problem)
  }
}

function placeOf({ seq }: JsonObject, line: number): { line: number; seq?: number } {
  return typeof seq === 'number' ? { line, seq } : { line }
}

/** Input past a limit is no fault of one row to read around: it ends the read. */
function lossAt(error: unknown, line: number, row: JsonObject = {}): Problem {
  const problem = toProblem(error, placeOf(row, line))
  if (problem.rule === LIMIT) throw LogError.from(problem)
  return { ...problem, lost: true }
}
