import { type PackedRow, packedEventCount } from '../../codec/packed-rows.ts'
import type { SessionEvent } from '../../events.ts'
import { type JsonObject, isCount, members } from '../../json.ts'
import { type Problem, fail } from '../../problem.ts'
import { Rule } from '../ids.ts'
import { needStep } from '../relations/nesting.ts'
import type { Turns } from '../turns.ts'
import { checkReplyAgainst, runAsChunk } from './streams.ts'

/** Chunks with consecutive seqs. */
interface Run {
  readonly first: number
  last: number
}

/** The chunks of one model call. */
interface Attempt {
  readonly firstRun: number
  /** Undefined once some were passed over unseen. */
  chunks: JsonObject[] | undefined
  isFinished: boolean
}

const ENDS_ATTEMPT = new Set(['turn/end', 'step/end', 'llm/retry', 'llm/retry-started'])

/**
 * The upgrade moves stream chunks into their reply, so a reply must cite its own chunks and agree with them, and
 * nothing else may cite any. Seqs that are passed over are taken for the chunks of packed rows.
 */
export class Chunks {
  readonly #runs: Run[] = []
  readonly #base: Chunks | undefined
  readonly #seedLength: number
  #nextSeq: number
  #attempt: Attempt | undefined

  constructor(seedLength = 0, base?: Chunks) {
    this.#seedLength = seedLength
    this.#base = base
    this.#nextSeq = base ? base.#nextSeq : 0
  }

  /** A fork must hold all that its header says it inherited. */
  get unexcused(): Problem[] {
    const fallback = this.#nextSeq
    if (fallback >= this.#seedLength) return []
    const message = `the header says that ${this.#seedLength} events were inherited, but the log holds ${fallback}`
    return [
      {
        rule: Rule.seedMarker,
        severity: 'error',
        line: 1,
        message,
        path: ['seedLength'],
        fault: 'value',
        fallback,
      },
    ]
  }

  accept(open: Turns, event: SessionEvent): void {
    const { type, seq } = event
    const data = members(event.data)
    if (seq > this.#nextSeq) this.#add(this.#nextSeq, seq - 1, undefined)
    this.#nextSeq = seq + 1

    if (type === 'assistant/chunk') {
      this.#add(seq, seq, members(data.chunk))
      needStep(open, type, data)
    } else if (type === 'assistant/message') this.#checkReply(event, data)
    else if (ENDS_ATTEMPT.has(type)) this.#attempt = undefined
    else if (event.sourceEventSeqs) this.#checkSources(event.sourceEventSeqs)
    else if (type === 'command/done') this.#checkSources([data.sourceEventSeq].filter(isCount))
  }

  acceptPacked(open: Turns, row: PackedRow): void {
    this.#nextSeq = row.seq0 + packedEventCount(row)
    this.#add(row.seq0, this.#nextSeq - 1, runAsChunk(row.type, row.data))
    needStep(open, row.type, row.data)
  }

  #add(first: number, last: number, chunk: JsonObject | undefined): void {
    if (this.#attempt?.isFinished !== false)
      this.#attempt = { firstRun: this.#runs.length, chunks: [], isFinished: false }
    const attempt = this.#attempt
    const run = this.#runs.length > attempt.firstRun ? this.#runs.at(-1) : undefined
    if (run?.last === first - 1) run.last = last
    else this.#runs.push({ first, last })
    if (chunk) attempt.chunks?.push(chunk)
    else attempt.chunks = undefined
    attempt.isFinished = chunk?.type === 'finish'
  }

  #checkReply({ seq, surfaceOp, sourceEventSeqs: cited }: SessionEvent, data: JsonObject): void {
    const attempt = this.#attempt
    this.#attempt = undefined
    if (surfaceOp !== 'append')
      fail(Rule.replyCitesChunks, 'a reply replaces other messages, which later formats cannot express')
    if (cited?.length === 0 || (!attempt && !cited)) return
    if (!cited || !attempt || !citesExactly(cited, this.#runs.slice(attempt.firstRun)))
      fail(Rule.replyCitesChunks, 'a reply must cite the chunks of its own stream, all of them and in order')
    if (Number(cited[0]) < this.#seedLength && seq >= this.#seedLength)
      fail(Rule.replyCitesChunks, "a fork's inherited events end between a reply and its chunks")
    checkReplyAgainst(attempt.chunks ?? [], data)
  }

  #checkSources(cited: readonly number[]): void {
    const chunk = cited.find((seq) => this.#isChunk(seq))
    if (chunk !== undefined) fail(Rule.citesNoChunk, `the event cites seq ${chunk}, which is a stream chunk`)
  }

  #isChunk(seq: number): boolean {
    let [low, high] = [0, this.#runs.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      const { first, last } = this.#runs[middle] as Run
      if (seq < first) high = middle
      else if (seq > last) low = middle + 1
      else return true
    }
    return this.#base !== undefined && this.#base.#isChunk(seq)
  }
}

function citesExactly(cited: readonly number[], runs: readonly Run[]): boolean {
  let index = 0
  for (const { first, last } of runs) {
    for (let seq = first; seq <= last; seq++) if (cited[index++] !== seq) return false
  }
  return index === cited.length
}
