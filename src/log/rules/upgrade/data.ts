/** What DSH's upgrade demands of the data of each event in formats v0 to v2. It takes no other type, and no other key. */
import { asString, members } from '../../json.ts'
import { show } from '../../problem.ts'
import { INTERRUPTED_ID_PREFIX, NOT_STARTED, closerNumber } from '../closers.ts'
import {
  type Demand,
  type Fields,
  anyList,
  anyObject,
  anything,
  both,
  by,
  given,
  having,
  is,
  listOf,
  oneOf,
  only,
  orNull,
  some,
} from '../demands.ts'
import { sourceOf } from '../slots.ts'
import {
  MODEL_SELECTION,
  REQUEST_REASON,
  ROUTE,
  absent,
  between,
  boolean,
  count,
  id,
  integer,
  place,
  positive,
  string,
  text,
} from '../values.ts'
import { blocks, message } from './messages.ts'
import { RECEIPT, RECORDS } from './records.ts'

const STEP = { turn: place, step: place }
const COMPACTION = { 'compactionId?': id, 'sourceCommandId?': id }
const PRICE = {
  shadowedRange: only({ start: place, end: place }),
  shadowedSeqs: some(place),
  shadowedTokenCount: count,
}
const SUB_CALL = { rootCallId: id, parentCallId: id, subCallId: id, name: text, arguments: anything }

const usage = only({
  inputTokens: count,
  outputTokens: count,
  'totalTokens?': count,
  'cacheReadTokens?': count,
  'cacheWriteTokens?': count,
  'reasoningTokens?': count,
})
const REPLY = { ...STEP, message: message('assistant'), 'usage?': usage, 'interrupted?': oneOf(true) }

const failure = only({
  message: text,
  code: text,
  'status?': both(integer, between(100, 599)),
  'providerRetryAfterMs?': between(Number.MIN_VALUE),
  'requestId?': text,
})
const RETRY = {
  'retryId?': id,
  ...STEP,
  provider: text,
  mode: anything,
  policyKey: text,
  retry: positive,
  delayMs: between(0, 2 ** 31 - 1),
  failure,
}

const bare = only({ kind: anything })
const turnFailed = only({ kind: anything, error: failure })
const REASONS = {
  completed: bare,
  blocked: bare,
  'max-tokens': bare,
  interrupted: bare,
  error: turnFailed,
  aborted: only({
    kind: anything,
    reason: by(
      'kind',
      { hook: only({ kind: anything, reason: string }) },
      only({ kind: oneOf('legacy', 'user', 'parent', 'disposed') }),
    ),
  }),
}
const earlyFailure = only({ kind: anything, step: count, failure })
const earlyError = only({ kind: anything, step: count, message: text, 'code?': text })
const EARLY_REASONS = {
  ...REASONS,
  disposed: bare,
  aborted: given((reason) => ('reason' in reason ? REASONS.aborted : bare)),
  error: given((reason) => ('failure' in reason ? earlyFailure : 'step' in reason ? earlyError : turnFailed)),
}

function turnEnd(reasons: Fields): Fields {
  return { turn: place, reason: by('kind', reasons, having({ kind: text })) }
}

/** The upgrade knows the result of a call that never started by its id, and gives that id a new number. */
function closerOf(callId: unknown): Demand {
  const prefix = `${INTERRUPTED_ID_PREFIX}${asString(callId)}-`
  const isNumbered = (value: unknown): boolean => closerNumber(asString(value), prefix) !== undefined
  return having({ message: having({ id: is(`${show(prefix)} and a number`, isNumbered, `${prefix}0`) }) })
}

const REQUEST = {
  config: only({
    ...ROUTE,
    'reasoningEffort?': text,
    'temperature?': between(-Number.MAX_VALUE),
    'maxTokens?': positive,
    'stop?': listOf(string),
  }),
  'adapterDefaults?': only({ 'reasoningEffort?': oneOf(true), 'maxTokens?': oneOf(true) }),
  'system?': string,
  'tools?': listOf(only({ name: text, description: string, parameters: anyObject })),
}

