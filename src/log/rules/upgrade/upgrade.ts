import type { SessionEvent } from '../../events.ts'
import { type Format, V4, replaceOp, replacedRange } from '../../formats.ts'
import { type JsonObject, hasExactly, isList, isObject, items, members } from '../../json.ts'
import { isMessage, producerOf } from '../../messages.ts'
import { fail, show } from '../../problem.ts'
import { Rule } from '../ids.ts'
import { UNNAMED_COMPACTION } from '../relations/compactions.ts'
import { policyOf } from '../relations/retries.ts'
import { messageListKey } from '../slots.ts'
import type { Turns } from '../turns.ts'

/** DSH's upgrade of a log to v4, as far as the rules look. Events keep their seqs, which DSH would renumber. */
export class Upgrade {
  readonly #format: Format
  /** Before v3 it is part of the request. The upgrade makes it a message, which needs a step. */
  #systemPrompt: unknown
  #hasHadStep: boolean
  #followsQueuedPrompt: boolean
  #newestRetry: JsonObject

  constructor(format: Format, base?: Upgrade) {
    this.#format = format
    this.#systemPrompt = base ? base.#systemPrompt : ''
    this.#hasHadStep = base ? base.#hasHadStep : false
    this.#followsQueuedPrompt = base ? base.#followsQueuedPrompt : false
    this.#newestRetry = base ? base.#newestRetry : {}
  }

  /** The upgrade ends a turn that was left open, if a queued prompt comes directly before the next. */
  endsLeftTurn({ turn, step }: Turns, { type, data }: SessionEvent): boolean {
    if (type !== 'turn/start' || turn === undefined) return false
    return step === undefined && this.#followsQueuedPrompt && members(data).turn === turn + 1
  }

  /** The rules on where the upgrade can put the events that it adds. */
  accept(open: Turns, event: SessionEvent): void {
    const { type } = event
    const data = members(event.data)
    this.#followsQueuedPrompt =
      type === 'agent/inbox/spliced' && data.target === 'next-turn' && items(data.inserted).length > 0
    if (type === 'turn/start' && open.turn !== undefined)
      fail(Rule.turnClosed, `turn ${show(data.turn)} starts, but turn ${open.turn} was never closed`)
    if (this.#format.hasSystemMessages) return

    this.#hasHadStep ||= type === 'step/start'
    if (event.surfaceOp && !this.#hasHadStep)
      fail(
        Rule.systemPromptInStep,
        'a message comes before the first step, where the system prompt has to go',
      )
    if (type !== 'request/header') return
    const before = this.#systemPrompt
    this.#systemPrompt = members(data.header).system ?? ''
    if (this.#systemPrompt !== before && open.step === undefined)
      fail(Rule.systemPromptInStep, 'the system prompt changes outside any step')
  }

  asV4({ compaction }: Turns, event: SessionEvent): SessionEvent {
    const { type, data } = event
    if (!isObject(data)) return event
    const { version, hasChunkEvents } = this.#format
    const range = version < 3 && replacedRange(event)
    const moved = range ? { ...event, surfaceOp: replaceOp(V4, range) } : event
    // The first releases gave compactions and retries no ids, and the upgrade makes some up.
    const compactionId = compaction?.start.compactionId ?? UNNAMED_COMPACTION
    switch (type) {
      case 'user/message':
        return { ...moved, data: withOwnKind(data, version === 0 && { compactionId }) }
      case 'system/message':
        return { ...moved, data: { ...data, message: withOwnKind(data.message) } }
      case 'tool/result':
        return { ...moved, data: { ...data, message: unwrapped(data.message) } }
      case 'assistant/message':
        return hasChunkEvents
          ? { ...moved, sourceEventSeqs: undefined, data: { ...data, stream: [] } }
          : moved
      case 'request/header':
        return version < 3
          ? { ...moved, data: { ...data, header: withoutPrompt(members(data.header)) } }
          : moved
      case 'tool/code-dispatch':
      case 'tool/code-dispatch-start':
        return { ...moved, type: type.replace('code', 'ptc') }
      case 'compaction/start':
        return version === 0 ? { ...moved, data: { compactionId: UNNAMED_COMPACTION, ...data } } : moved
      case 'compaction/summary':
      case 'compaction/end':
        return version === 0 ? { ...moved, data: { compactionId, ...data } } : moved
      case 'llm/retry': {
        const goesOn = policyOf(data) === policyOf(this.#newestRetry)
        this.#newestRetry = { retryId: goesOn ? this.#newestRetry.retryId : `unnamed ${event.seq}`, ...data }
        return version === 0 ? { ...moved, data: this.#newestRetry } : moved
      }
      default: {
        const key = messageListKey(type)
        const messages = key && data[key]
        if (!key || !isList(messages)) return moved
        return { ...moved, data: { ...data, [key]: messages.map((message) => withOwnKind(message)) } }
      }
    }
  }
}

function withOwnKind(message: unknown, defaults?: JsonObject | false): unknown {
  if (!isMessage(message) || message.source.kind !== 'plugin') return message
  const producer = producerOf(message)
  const isSystemPrompt = message.role === 'system' && producer === 'runtime-context'
  const kind = isSystemPrompt
    ? 'system-prompt'
    : JUDGED_PRODUCERS.has(producer)
      ? producer
      : `plugin:${producer}`
  return { ...message, source: { ...defaults, ...message.source, kind } }
}

/** Of DSH's own producers, those whose kind a rule asks for. */
const JUDGED_PRODUCERS = new Set(['compact-checkpoint', 'dsh-session-title-llm'])

function unwrapped(message: unknown): unknown {
  if (!isMessage(message) || message.role !== 'user') return message
  const { type, toolCallId, content, isError } = members(message.content[0])
  if (type !== 'tool-result' || message.content.length > 1) return message
  return { id: message.id, role: 'tool', source: message.source, toolCallId, content, isError }
}

function withoutPrompt({ config, tools, adapterDefaults }: JsonObject): JsonObject {
  return {
    config,
    ...(items(tools).length > 0 && { tools }),
    ...(!hasExactly(adapterDefaults) && { adapterDefaults }),
  }
}
