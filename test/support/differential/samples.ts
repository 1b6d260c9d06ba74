/** A sound sample of each thing that formats v0 to v2 can hold and the recorded logs do not. */

const AT = { turn: 1, step: 1 }
const ROUTE = { provider: 'p', model: 'm' }
const NOON = '2026-01-02T12:00:00.000Z'
const TEAM = { version: 1, teamId: 't' }
const words = { type: 'text', text: 'hi' }
const failure = { message: 'no', code: 'E', status: 500, providerRetryAfterMs: 5, requestId: 'r' }
const usage = {
  inputTokens: 1,
  outputTokens: 1,
  totalTokens: 2,
  cacheReadTokens: 1,
  cacheWriteTokens: 1,
  reasoningTokens: 1,
}
const goal = { id: 'g', revision: 1, objective: 'o', phase: 'active', maxGoalRounds: 2 }
const goalChange = {
  kind: 'goal/change',
  version: 1,
  operation: 'create',
  goal,
  roundsStarted: 0,
  createdAt: 1,
  updatedAt: 1,
}
const schedule = (kind) => ({
  version: 1,
  operation: 'create',
  schedule: { id: 's', prompt: 'p', scheduledAt: NOON, ...kind },
})
const subCall = { rootCallId: 'c', parentCallId: 'c', subCallId: 's', name: 'n', arguments: {} }
const retry = { retryId: 'r', ...AT, provider: 'p', policyKey: 'k', retry: 1, delayMs: 1, failure }
const price = { shadowedRange: { start: 2, end: 2 }, shadowedSeqs: [2], shadowedTokenCount: 1 }
const relay = (kind) => ({ kind, form: 'relay', senderSessionId: 's' })

const event = (type, data) => ({ type, data })
const said = (source, content = [words]) => ({
  ...event('user/message', { id: 'u', role: 'user', content, source }),
  surfaceOp: 'append',
})
const each = (type, ...samples) => samples.map((data) => [event(type, data)])
const endings = (...reasons) =>
  reasons.map((reason) => [event('step/end', AT), event('turn/end', { turn: 1, reason })])
const COMPACTION = { compactionId: 'c', sourceCommandId: 'k' }
const compacting = event('compaction/start', { ...COMPACTION, turn: 1 })

const CALL = { id: 'c', name: 'n', arguments: '{}' }
const called = (more) => [
  {
    ...event('assistant/message', {
      ...AT,
      ...more,
      message: {
        id: 'a',
        role: 'assistant',
        content: [{ type: 'tool-call', ...CALL }],
        source: { kind: 'model', ...ROUTE },
      },
    }),
    surfaceOp: 'append',
  },
  event('tool/call', { ...AT, callId: 'c', name: 'n', arguments: '{}' }),
  {
    ...event('tool/result', {
      ...AT,
      message: {
        id: 'interrupted-tool-result-c-9',
        role: 'user',
        content: [{ type: 'tool-result', toolCallId: 'c', isError: true, content: [words] }],
        source: { kind: 'tool', callId: 'c' },
      },
      error: { name: 'n', code: 'TOOL_NOT_STARTED' },
    }),
    surfaceOp: 'append',
  },
]

/** An open step, with a prompt at seq 2. */
export const OPENING = [
  event('turn/start', { turn: 1 }),
  event('step/start', AT),
  said({ kind: 'user' }),
  event('request/header', { header: { config: ROUTE }, reason: 'initial' }),
]

const SOURCES = [
  { kind: 'user', rpcId: 'r', clientTimeZone: 'UTC' },
  { kind: 'plugin', plugin: 'p', form: 'notice', summary: 's' },
  { kind: 'plugin', plugin: 'p', form: 'snapshot', sections: [{ name: 'n', text: 't' }] },
  ...['instructions', 'catalog', 'relay', 'recall'].map((form) => ({ kind: 'plugin', plugin: 'p', form })),
  { kind: 'model', ...ROUTE, replayState: 1 },
  { kind: 'tool', callId: 'c' },
  { kind: 'goal', goalId: 'g', revision: 1, round: 1 },
  {
    kind: 'agent-instructions',
    form: 'instructions',
    changes: ['set', 'replace', 'remove'].map((action) => ({ action, scope: 's', path: 'p', digest: 'd' })),
    baseline: true,
    baselineIdentity: 'b',
  },
  { kind: 'skill-catalog', form: 'catalog', entries: [{ name: 'n', description: 'd' }], update: true },
  { kind: 'skill-invocation', form: 'instructions', name: 'n' },
  ...['agent-message', 'coordinator', 'subagent-report'].map(relay),
  { kind: 'subagent-settled', form: 'notice', summary: 's', senderSessionId: 's' },
  { kind: 'team-message', teamId: 't', messageId: 'm', senderId: 's', senderName: 'n' },
  { kind: 'webhook', form: 'notice', summary: 's', provider: 'p', source: 's', deliveryId: 'd', ruleId: 'r' },
  {
    kind: 'session-reference',
    form: 'recall',
    version: 1,
    references: [
      {
        sessionId: 's',
        label: 'l',
        capturedThroughSeq: 1,
        compacted: false,
        truncated: true,
        originalMessages: 2,
        retainedMessages: 1,
        omittedMessages: 1,
        omittedBytes: 0,
        inputIndex: 0,
      },
    ],
  },
]

