/** What each turn cost, and how it ended. */
import { type SessionHeader, isInheritedMarker } from '../log/events.ts'
import { asString, isCount, members } from '../log/json.ts'
import { toolResultOf } from '../log/messages.ts'
import type { EventOf, TypedEvent } from '../log/typed.ts'
import type { Visibility } from '../recall/tree/visibility.ts'

/** As the provider counted them. `inputTokens` leaves out what was read from its cache. */
export interface Usage {
  inputTokens: number
  outputTokens: number
  cacheReadTokens: number
  cacheWriteTokens: number
}

/** A request to a model that the provider reported tokens for. */
export interface ModelCall {
  /** The seq of the reply, of the compaction's summary, or of the event that has a failed call's tokens. */
  readonly seq: number
  readonly time: number
  /** A `failure` broke off and left no message, but was counted all the same. */
  readonly kind: 'reply' | 'compaction' | 'failure'
  readonly model: string | undefined
  readonly usage: Usage
  /** The session is a fork, and its parent made the call. A sum over several sessions must leave it out. */
  readonly inherited: boolean
  /** Whether its result is still part of the current conversation. */
  readonly stands: boolean
}

export interface Ending {
  readonly seq: number
  readonly time: number
  /** DSH's word: `completed`, `error`, `aborted`, `interrupted`, `max-tokens` and so on. */
  readonly reason: string
  readonly error?: { readonly code: string; readonly message: string }
}

export interface Turn {
  readonly seq: number
  readonly time: number
  readonly number: number
  /** Summed over its replies and its failed calls. */
  readonly usage: Usage
  /** The model of its last reply. */
  model?: string
  /** The session is a fork, and the turn was run by its parent. */
  inherited: boolean
  /** Model calls that failed and were made again. */
  retries: number
  /** Tool results that report a failure. */
  toolErrors: number
  /** Whether it added any message to the model's history. */
  hasMessages: boolean
  /** Absent while it is open. */
  end?: Ending
}

export interface TurnReport extends Readonly<Pick<Turn, 'number' | 'usage' | 'retries' | 'toolErrors'>> {
  /** DSH's word for how it ended; null while it is open. */
  readonly reason: string | null
  readonly error?: Ending['error']
  /** The session is a fork, and these tokens are also in its parent's log. */
  readonly inherited?: true
}

const COUNTS = ['inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens'] as const

/** Collects a log's turns and model calls from its events. */
export class TurnRecorder {
  readonly #turns: Turn[] = []
  readonly #calls: Omit<ModelCall, 'inherited' | 'stands'>[] = []
  /** How many events a fork copied from its parent. Old formats say so in the header, and new ones with a marker. */
  #inheritedCount: number
  #requestedModel: string | undefined
  /** The tokens that the stream of the current call has reported. If a reply follows, it has them too. */
  #streamed: Pick<ModelCall, 'seq' | 'time' | 'usage'> | undefined

  constructor({ seedLength = 0 }: SessionHeader) {
    this.#inheritedCount = seedLength
  }

  add(event: TypedEvent): void {
    if (isInheritedMarker(event)) this.#inheritedCount = event.seq
    if (event.type === 'turn/start') this.#turns.push(startTurn(event))
    this.#countTokens(event)
    const turn = this.#turns.at(-1)
    if (turn && !turn.end) addToTurn(turn, event)
  }

