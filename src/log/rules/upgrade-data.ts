/** What DSH's upgrade demands of the data of each event in formats v0 to v2. It takes no other type, and no other key. */
import { asString, hasExactly, isCount, members } from '../json.ts'
import { show } from '../problem.ts'
import { INTERRUPTED_ID_PREFIX, NOT_STARTED, closerNumber } from './closers.ts'
import {
  type Demand,
  type Fields,
  absent,
  anyList,
  anyObject,
  anything,
  between,
  boolean,
  both,
  by,
  count,
  given,
  having,
  id,
  integer,
  is,
  listOf,
  oneOf,
  only,
  orNull,
  positive,
  some,
  string,
  text,
  under,
} from './demands.ts'
import { Rule } from './ids.ts'
import { REQUEST_REASON } from './restore.ts'
import { sourceOf } from './slots.ts'
import { blocks, goalChange, message } from './upgrade-messages.ts'

/** A turn's or a step's number, or a seq: its place in the log decides what it has to be. */
const place = is('a whole number from 0', isCount)
const trimmed = is(
  'a string with no space around it',
  (value) => typeof value === 'string' && /^\S(.*\S)?$/s.test(value),
)
const instant = is(
  'a time in UTC, to the millisecond',
  (value) => typeof value === 'string' && new Date(value).toJSON() === value,
)

const one = (demand: Demand): Demand => some(demand, 'a list of one', ({ length }) => length === 1)

const STEP = { turn: place, step: place }
const ROUTE = { provider: text, model: text }
const COMPACTION = { 'compactionId?': id, 'sourceCommandId?': id }
const PRICE = {
  shadowedRange: only({ start: place, end: place }),
  shadowedSeqs: some(place),
  shadowedTokenCount: count,
}
const SUB_CALL = { rootCallId: id, parentCallId: id, subCallId: id, name: text, arguments: anything }
const TEAM = { version: oneOf(1), teamId: text }
const DELEGATED = { 'source?': oneOf('delegation') }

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

const requestHeader = only({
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
  'messagePrefix?': anyList,
})

const SCHEDULE = { id: trimmed, kind: anything, prompt: text, scheduledAt: instant }
const SCHEDULE_CHANGE = { version: oneOf(1), operation: anything }
const DESCRIPTOR = { version: anything, mode: anything, provider: text }
const AGENT = { 'agentProvider?': text, 'agentModel?': text, 'agentReasoningEffort?': text, 'persona?': text }

/** The state that DSH 0.2 folds demands these too, but lets other keys pass. */
export const TODO = { content: string, status: oneOf('pending', 'in_progress', 'completed') }
export const MODEL_SELECTION = { ...ROUTE, 'reasoningEffort?': text }
export const allowedModels = some(
  only(ROUTE),
  'a list of distinct models',
  (routes) =>
    new Set(routes.map(({ provider, model }) => JSON.stringify([provider, model]))).size === routes.length,
)

