import type { SessionEvent } from '../events.ts'
import { type JsonObject, items, members } from '../json.ts'
import { isMessage, producerOf, toolResultOf } from '../messages.ts'
import { fail, show } from '../problem.ts'
import { Lifecycle } from './lifecycle.ts'
import { Rule } from './ids.ts'

/** M7, M10, and the relationship rules of v4, which the upgraded log must pass although the old DSH never ran them. */
export class UpgradedLifecycle {
  readonly #lifecycle = new Lifecycle()
  /** Before v3 the system prompt is part of the request. The upgrade makes it a message, which needs a step. */
  readonly #movesSystemPrompt: boolean
  #systemPrompt: unknown = ''
  #turn: unknown
  #step: 'none yet' | 'open' | 'closed' = 'none yet'
  #followsQueuedPrompt = false

  constructor(version: number) {
    this.#movesSystemPrompt = version < 3
  }

  /** R6, which holds only if no restart abandons the compaction later. */
  crossesCompaction(event: SessionEvent): boolean {
    return this.#lifecycle.crossesCompaction(event)
  }

  accept(event: SessionEvent): void {
    const { type } = event
    const data = members(event.data)
    if (type === 'turn/start') this.#closeLeftTurn(event, data)
    this.#followsQueuedPrompt = queuesPrompt(event)

    if (type === 'turn/start' || type === 'turn/end')
      this.#turn = type === 'turn/start' ? data.turn : undefined
    if (type === 'step/start' || type === 'step/end') this.#step = type === 'step/start' ? 'open' : 'closed'
    if (this.#movesSystemPrompt) this.#checkSystemPrompt(event, data)
    this.#take(asV4(event, data))
  }

  #closeLeftTurn(event: SessionEvent, { turn }: JsonObject): void {
    const left = this.#turn
    if (left === undefined) return
    if (this.#step === 'open' || !this.#followsQueuedPrompt || turn !== Number(left) + 1)
      fail(Rule.turnClosed, `turn ${show(turn)} starts, but turn ${show(left)} was never closed`)
    this.#take({ ...event, type: 'turn/end', data: { turn: left } })
  }

  #checkSystemPrompt({ type, surfaceOp }: SessionEvent, { header }: JsonObject): void {
    if (surfaceOp && this.#step === 'none yet')
      fail(
        Rule.systemPromptInStep,
        'a message comes before the first step, where the system prompt has to go',
      )
    if (type !== 'request/header') return
    const { system = '' } = members(header)
    if (system !== this.#systemPrompt && this.#step !== 'open')
      fail(Rule.systemPromptInStep, 'the system prompt changes outside any step')
    this.#systemPrompt = system
  }

  #take(event: SessionEvent): void {
    this.#lifecycle.accept(event, () => {})
  }
}

/** The upgrade closes a turn that was left open only if such an event comes directly before the next. */
function queuesPrompt({ type, data }: SessionEvent): boolean {
  const { target, inserted } = members(data)
  return type === 'agent/inbox/spliced' && target === 'next-turn' && items(inserted).length > 0
}

/** The event as v4 has it, as far as the relationship rules look. */
function asV4(event: SessionEvent, data: JsonObject): SessionEvent {
  switch (event.type) {
    case 'tool/result':
      return { ...event, data: { ...data, message: unwrapped(data) } }
    case 'user/message':
      return event.surfaceOp === 'append' ? event : { ...event, data: withProducerKind(data) }
    case 'session/title-llm-request':
      return { ...event, data: { ...data, messages: items(data.messages).map(withProducerKind) } }
    case 'tool/code-dispatch':
    case 'tool/code-dispatch-start':
      return { ...event, type: event.type.replace('code', 'ptc') }
    case 'compaction/start':
    case 'compaction/summary':
    case 'compaction/end':
      return { ...event, data: { ...UNNAMED_COMPACTION, ...data } }
    case 'llm/retry':
      return {
        ...event,
        data: { retryId: JSON.stringify([data.turn, data.step, data.provider, data.policyKey]), ...data },
      }
    default:
      return event
  }
}

const UNNAMED_COMPACTION = { compactionId: 'unnamed' }

function withProducerKind(message: unknown): unknown {
  if (!isMessage(message)) return message
  return { ...message, source: { ...UNNAMED_COMPACTION, ...message.source, kind: producerOf(message) } }
}

function unwrapped({ message, error }: JsonObject): unknown {
  const result = isMessage(message) && toolResultOf(message)
  if (!result) return message
  if (error !== undefined && !result.isError)
    fail(Rule.errorResult, 'a tool result has an error but is not marked as one')
  return { id: message.id, toolCallId: result.callId, content: result.content, isError: result.isError }
}
