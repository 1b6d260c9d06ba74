import type { SessionEvent } from '../events.ts'
import { type JsonObject, isCount, members } from '../json.ts'
import { fail } from '../problem.ts'
import { Rule } from './ids.ts'

/** The chunks of one model call, as runs of seqs. */
interface Attempt {
  readonly turn: unknown
  readonly step: unknown
  readonly runs: { readonly first: number; last: number }[]
  isFinished: boolean
}

const CLOSES_ATTEMPT = new Set(['turn/end', 'step/end', 'llm/retry', 'llm/retry-started'])

/**
 * M5 and M6: the upgrade moves stream chunks into their reply, so a reply must cite its own chunks and nothing else
 * may cite any. Packed rows need not be unpacked: the seqs that were passed over are taken for chunks.
 */
export class Chunks {
  /** A bit for each seq. */
  #isChunk = new Uint8Array(1024)
  #nextSeq = 0
  #step: JsonObject = {}
  #attempt: Attempt | undefined

  constructor(base?: Chunks) {
    if (base) this.#nextSeq = base.#nextSeq
  }

  accept(event: SessionEvent): void {
    const { type, seq } = event
    const data = members(event.data)
    if (seq > this.#nextSeq) this.#add(this.#nextSeq, seq - 1, this.#step)
    this.#nextSeq = seq + 1

    if (type === 'assistant/chunk')
      this.#add(seq, seq, data).isFinished = members(data.chunk).type === 'finish'
    else if (type === 'assistant/message') this.#checkReply(event, data)
    else if (type === 'step/start') this.#step = data
    else if (CLOSES_ATTEMPT.has(type)) this.#attempt = undefined
    else if (event.sourceEventSeqs) this.#checkSources(event.sourceEventSeqs)
    else if (type === 'command/done') this.#checkSources([data.sourceEventSeq].filter(isCount))
  }

  #add(first: number, last: number, { turn, step }: JsonObject): Attempt {
    const open = this.#attempt
    const goesOn = open && !open.isFinished && open.turn === turn && open.step === step
    const attempt = (this.#attempt = goesOn ? open : { turn, step, runs: [], isFinished: false })
    const run = attempt.runs.at(-1)
    if (run?.last === first - 1) run.last = last
    else attempt.runs.push({ first, last })
    this.#mark(first, last)
    return attempt
  }

  #mark(first: number, last: number): void {
    if (last >>> 3 >= this.#isChunk.length) {
      const larger = new Uint8Array(last >>> 2)
      larger.set(this.#isChunk)
      this.#isChunk = larger
    }
    for (let seq = first; seq <= last; seq++) (this.#isChunk[seq >>> 3] as number) |= 1 << (seq & 7)
  }

  #checkReply({ surfaceOp, sourceEventSeqs: cited }: SessionEvent, { turn, step }: JsonObject): void {
    const attempt = this.#attempt
    this.#attempt = undefined
    if (surfaceOp !== 'append')
      fail(Rule.replyCitesChunks, 'a reply replaces other messages, which later formats cannot express')
    if (cited?.length === 0 || (attempt ? attempt.turn !== turn || attempt.step !== step : !cited)) return
    if (!cited || !attempt || !citesExactly(cited, attempt))
      fail(Rule.replyCitesChunks, 'a reply must cite the chunks of its own stream, all of them and in order')
  }

  #checkSources(cited: readonly number[]): void {
    const chunk = cited.find((seq) => (this.#isChunk[seq >>> 3] ?? 0) & (1 << (seq & 7)))
    if (chunk !== undefined) fail(Rule.citesNoChunk, `the event cites seq ${chunk}, which is a stream chunk`)
  }
}

function citesExactly(cited: readonly number[], { runs }: Attempt): boolean {
  let index = 0
  for (const { first, last } of runs) {
    for (let seq = first; seq <= last; seq++) if (cited[index++] !== seq) return false
  }
  return index === cited.length
}
