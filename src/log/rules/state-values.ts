/**
 * Rule P1. DSH's projections do not validate their input; they just throw on some values. So these demands are loose,
 * and ask only for what is needed not to throw.
 */
import type { SessionEvent } from '../events.ts'
import { type JsonObject, isInteger, isList, isObject, items, members } from '../json.ts'
import { fail } from '../problem.ts'
import { type Demand, anything, both, by, given, having, is, listOf, need, orNull } from './demands.ts'
import { Rule } from './ids.ts'
import { MODEL_SELECTION, TODO, allowedModels, boolean, positive, string, text } from './values.ts'

const notNull = is('an object', (value) => value !== null && value !== undefined, {})
/** The meters take its length. */
const measurable = is('a string', (value) => typeof value === 'string' || isList(value), '')
/** The meters add it up, and JavaScript adds null and booleans too. */
const summand = is(
  'a whole number',
  (value) => isInteger(value) || value === null || typeof value === 'boolean',
  0,
)

/** Applies the demand only to an object. Reading a key of any other value is harmless, except that `null` throws. */
function loosely(demand: Demand): Demand {
  return (value) => (isObject(value) ? demand(value) : notNull(value))
}

const prose = having({ text: measurable })
export const measurableBlock = loosely(
  by(
    'type',
    { text: prose, reasoning: prose, 'tool-call': having({ name: measurable, arguments: measurable }) },
    anything,
  ),
)

const message = having({ content: listOf(measurableBlock) })
const usage = having({
  inputTokens: summand,
  outputTokens: summand,
  'cacheReadTokens?': summand,
  'cacheWriteTokens?': summand,
})
const withUsage = having({ 'usage?': usage })
const planCommand = having({ 'args?': string })

/** Of every event of a type. */
const ALWAYS = new Map(
  Object.entries<Demand>({
    'user/message': message,
    'developer/message': having({ message }),
    'assistant/message': both(having({ message }), withUsage),
    'tool/result': having({ message }),
    'request/header': having({ header: having({ 'tools?': notNull }) }),
    'command/run': given(({ name }) => name === 'plan' && planCommand),
    'subagent/model-selection-policy': having({ allowedModels }),
    'agent/inbox/spliced': notNull,
    'agent-preset/selected': notNull,
    'approval/policy': notNull,
    'permission/preset': notNull,
    'plan/mode': notNull,
    'sandbox/mode': notNull,
    'todo/write': notNull,
    'working-directory/change': notNull,
  }),
)

/** Of the last event of a type, whose value is the one that DSH shows. */
export const AT_LAST = new Map(
  Object.entries<Demand>({
    'session/title': having({ title: orNull(text) }),
    'todo/write': having({ todos: orNull(listOf(having(TODO))) }),
    'plan/mode': having({ active: boolean }),
    'agent-preset/selected': having({ agentPreset: orNull(string) }),
    'model/selection': orNull(having(MODEL_SELECTION)),
    'request/context': having({ 'contextWindow?': positive }),
    'working-directory/change': having({
      cwd: orNull(
        is('an absolute path', (value) => typeof value === 'string' && /^([a-z]:)?[\\/]/i.test(value)),
      ),
    }),
  }),
)

const time0 = is('a time', (value) => typeof value === 'number' || !summand(value))
const RUN = by(
  'type',
  { chunk: having({ chunk: notNull }), 'tool-call-chunks': having({ time0 }) },
  having({ time0, texts: measurable }),
)
export const PRICE = having({ shadowedTokenCount: summand })
export const ENDED = having({ reason: notNull })

/** What is demanded of an event on its own, as if it were the last of its type. */
export function checkStateValues(event: SessionEvent): void {
  checkAlways(event)
  need(Rule.stateShape, AT_LAST.get(event.type), event)
}

export function checkAlways(event: SessionEvent): void {
  const { type, data } = event
  need(Rule.stateShape, ALWAYS.get(type), event)
  if (type === 'assistant/message' || type === 'assistant/attempt') checkStream(members(data))
}

/** The statistics read a stream up to its first token, and the meters its last usage if the reply states none. */
function checkStream({ stream, usage: stated }: JsonObject): void {
  const records = items(stream)
  const firstRun = records.find(
    (record) => members(record).type !== 'chunk' || notNull(members(record).chunk),
  )
  const lastUsage =
    stated === undefined
      ? records.findLast((record) => record === null || chunkOf(record).type === 'usage')
      : undefined
  if ((firstRun === undefined || !RUN(firstRun)) && lastUsage !== null && !withUsage(chunkOf(lastUsage)))
    return
  const spot = { path: ['data', 'stream'], fault: 'value', fallback: [] } as const
  fail(Rule.stateShape, "a reply's stream holds a malformed record", spot)
}

function chunkOf(record: unknown): JsonObject {
  return members(members(record).chunk)
}