const SIZE = { width: 1, height: 1 }
const BLOCKS = [
  { type: 'reasoning', text: 'r' },
  {
    type: 'image',
    attachment: {
      attachmentId: 'a',
      mediaType: 'image/gif',
      bytes: 1,
      ...SIZE,
      name: 'n',
      originalDimensions: SIZE,
    },
  },
  { type: 'file', attachment: { attachmentId: 'a', name: 'n', bytes: 1 } },
  { type: 'tool-call', ...CALL },
]

/** Each follows the opening. Its last event is the sample, and those before it make room for that. */
const OF_EVERY_FORMAT = [
  ...SOURCES.map((source) => [said(source)]),
  ...BLOCKS.map((block) => [said({ kind: 'user' }, [block])]),
  ...endings(
    ...['completed', 'blocked', 'max-tokens', 'interrupted', 'other'].map((kind) => ({ kind })),
    ...['user', 'parent', 'disposed', 'legacy'].map((kind) => ({ kind: 'aborted', reason: { kind } })),
    { kind: 'aborted', reason: { kind: 'hook', reason: 'r' } },
    { kind: 'error', error: failure },
  ),
  ...each('request/header', {
    header: {
      config: { ...ROUTE, reasoningEffort: 'high', temperature: 0.5, maxTokens: 9, stop: ['s'] },
      adapterDefaults: { reasoningEffort: true, maxTokens: true },
      system: 's',
      tools: [{ name: 'n', description: 'd', parameters: {} }],
    },
    reason: 'series',
    startsSeries: true,
  }),
  ...each('request/context', { ...ROUTE, contextWindow: 9 }),
  ...each('llm/retry', { ...retry, mode: 'normal', maxRetries: 1 }, { ...retry, mode: 'always' }),
  [
    event('llm/retry', { ...retry, mode: 'always' }),
    event('llm/retry-started', { retryId: 'r', ...AT, retry: 1 }),
  ],
  ...each('model/selection', { ...ROUTE, reasoningEffort: 'high' }),
  ...each('tool/code-dispatch-start', subCall),
  [
    event('tool/code-dispatch-start', subCall),
    event('tool/code-dispatch', { ...subCall, isError: false, content: [words] }),
  ],
  ...each('compaction/prune', price),
  [compacting],
  [compacting, event('compaction/end', { ...COMPACTION, turn: 1, error: 'e' })],
  [
    compacting,
    event('compaction/summary', {
      ...COMPACTION,
      ...price,
      ...ROUTE,
      summary: [words],
      maxTokens: 1,
      usage,
      rawOutput: [words],
      llmStreamCall: true,
    }),
  ],
  [
    event('command/run', { commandId: 'k', name: 'n', source: { kind: 'user' } }),
    event('command/done', { commandId: 'k', kind: 'success', text: 't', sourceEventSeq: 2 }),
  ],
  ...each('command/run', { commandId: 'k', name: 'n', source: { kind: 'user' }, args: 'a' }),
  ...each(
    'hook/invoked',
    ...['codex', 'claude-code'].map((dialect) => ({
      turn: 1,
      point: 'p',
      dialect,
      handlerId: 'h',
      matcher: 'm',
    })),
  ),
  ...each('hook/result', {
    turn: 1,
    point: 'p',
    handlerId: 'h',
    decision: 'd',
    durationMs: 1,
    exitCode: 1,
    stderrSummary: 's',
  }),
  ...each('agent-preset/selected', { agentPreset: 'a' }),
  ...each('approval/asked', { id: 'a', toolName: 'n', callId: 'c', reason: 'r' }),
  ...each(
    'approval/decided',
    ...['allowed-once', 'rejected', 'cancelled', 'unavailable'].map((outcome) => ({ id: 'a', outcome })),
  ),
  ...each('approval/policy', { policy: 'never', source: 'delegation' }),
  ...each(
    'sandbox/mode',
    ...['read-only', 'danger-full-access'].map((mode) => ({ mode, source: 'delegation' })),
  ),
  ...each('todo/write', { todos: ['pending', 'completed'].map((status) => ({ content: 'c', status })) }),
  ...each(
    'goal/change',
    goalChange,
    {
      ...goalChange,
      operation: 'block',
      goal: { ...goal, phase: 'blocked', blockedReason: { code: 'c', message: 'm' } },
    },
    { kind: 'goal/change', version: 1, operation: 'clear', cleared: { id: 'g', revision: 1 }, clearedAt: 1 },
  ),
  ...each(
    'schedule/change',
    schedule({ kind: 'at' }),
    schedule({ kind: 'after', afterSeconds: 1 }),
    schedule({ kind: 'every', everySeconds: 300 }),
    { version: 1, operation: 'delete', id: 's' },
    { version: 1, operation: 'dispatch', id: 's', acceptedAt: NOON },
  ),
  ...each('session/title', {
    title: 't',
    messageSeqs: [2],
    source: { kind: 'provider', provider: 'p', model: ROUTE },
  }),
  ...each('session/title-llm-request', {
    titleProvider: 't',
    messageSeqs: [2],
    route: ROUTE,
    system: 's',
    messages: [said({ kind: 'plugin', plugin: 'dsh-session-title-llm' }).data],
    maxTokens: 1,
  }),
  ...each(
    'subagent/descriptor',
    { version: 3, mode: 'one-shot', provider: 'p', label: 'l' },
    {
      version: 3,
      mode: 'continuable',
      provider: 'p',
      label: 'l',
      agentProvider: 'p',
      agentModel: 'm',
      agentReasoningEffort: 'e',
      persona: 'p',
      toolFilter: { allow: ['a'], deny: ['d'] },
    },
  ),
  ...each('subagent/model-selection-policy', { allowedModels: [ROUTE] }),
  ...each('team/member', {
    ...TEAM,
    member: {
      id: 'm',
      name: 'n',
      description: 'd',
      provider: 'p',
      context: 'fork',
      phase: 'active',
      error: 'e',
    },
  }),
  ...each('team/task', {
    ...TEAM,
    task: {
      id: 't',
      revision: 1,
      subject: 's',
      description: 'd',
      status: 'deleted',
      blockedBy: ['b'],
      writeScopes: ['w'],
      ownerId: 'o',
    },
  }),
  ...each('team/message/queued', {
    ...TEAM,
    message: { id: 'm', senderId: 's', senderName: 'n', targetId: 't', delivery: 'wakeup', content: [words] },
  }),
  ...each('team/message/delivered', { ...TEAM, messageId: 'm', targetId: 't' }),
  ...each('tool-workflow/run-start', { runId: 'r', name: 'n' }),
  ...each('tool-workflow/run-end', { runId: 'r', stopReason: 'completed' }),
  ...each('tool-workflow/agent-start', { runId: 'r', seq: 1, label: 'l', childId: 'c', phase: 'p' }),
  ...each('tool-workflow/agent-end', { runId: 'r', seq: 1, outcome: 'completed' }),
  ...each('web/deepseek-search-llm-request', {
    endpoint: 'e',
    apiVersion: 'v',
    body: {
      model: 'm',
      max_tokens: 1,
      messages: [{ role: 'user', content: [words] }],
      tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 1 }],
    },
  }),
  ...each('feedback/record', { text: 't' }),
]