const DATA: Record<string, Fields | Demand> = {
  'user/message': message('user'),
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
  'step/start': STEP,
  'step/end': STEP,
  'request/header': { header: requestHeader, ...REQUEST_REASON },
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
  'hook/invoked': {
    turn: count,
    point: text,
    dialect: oneOf('claude-code', 'codex'),
    handlerId: text,
    'matcher?': string,
  },
  'hook/result': {
    turn: count,
    point: text,
    handlerId: text,
    decision: text,
    durationMs: between(0),
    'exitCode?': integer,
    'stderrSummary?': string,
  },
  'agent-preset/selected': { agentPreset: string },
  'approval/asked': { id: text, toolName: text, 'callId?': id, 'reason?': string },
  'approval/decided': { id: text, outcome: oneOf('unavailable', 'allowed-once', 'rejected', 'cancelled') },
  'approval/policy': { policy: oneOf('ask', 'never'), ...DELEGATED },
  'permission/preset': { preset: text },
  'plan/mode': { active: boolean },
  'sandbox/mode': { mode: oneOf('read-only', 'workspace-write', 'danger-full-access'), ...DELEGATED },
  'goal/change': goalChange,
  'todo/write': { todos: listOf(only(TODO)) },
  'schedule/change': by('operation', {
    delete: only({ ...SCHEDULE_CHANGE, id: trimmed }),
    dispatch: only({ ...SCHEDULE_CHANGE, id: trimmed, 'acceptedAt?': instant }),
    create: only({
      ...SCHEDULE_CHANGE,
      schedule: by('kind', {
        at: only(SCHEDULE),
        after: only({ ...SCHEDULE, afterSeconds: positive }),
        every: only({ ...SCHEDULE, everySeconds: both(between(300), integer) }),
      }),
    }),
  }),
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
  'subagent/descriptor': both(
    having({ version: under(Rule.descriptorVersion, oneOf(3)) }),
    by('mode', {
      'one-shot': only({ ...DESCRIPTOR, 'label?': string }),
      continuable: both(
        only({
          ...DESCRIPTOR,
          ...AGENT,
          label: text,
          'toolFilter?': both(
            only({ 'allow?': listOf(text), 'deny?': listOf(text) }),
            is('an object with a list', (filter) => !hasExactly(filter)),
          ),
        }),
        given(
          (data) =>
            'agentProvider' in data !== 'agentModel' in data &&
            having({ agentProvider: absent, agentModel: absent }),
        ),
      ),
    }),
  ),
  'subagent/model-selection-policy': { allowedModels },
  'team/member': {
    ...TEAM,
    member: only({
      id: text,
      name: string,
      description: string,
      provider: string,
      context: oneOf('fresh', 'fork'),
      phase: oneOf('failed', 'provisioning', 'active'),
      'error?': string,
    }),
  },
  'team/task': {
    ...TEAM,
    task: only({
      id: text,
      revision: positive,
      subject: string,
      description: string,
      status: oneOf('pending', 'in_progress', 'completed', 'deleted'),
      blockedBy: listOf(text),
      writeScopes: listOf(string),
      'ownerId?': text,
    }),
  },
  'team/message/queued': {
    ...TEAM,
    message: only({
      id: text,
      senderId: text,
      senderName: string,
      targetId: text,
      delivery: oneOf('quiet', 'wakeup'),
      content: blocks,
    }),
  },
  'team/message/delivered': { ...TEAM, messageId: text, targetId: text },
  'tool-workflow/run-start': { runId: text, name: text },
  'tool-workflow/run-end': { runId: text, stopReason: oneOf('error', 'completed', 'cancelled') },
  'tool-workflow/agent-start': { runId: text, seq: positive, label: string, childId: text, 'phase?': string },
  'tool-workflow/agent-end': {
    runId: text,
    seq: positive,
    outcome: oneOf('failed', 'completed', 'cancelled'),
  },
  'web/deepseek-search-llm-request': {
    endpoint: text,
    apiVersion: text,
    body: only({
      model: text,
      max_tokens: positive,
      messages: one(only({ role: oneOf('user'), content: one(only({ type: oneOf('text'), text: string })) })),
      tools: one(only({ type: oneOf('web_search_20250305'), name: oneOf('web_search'), max_uses: positive })),
    }),
  },
  'feedback/record': { text },
  'session-log-deepseek/delivery-accepted': {
    sessionId: anything,
    throughSeq: anything,
    'sessionFormatVersion?': count,
  },
}

function table(data: Record<string, Fields | Demand>): ReadonlyMap<string, Demand> {
  return new Map(
    Object.entries({ ...DATA, ...data }).map(([type, fields]) => [
      type,
      typeof fields === 'function' ? fields : only(fields),
    ]),
  )
}

export const DATA_BEFORE_V2 = table({
  'assistant/message': REPLY,
  'turn/start': { turn: place, 'trigger?': having({ kind: text }) },
  'turn/end': turnEnd(EARLY_REASONS),
  'session/end-seed': {},
})

export const DATA_OF_V2 = table({
  'assistant/message': { ...REPLY, stream: anyList },
  'assistant/attempt': { ...STEP, stream: anyList },
  'turn/start': { turn: place },
  'turn/end': turnEnd(REASONS),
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
