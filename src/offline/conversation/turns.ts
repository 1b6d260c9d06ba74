/** What each turn cost, and how it ended. */
import { asString, members } from '../../log/json.ts'
import { toolResultOf } from '../../log/messages.ts'
import type { EventOf, TypedEvent } from '../../log/typed.ts'

/** As the provider counted them. `inputTokens` leaves out what was read from its cache. */
export interface Usage {
  inputTokens: number
  outputTokens: number
  cacheReadTokens: number
  cacheWriteTokens: number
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
  readonly usage: Usage
  /** Model calls that failed and were made again. */
  retries: number
  /** Tool results that report a failure. */
  toolErrors: number
  /** It has put something before the model. */
  hasMessages: boolean
  /** Absent while it is open. */
  end?: Ending
}

export interface TurnReport extends Readonly<Pick<Turn, 'number' | 'usage' | 'retries' | 'toolErrors'>> {
  /** DSH's word for how it ended; null while it is open. */
  readonly reason: string | null
  readonly error?: Ending['error']
}

const COUNTS = ['inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens'] as const

export function startTurn({ seq, time, data }: EventOf<'turn/start'>): Turn {
  const usage = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 }
  return { seq, time, number: data.turn, usage, retries: 0, toolErrors: 0, hasMessages: false }
}

/** Takes an event that comes within the turn. */
export function addToTurn(turn: Turn, event: TypedEvent): void {
  if (event.surfaceOp === 'append') turn.hasMessages = true
  if (event.type === 'llm/retry') turn.retries++
  if (event.type === 'assistant/message')
    for (const key of COUNTS) turn.usage[key] += event.data.usage?.[key] ?? 0
  if (
    event.type === 'tool/result' &&
    event.surfaceOp === 'append' &&
    toolResultOf(event.data.message)?.isError
  )
    turn.toolErrors++
  if (event.type !== 'turn/end') return
  const { kind, error } = event.data.reason ?? { kind: 'completed' }
  const { code, message } = members(error)
  const failure = error !== undefined && { error: { code: asString(code), message: asString(message) } }
  turn.end = { seq: event.seq, time: event.time, reason: kind, ...failure }
}

export function reportOf({ number, usage, retries, toolErrors, end }: Turn): TurnReport {
  return {
    number,
    usage,
    retries,
    toolErrors,
    reason: end?.reason ?? null,
    ...(end?.error && { error: end.error }),
  }
}

/** A turn that was stopped before it began is nothing to tell of. */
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