  #countTokens(event: TypedEvent): void {
    const { seq, time, type } = event
    if (type === 'request/header') this.#requestedModel = event.data.header.config.model
    if (type === 'assistant/chunk') this.#noteChunk(event, event.data.chunk)
    if (type === 'assistant/attempt')
      for (const record of event.data.stream ?? []) this.#noteChunk(event, members(record).chunk)
    if (type === 'assistant/attempt' || type === 'llm/retry' || type === 'step/end') this.#addFailure()
    if (type === 'compaction/summary' && event.data.usage) {
      const usage = addUsage(noUsage(), event.data.usage)
      this.#calls.push({ seq, time, kind: 'compaction', model: event.data.model, usage })
    }
    // Another plugin's edit of a reply may repeat its tokens, although no model was called.
    if (type === 'assistant/message' && event.surfaceOp === 'append') {
      const usage = event.data.usage ? addUsage(noUsage(), event.data.usage) : this.#streamed?.usage
      this.#streamed = undefined
      if (usage) this.#addCall({ seq, time, kind: 'reply', model: event.data.message.source.model, usage })
    }
  }

  #noteChunk({ seq, time }: TypedEvent, chunk: unknown): void {
    const { type, usage } = members(chunk)
    if (type === 'usage') this.#streamed = { seq, time, usage: addUsage(noUsage(), members(usage)) }
  }

  #addFailure(): void {
    if (this.#streamed) this.#addCall({ ...this.#streamed, kind: 'failure', model: this.#requestedModel })
    this.#streamed = undefined
  }

  #addCall(call: Omit<ModelCall, 'inherited' | 'stands'>): void {
    const turn = this.#turns.at(-1)
    this.#calls.push(call)
    if (turn && !turn.end) addUsage(turn.usage, call.usage)
  }

  finish(visibility: Visibility): { readonly turns: Turn[]; readonly calls: ModelCall[] } {
    const isReal = ({ seq }: { seq: number }): boolean => !visibility.isOwn(seq)
    return {
      turns: this.#turns
        .filter(isReal)
        .map((turn) => ({ ...turn, inherited: turn.seq < this.#inheritedCount })),
      calls: this.#calls.filter(isReal).map((call) => ({
        ...call,
        inherited: call.seq < this.#inheritedCount,
        // The summary's event is shown with its message. An edited reply is not shown, but it stands.
        stands: call.kind === 'compaction' ? visibility.isVisible(call.seq) : visibility.stands(call.seq),
      })),
    }
  }
}

export function sumOf(usages: readonly Usage[]): Usage {
  return usages.reduce(addUsage, noUsage())
}

/** Input and output together, cached or not. */
export function tokensIn(usage: Usage): number {
  return COUNTS.reduce((sum, key) => sum + usage[key], 0)
}

function noUsage(): Usage {
  return { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 }
}

function addUsage(total: Usage, more: Partial<Record<keyof Usage, unknown>>): Usage {
  for (const key of COUNTS) if (isCount(more[key])) total[key] += more[key]
  return total
}

function startTurn({ seq, time, data }: EventOf<'turn/start'>): Turn {
  const counts = { usage: noUsage(), retries: 0, toolErrors: 0 }
  return { seq, time, number: data.turn, ...counts, inherited: false, hasMessages: false }
}

function addToTurn(turn: Turn, event: TypedEvent): void {
  if (event.type === 'llm/retry') turn.retries++
  if (event.type === 'turn/end') turn.end = endingOf(event)
  if (event.surfaceOp !== 'append') return
  turn.hasMessages = true
  if (event.type === 'assistant/message') turn.model = event.data.message.source.model
  if (event.type === 'tool/result' && toolResultOf(event.data.message)?.isError) turn.toolErrors++
}

function endingOf({ seq, time, data }: EventOf<'turn/end'>): Ending {
  const { kind, error } = data.reason ?? { kind: 'completed' }
  const { code, message } = members(error)
  const failure = error !== undefined && { error: { code: asString(code), message: asString(message) } }
  return { seq, time, reason: kind, ...failure }
}

export function reportOf({ number, usage, retries, toolErrors, end, inherited }: Turn): TurnReport {
  return {
    number,
    usage,
    retries,
    toolErrors,
    reason: end?.reason ?? null,
    ...(end?.error && { error: end.error }),
    ...(inherited && { inherited }),
  }
}

/** False for a turn that ended with no message and no error. Readers leave such a turn out. */
export function isEventful({ hasMessages, end }: Turn): boolean {
  return hasMessages || end?.error !== undefined
}

const REASONS = new Map([
  ['error', 'failed'],
  ['aborted', 'stopped'],
  ['interrupted', 'cut off when DSH quit'],
  ['forked', 'cut off by the branch'],
  ['max-tokens', 'cut off at the limit of tokens'],
])

/** Such as "stopped", or "failed: the provider is overloaded (SERVER)". */
export function describeEnding({ reason, error }: Pick<Ending, 'reason' | 'error'>): string {
  const detail = error ? `: ${error.message}${error.code && ` (${error.code})`}` : ''
  return (REASONS.get(reason) ?? reason) + detail
}
