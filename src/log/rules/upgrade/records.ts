/** What DSH's upgrade demands of the events that stand beside the conversation: settings, hooks, schedules, teams. */
import { hasExactly } from '../../json.ts'
import {
  type Demand,
  type Fields,
  anything,
  both,
  by,
  given,
  having,
  is,
  listOf,
  oneOf,
  only,
  some,
  under,
} from '../demands.ts'
import { Rule } from '../ids.ts'
import {
  TODO,
  absent,
  allowedModels,
  between,
  boolean,
  count,
  id,
  integer,
  positive,
  string,
  text,
} from '../values.ts'
import { blocks, goalChange } from './messages.ts'

const trimmed = is(
  'a string with no space around it',
  (value) => typeof value === 'string' && /^\S(.*\S)?$/s.test(value),
)
const instant = is(
  'a time in UTC, to the millisecond',
  (value) => typeof value === 'string' && new Date(value).toJSON() === value,
)

const one = (demand: Demand): Demand => some(demand, 'a list of one', ({ length }) => length === 1)

const TEAM = { version: oneOf(1), teamId: text }
const DELEGATED = { 'source?': oneOf('delegation') }

const SCHEDULE = { id: trimmed, kind: anything, prompt: text, scheduledAt: instant }
const SCHEDULE_CHANGE = { version: oneOf(1), operation: anything }
const DESCRIPTOR = { version: anything, mode: anything, provider: text }
const AGENT = { 'agentProvider?': text, 'agentModel?': text, 'agentReasoningEffort?': text, 'persona?': text }

export const RECEIPT = { sessionId: anything, throughSeq: anything }

export const RECORDS: Record<string, Fields | Demand> = {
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
  'session-log-deepseek/delivery-accepted': { ...RECEIPT, 'sessionFormatVersion?': count },
}
