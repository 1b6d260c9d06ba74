/** The closed lists of keys by which DSH's upgrade judges formats v0 to v2. A `?` marks an optional key. */
import type { JsonObject } from '../json.ts'
import { show } from '../problem.ts'

export interface Keys {
  readonly required: readonly string[]
  readonly allowed: ReadonlySet<string>
}

function keys(list: string): Keys {
  const names = list.split(' ').filter(Boolean)
  return {
    required: names.filter((name) => !name.endsWith('?')),
    allowed: new Set(names.map((name) => name.replace('?', ''))),
  }
}

function table(lists: Record<string, string>): ReadonlyMap<unknown, Keys> {
  return new Map(Object.entries(lists).map(([name, list]) => [name, keys(list)]))
}

const SHADOWED = 'shadowedRange shadowedSeqs shadowedTokenCount'
const COMPACTION = 'compactionId? sourceCommandId?'
const SUB_CALL = 'rootCallId parentCallId subCallId name arguments'
const REPLY = 'turn step message usage? interrupted?'
const MESSAGE = 'id role content source'

/** The upgrade makes up the ids of compactions and retries where the first releases wrote none. */
const DATA = {
  'agent-preset/selected': 'agentPreset',
  'agent/inbox/spliced': 'target start inserted removedCount? outcome?',
  'approval/asked': 'id toolName callId? reason?',
  'approval/decided': 'id outcome',
  'approval/policy': 'policy source?',
  'command/done': 'commandId kind text? sourceEventSeq?',
  'command/run': 'commandId name source args?',
  'compaction/end': `${COMPACTION} turn error?`,
  'compaction/prune': SHADOWED,
  'compaction/start': `${COMPACTION} turn`,
  'compaction/summary': `${COMPACTION} ${SHADOWED} summary provider model maxTokens? usage? rawOutput? llmStreamCall?`,
  'feedback/record': 'text',
  'goal/change': 'kind version operation goal? roundsStarted? createdAt? updatedAt? cleared? clearedAt?',
  'hook/invoked': 'turn point dialect handlerId matcher?',
  'hook/result': 'turn point handlerId decision durationMs exitCode? stderrSummary?',
  'llm/retry': 'retryId? turn step provider mode policyKey retry delayMs failure maxRetries?',
  'llm/retry-started': 'retryId turn step retry',
  'model/selection': 'provider model reasoningEffort?',
  'permission/preset': 'preset',
  'plan/mode': 'active',
  'request/context': 'provider model contextWindow?',
  'request/header': 'header reason startsSeries?',
  'sandbox/mode': 'mode source?',
  'schedule/change': 'version operation schedule? id? acceptedAt?',
  'session-log-deepseek/delivery-accepted': 'sessionId throughSeq sessionFormatVersion?',
  'session/title': 'title messageSeqs source',
  'session/title-llm-request': 'titleProvider messageSeqs route system messages maxTokens',
  'step/end': 'turn step',
  'step/start': 'turn step',
  'subagent/descriptor':
    'mode version provider label? agentProvider? agentModel? agentReasoningEffort? persona? toolFilter?',
  'subagent/model-selection-policy': 'allowedModels',
  'team/member': 'version teamId member',
  'team/message/delivered': 'version teamId messageId targetId',
  'team/message/queued': 'version teamId message',
  'team/task': 'version teamId task',
  'todo/write': 'todos',
  'tool-workflow/agent-end': 'runId seq outcome',
  'tool-workflow/agent-start': 'runId seq label childId phase?',
  'tool-workflow/run-end': 'runId stopReason',
  'tool-workflow/run-start': 'runId name',
  'tool/call': 'turn step callId name arguments',
  'tool/code-dispatch': `${SUB_CALL} isError content`,
  'tool/code-dispatch-start': SUB_CALL,
  'tool/result': 'turn step message error? meta?',
  'turn/end': 'turn reason',
  'user/message': MESSAGE,
  'web/deepseek-search-llm-request': 'endpoint apiVersion body',
}

export const DATA_KEYS_BEFORE_V2 = table({
  ...DATA,
  'assistant/message': REPLY,
  'session/end-seed': '',
  'turn/start': 'turn trigger?',
})

export const DATA_KEYS_OF_V2 = table({
  ...DATA,
  'assistant/attempt': 'turn step stream',
  'assistant/message': `${REPLY} stream`,
  'feedback/message-delete': 'sessionId messageId',
  'feedback/message-put': 'sessionId item',
  'session/end-seed': 'inherited?',
  'turn/start': 'turn',
})

export const HEADER_KEYS = keys(
  'version id createdAt delegationDepth? cwd? parentSession? origin? agentPreset? seedLength? isSeeded?',
)
export const MESSAGE_KEYS = keys(MESSAGE)
export const USAGE_KEYS = keys(
  'inputTokens outputTokens totalTokens? cacheReadTokens? cacheWriteTokens? reasoningTokens?',
)

const RELAY = 'kind form senderSessionId'

export const SOURCE_KEYS = table({
  user: 'kind rpcId? clientTimeZone?',
  plugin: 'kind plugin form? summary? sections?',
  model: 'kind provider model replayState?',
  tool: 'kind callId',
  'agent-instructions': 'kind form changes baseline? baselineIdentity?',
  'agent-message': RELAY,
  coordinator: RELAY,
  goal: 'kind goalId revision round change?',
  'session-reference': 'kind form version references',
  'skill-catalog': 'kind form entries update?',
  'skill-invocation': 'kind name form',
  'subagent-report': RELAY,
  'subagent-settled': `${RELAY} summary`,
  'team-message': 'kind teamId messageId senderId senderName',
  webhook: 'kind provider source deliveryId ruleId form summary',
})
export const CHECKPOINT_SOURCE_KEYS = keys(`kind plugin form? summary? sections? ${COMPACTION}`)

export const BLOCK_KEYS = table({
  text: 'type text',
  reasoning: 'type text',
  image: 'type attachment',
  file: 'type attachment',
  'tool-call': 'type id name arguments',
  'tool-result': 'type toolCallId content isError?',
})

/** What is wrong with an object's keys, in words that follow its name; undefined if nothing. */
export function misfit(value: JsonObject, { required, allowed }: Keys): string | undefined {
  for (const key in value) if (!allowed.has(key)) return `has the extra key ${show(key)}`
  const missing = required.find((key) => value[key] === undefined)
  return missing && `lacks the key ${show(missing)}`
}
