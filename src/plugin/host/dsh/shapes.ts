/** What the host half relies on in the values that DSH gives it. They may hold more. */
import * as v from 'valibot'
import { members } from '../../../log/json.ts'

const isEvent = (value: unknown): boolean => {
  const { type, seq } = members(value)
  return typeof type === 'string' && typeof seq === 'number'
}

export const EVENT = v.object({ type: v.string(), seq: v.number() })
/** A schema for each item would copy a whole log. */
export const EVENTS = v.custom((value) => Array.isArray(value) && value.every(isEvent))
export const BYTES = v.custom((value) => Symbol.asyncIterator in Object(value))

export const HEADER = v.object({ id: v.string(), version: v.number() })
export const SESSION = v.object({ id: v.string(), header: HEADER, seq: v.number() })
export const AGENT = v.object({ id: v.string(), session: SESSION, status: v.string() })
export const WITH_AGENT = v.object({ agent: AGENT })

export const MESSAGES = v.array(
  v.object({ id: v.string(), content: v.array(v.unknown()), source: v.object({ kind: v.string() }) }),
)
export const MODEL = v.object({ provider: v.string(), model: v.string() })
export const JOB = v.object({ id: v.string(), kind: v.string(), label: v.string(), status: v.string() })
export const SCHEDULE = v.object({
  id: v.string(),
  title: v.string(),
  status: v.string(),
  target: v.optional(v.object({ sessionId: v.optional(v.string()) })),
  updatedAt: v.optional(v.string()),
})
export const CHANGES = v.object({
  cwd: v.optional(v.string()),
  files: v.array(v.object({ path: v.string() })),
  total: v.optional(v.number()),
})
export const COMPARISON = v.variant('kind', [
  v.object({
    kind: v.literal('text'),
    before: v.boolean(),
    after: v.boolean(),
    hunks: v.array(v.object({ lines: v.array(v.pipe(v.string(), v.regex(/^[ +-]/))) })),
  }),
  v.object({ kind: v.picklist(['binary', 'oversized']) }),
])

export const STEP = v.object({ agent: AGENT, turn: v.number(), step: v.number() })
export const STEP_DECISION = v.object({ kind: v.string(), messages: v.optional(MESSAGES) })

export const FILE_TARGET = v.object({ targetKey: v.string() })
export const OBSERVATION = v.object({ kind: v.string(), version: v.optional(v.string()) })
export const ACTOR = v.optional(v.object({ agent: v.optional(AGENT) }))
export const INTENT = v.tuple([v.unknown(), FILE_TARGET, ACTOR])

export const STORED_LOG = v.object({ meta: HEADER, events: EVENTS })
export const TELEMETRY_RECORD = v.object({
  channel: v.string(),
  attributes: v.object({ 'session.id': v.string(), 'event.seq': v.optional(v.number()) }),
})

export const STORED = v.union([
  v.object({ attachment: v.object({ attachmentId: v.string() }) }),
  v.object({ refusal: v.string() }),
])
