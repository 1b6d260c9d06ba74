/** The messages that DSH's upgrade takes from formats v0 to v2: only the keys, blocks and sources that DSH itself wrote. */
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
  orNull,
  some,
  under,
} from '../demands.ts'
import { Rule } from '../ids.ts'
import { absent, boolean, count, id, imageAttachment, positive, string, text } from '../values.ts'

/**
 * A union whose cases each allow only the listed keys. Any other value was not written by DSH, and the upgrade refuses
 * it.
 */
function ownKinds(key: string, cases: Record<string, Fields | Demand>): Demand {
  const closed = Object.entries(cases).map(([name, fields]) => [
    name,
    typeof fields === 'function' ? fields : only({ [key]: anything, ...fields }),
  ])
  return by(
    key,
    Object.fromEntries(closed),
    having({
      [key]: under(
        Rule.upgradeKinds,
        is("one of DSH's own", () => false),
      ),
    }),
  )
}

const BLOCKS = {
  text: { text: string },
  reasoning: { text: string },
  image: { attachment: imageAttachment(only) },
  file: { attachment: only({ attachmentId: id, name: string, bytes: count }) },
  'tool-call': { id, name: text, arguments: string },
  'tool-result': { toolCallId: id, content: (value: unknown) => blocks(value), 'isError?': boolean },
}

export const blockType = under(Rule.upgradeKinds, oneOf(...Object.keys(BLOCKS)))
export const block = ownKinds('type', BLOCKS)
export const blocks: Demand = listOf(block)

const PLUGIN = {
  kind: anything,
  plugin: text,
  'form?': anything,
  'summary?': anything,
  'sections?': anything,
}
const ANY_PLUGIN = only(PLUGIN)
const COMPACTION = only({ ...PLUGIN, 'compactionId?': id, 'sourceCommandId?': id })
const FORM = by(
  'form',
  {
    notice: having({ summary: string, sections: absent }),
    snapshot: having({ sections: listOf(only({ name: text, text: string })), summary: absent }),
  },
  having({ 'form?': oneOf('instructions', 'catalog', 'relay', 'recall'), summary: absent, sections: absent }),
)

const pluginSource = under(
  Rule.upgradePluginSource,
  both(
    by('plugin', { compact: COMPACTION }, ANY_PLUGIN),
    given(({ form }) => form !== undefined && FORM),
  ),
)

const GOAL = { id: text, revision: positive, objective: text, maxGoalRounds: positive }
const GOAL_CHANGE = { kind: oneOf('goal/change'), version: oneOf(1) }

export const goalChange = by(
  'operation',
  {
    clear: only({
      ...GOAL_CHANGE,
      operation: anything,
      cleared: only({ id: text, revision: positive }),
      clearedAt: count,
    }),
  },
  only({
    ...GOAL_CHANGE,
    operation: oneOf('edit', 'create', 'pause', 'resume', 'complete', 'block'),
    goal: by(
      'phase',
      { blocked: only({ ...GOAL, phase: anything, blockedReason: only({ code: text, message: text }) }) },
      only({ ...GOAL, phase: oneOf('paused', 'active', 'complete') }),
    ),
    roundsStarted: count,
    createdAt: count,
    updatedAt: count,
  }),
)

const GOAL_SOURCE = { kind: anything, goalId: text, revision: positive }
const GOAL_ROUND = only({ ...GOAL_SOURCE, round: positive })
/** The first releases stored a change of goal in a message. */
const EARLY_GOAL_CHANGE = only({ ...GOAL_SOURCE, round: oneOf(0), change: goalChange })

const REFERENCE = both(
  only({
    sessionId: text,
    label: string,
    capturedThroughSeq: orNull(count),
    'capturedFormatVersion?': positive,
    compacted: boolean,
    truncated: boolean,
    originalMessages: count,
    retainedMessages: count,
    omittedMessages: count,
    omittedBytes: count,
    inputIndex: count,
  }),
  given(({ retainedMessages, omittedMessages, omittedBytes }) =>
    having({
      originalMessages: oneOf(Number(retainedMessages) + Number(omittedMessages)),
      truncated: oneOf(omittedMessages !== 0 || omittedBytes !== 0),
    }),
  ),
)

const RELAY = { form: oneOf('relay'), senderSessionId: text }
const NOTICE = { form: oneOf('notice'), summary: string }

const SOURCE = ownKinds('kind', {
  user: { 'rpcId?': text, 'clientTimeZone?': text },
  plugin: pluginSource,
  model: { provider: text, model: text, 'replayState?': anything },
  tool: { callId: id },
  goal: given(({ change }) => (change === undefined ? GOAL_ROUND : EARLY_GOAL_CHANGE)),
  'agent-instructions': {
    form: oneOf('instructions'),
    changes: listOf(
      only({ action: oneOf('set', 'replace', 'remove'), scope: string, path: string, 'digest?': string }),
    ),
    'baseline?': oneOf(true),
    'baselineIdentity?': text,
  },
  'session-reference': {
    form: oneOf('recall'),
    version: oneOf(1),
    references: some(
      REFERENCE,
      'a list of distinct sessions, numbered from 0',
      (all) =>
        all.every(({ inputIndex }, index) => inputIndex === index) &&
        new Set(all.map(({ sessionId }) => sessionId)).size === all.length,
    ),
  },
  'skill-catalog': {
    form: oneOf('catalog'),
    entries: listOf(only({ name: text, description: string })),
    'update?': oneOf(true),
  },
  'skill-invocation': { form: oneOf('instructions'), name: text },
  'agent-message': RELAY,
  coordinator: RELAY,
  'subagent-report': RELAY,
  'subagent-settled': { ...NOTICE, senderSessionId: text },
  'team-message': { teamId: text, messageId: text, senderId: text, senderName: string },
  webhook: { ...NOTICE, provider: text, source: text, deliveryId: text, ruleId: text },
})

export function message(...roles: string[]): Demand {
  return only({ id, role: oneOf(...roles), content: blocks, source: SOURCE })
}

export const openBlock = having({ type: string })
const systemBlock = by('type', { text: block, reasoning: block, image: block, 'tool-call': block }, openBlock)

/** In v3, only the system message is still limited to these keys. DSH 0.1.5 demands the same. */
export const SYSTEM_MESSAGE_OF_V3 = only({
  turn: positive,
  step: positive,
  message: only({
    id,
    role: anything,
    content: listOf(systemBlock),
    source: both(having({ kind: oneOf('plugin') }), pluginSource),
  }),
})
