import type { SessionEvent } from '../events.ts'
import { type JsonObject, isList, isObject, members } from '../json.ts'
import { fail, show } from '../problem.ts'
import { isNotStartedCloser } from './closers.ts'
import { needText } from './fields.ts'
import { Rule } from './ids.ts'

/** R5 and R11 to R19: turns hold steps, and a step holds its tool calls from announcement to result. */
export class Turns {
  turn: number | null = null
  #step: number | null = null
  #lastTurn = 0
  #lastStep = 0
  readonly #calls = new Map<string, { readonly block: JsonObject; hasStarted: boolean }>()

  /** The open step of the open turn, or else its last one. */
  get latestStep(): number {
    return this.#lastStep
  }

  needTurn(type: string): void {
    if (this.turn === null) fail(Rule.inOpenTurn, `${type} stands outside any turn`)
  }

  needStep(type: string, { turn, step }: JsonObject): void {
    if (this.#step !== null && turn === this.turn && step === this.#step) return
    fail(Rule.inOpenStep, `${type} names turn ${show(turn)}, step ${show(step)}, but ${this.#describe()}`)
  }

  startTurn({ turn }: JsonObject): void {
    if (this.turn !== null) fail(Rule.turnStart, `turn ${show(turn)} starts, but ${this.#describe()}`)
    if (turn !== this.#lastTurn + 1)
      fail(Rule.turnStart, `turn ${show(turn)} starts where turn ${this.#lastTurn + 1} should`)
    this.turn = ++this.#lastTurn
    this.#lastStep = 0
  }

  endTurn({ turn }: JsonObject): void {
    if (this.turn === null || turn !== this.turn || this.#step !== null) {
      fail(Rule.turnEnd, `turn ${show(turn)} ends, but ${this.#describe()}`)
    }
    this.turn = null
  }

  startStep({ turn, step }: JsonObject): void {
    if (this.turn === null || turn !== this.turn || this.#step !== null) {
      fail(Rule.stepStart, `a step of turn ${show(turn)} starts, but ${this.#describe()}`)
    }
    if (step !== this.#lastStep + 1)
      fail(Rule.stepStart, `step ${show(step)} starts where step ${this.#lastStep + 1} should`)
    this.#step = ++this.#lastStep
  }

  endStep(data: JsonObject): void {
    this.needStep('step/end', data)
    for (const id of this.#calls.keys())
      fail(Rule.callAnswered, `the step ends, but tool call ${show(id)} has no result`)
    this.#step = null
  }

  announceCalls(data: JsonObject): void {
    this.needStep('assistant/message', data)
    const { content } = members(data.message)
    if (!isList(content) || !content.every(isObject))
      fail(Rule.uniqueCall, "a reply's content must be a list of objects")
    for (const block of content) {
      if (block.type !== 'tool-call') continue
      const id = needText(block.id, "a tool call's id")
      if (this.#calls.has(id)) fail(Rule.uniqueCall, `tool call ${show(id)} is announced twice`)
      this.#calls.set(id, { block, hasStarted: false })
    }
  }

  startCall(data: JsonObject): void {
    this.needStep('tool/call', data)
    const id = needText(data.callId, 'callId')
    const call = this.#calls.get(id) ?? fail(Rule.callAnnounced, `no reply announced tool call ${show(id)}`)
    if (call.hasStarted) fail(Rule.callAsAnnounced, `tool call ${show(id)} starts twice`)
    if (call.block.name !== data.name || call.block.arguments !== data.arguments) {
      fail(Rule.callAsAnnounced, `tool call ${show(id)} differs from the one that the reply announced`)
    }
    call.hasStarted = true
  }

  resolveCall(event: SessionEvent, data: JsonObject): void {
    if (event.surfaceOp !== 'append') return this.needTurn('a rewritten tool/result')
    this.needStep('tool/result', data)
    const id = needText(members(data.message).toolCallId, 'toolCallId')
    const call =
      this.#calls.get(id) ?? fail(Rule.callAnnounced, `no tool call ${show(id)} is waiting for a result`)
    if (!call.hasStarted && !isNotStartedCloser(event, id)) {
      fail(Rule.callStarted, `tool call ${show(id)} has a result but never started`)
    }
    this.#calls.delete(id)
  }

  #describe(): string {
    if (this.turn === null) return 'no turn is open'
    return `turn ${this.turn} is open${this.#step === null ? ' with no step' : ` at step ${this.#step}`}`
  }
}