/** Shapes of the first releases, which the upgrade's first step converts. */
const OF_V0 = [
  called({}),
  ...endings(
    { kind: 'disposed' },
    { kind: 'aborted' },
    { kind: 'error', step: 1, failure },
    { kind: 'error', step: 1, message: 'm', code: 'c' },
  ),
  [...endings({ kind: 'completed' })[0], event('turn/start', { turn: 2, trigger: { kind: 'message' } })],
  ...each('request/header', { header: { config: ROUTE, messagePrefix: [] }, reason: 'change' }),
  ...each('session-log-deepseek/delivery-accepted', { sessionId: 's', throughSeq: 1 }),
  [event('compaction/start', { turn: 1 }), event('compaction/end', { turn: 1, error: 'e' })],
]

const OF_V2 = [
  called({ stream: [] }),
  ...each('assistant/attempt', { ...AT, stream: [] }),
  ...each(
    'session-log-deepseek/delivery-accepted',
    ...[0, 1, 2, 5].map((sessionFormatVersion) => ({ sessionId: 's', throughSeq: 1, sessionFormatVersion })),
  ),
  ...each('feedback/message-delete', { sessionId: 's', messageId: 'm' }),
  ...each('feedback/message-put', {
    sessionId: 's',
    item: { messageId: 'm', rating: 'negative', version: 'v', createdAt: 1, updatedAt: 1, note: 'n' },
  }),
]

export const samplesOf = (version: 0 | 2) => [...OF_EVERY_FORMAT, ...(version === 0 ? OF_V0 : OF_V2)]
