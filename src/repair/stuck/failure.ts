/** How a session's latest turns failed, and what kind of error that is. */
import { asString, members } from '../../log/json.ts'
import { isReply } from '../../log/messages.ts'
import type { TypedEvent } from '../../log/typed.ts'
import { isCopy } from '../../recall/format/tombstone.ts'
import type { History } from '../../recall/tree/history.ts'
import { isPrompt } from '../../recall/tree/prompts.ts'

export interface TurnError {
  readonly message: string
  /** DSH's own word for the kind of error, such as `AUTH`. */
  readonly code: string
}

export interface Failure extends TurnError {
  /** How many turns have failed since the provider last replied, in any attempt. */
  readonly turns: number
  /** The seq of that last reply, or -1. The provider took all that came before it. */
  readonly replySeq: number
  /** The seq of the first prompt after that reply. */
  readonly firstPromptSeq: number | undefined
}

export function errorOf(event: TypedEvent): TurnError | undefined {
  if (event.type !== 'turn/end' || event.data.reason?.kind !== 'error') return undefined
  const { message, code } = members(event.data.reason.error)
  return { message: asString(message), code: asString(code) }
}

/** Undefined unless the newest turn failed and the model's history is still the one that it failed on. */
export function latestFailure({ events, visibility }: History): Failure | undefined {
  let latest: TurnError | undefined
  let turns = 0
  let firstPromptSeq: number | undefined
  for (let index = events.length - 1; index >= 0; index--) {
    const event = events[index] as TypedEvent
    const error = errorOf(event)
    if (error) turns++
    latest ??= error
    if (!latest && (event.type === 'turn/start' || visibility.replacementAt(event.seq))) return undefined
    if (isPrompt(event)) firstPromptSeq = event.seq
    if (isReply(event) && !isCopy(event))
      return latest && { ...latest, turns, replySeq: event.seq, firstPromptSeq }
  }
  return latest && { ...latest, turns, replySeq: -1, firstPromptSeq }
}

/** What an error says about where to look. `refusal` is a provider's no that names nothing we know. */
export type Clue =
  | 'too-long'
  | 'image'
  | 'arguments'
  | 'key'
  | 'quota'
  | 'model'
  | 'lost-folder'
  | 'provider'
  | 'policy'
  | 'refusal'

/** The first that fits holds. Each is tried on the code and the message, since relays send any status for any error. */
const CLUES: readonly (readonly [Clue, RegExp])[] = [
  ['key', /^(?:AUTH|\w+_CREDENTIAL|ACCOUNT_SIGNED_OUT) /],
  ['quota', /^(?:\w*QUOTA|RATE_LIMIT) /],
  ['model', /^(?:NO_ADAPTER|UNKNOWN_MODEL|UNSUPPORTED_REASONING_EFFORT|HTTP_404) /],
  ['lost-folder', /^UNKNOWN working-directory: /],
  ['provider', /^(?:TRANSPORT|TIMEOUT|STREAM_CLOSED|EMPTY_RESPONSE|MALFORMED_RESPONSE) /],
  [
    'too-long',
    /^CONTEXT_WINDOW_EXCEEDED |context[ _-](?:length|window|size)|(?:prompt|input) is too long|too many tokens|上下文/i,
  ],
  ['image', /image|\bvision|multi-?modal|图片|图像/i],
  ['arguments', /arguments|\bjson\b/i],
  ['provider', /^SERVER /],
  ['policy', /risk|policy|filter|safety|sensitive|inappropriate|敏感|违规/i],
]

export function clueIn({ code, message }: TurnError): Clue {
  return CLUES.find(([, pattern]) => pattern.test(`${code} ${message}`))?.[0] ?? 'refusal'
}