const CONVERSATION: Record<string, Fields | Demand> = {
  'user/message': message('user'),
  'assistant/message': REPLY,
  'tool/call': { ...STEP, callId: id, name: text, arguments: string },
  'tool/result': both(
    only({
      ...STEP,
      message: message('user'),
      'error?': only({ name: text, code: text }),
      'meta?': anything,
    }),
    given((data) => members(data.error).code === NOT_STARTED.code && closerOf(sourceOf(data.message).callId)),
  ),
  'tool/code-dispatch-start': SUB_CALL,
  'tool/code-dispatch': { ...SUB_CALL, isError: boolean, content: blocks },
  'turn/start': { turn: place },
  'turn/end': turnEnd(REASONS),
  'session/end-seed': {},
  'step/start': STEP,
  'step/end': STEP,
  'request/header': { header: only(REQUEST), ...REQUEST_REASON },
  'request/context': { ...ROUTE, 'contextWindow?': positive },
  'llm/retry': by('mode', { normal: only({ ...RETRY, maxRetries: positive }), always: only(RETRY) }),
  'llm/retry-started': { retryId: id, ...STEP, retry: positive },
  'model/selection': MODEL_SELECTION,
  'compaction/start': { ...COMPACTION, turn: orNull(place) },
  'compaction/end': { ...COMPACTION, turn: orNull(place), 'error?': string },
  'compaction/prune': PRICE,
  'compaction/summary': both(
    only({
      ...COMPACTION,
      ...PRICE,
      ...ROUTE,
      summary: blocks,
      'maxTokens?': count,
      'usage?': usage,
      'rawOutput?': blocks,
      'llmStreamCall?': oneOf(true),
    }),
    given(({ rawOutput }) => rawOutput === undefined && having({ llmStreamCall: absent })),
  ),
  'agent/inbox/spliced': {
    target: oneOf('next-turn', 'next-step'),
    start: count,
    'removedCount?': count,
    inserted: listOf(message('user')),
    'outcome?': oneOf('canceled'),
  },
  'command/run': { commandId: id, name: text, source: only({ kind: oneOf('user') }), 'args?': string },
  'command/done': {
    commandId: id,
    kind: oneOf('success', 'error'),
    'text?': string,
    'sourceEventSeq?': place,
  },
  'session/title': {
    title: text,
    messageSeqs: listOf(place),
    source: by('kind', {
      fallback: bare,
      user: bare,
      provider: only({ kind: anything, provider: text, 'model?': only(ROUTE) }),
    }),
  },
  'session/title-llm-request': {
    titleProvider: text,
    messageSeqs: some(place),
    route: only(ROUTE),
    system: string,
    messages: listOf(message('user', 'system', 'assistant')),
    maxTokens: positive,
  },
}

function table(data: Record<string, Fields | Demand>): ReadonlyMap<string, Demand> {
  return new Map(
    Object.entries({ ...CONVERSATION, ...RECORDS, ...data }).map(([type, fields]) => [
      type,
      typeof fields === 'function' ? fields : only(fields),
    ]),
  )
}

/** Only the step from v0 converts the shapes of the first releases. */
const OF_V0 = table({
  'turn/start': { turn: place, 'trigger?': having({ kind: text }) },
  'turn/end': turnEnd(EARLY_REASONS),
  'request/header': { header: only({ ...REQUEST, 'messagePrefix?': anyList }), ...REQUEST_REASON },
  'session-log-deepseek/delivery-accepted': RECEIPT,
})

const OF_V2 = table({
  'assistant/message': { ...REPLY, stream: anyList },
  'assistant/attempt': { ...STEP, stream: anyList },
  'session/end-seed': { 'inherited?': oneOf(true) },
  'feedback/message-delete': { sessionId: string, messageId: string },
  'feedback/message-put': {
    sessionId: string,
    item: only({
      messageId: string,
      rating: oneOf('positive', 'negative'),
      version: string,
      createdAt: count,
      updatedAt: count,
      'note?': string,
    }),
  },
})

/** By format version, then by event type. */
export const CLOSED_DATA = [OF_V0, table({}), OF_V2]
