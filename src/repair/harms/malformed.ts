/** DSH checks the shape of an event only when it loads or upgrades it, so plugins and old releases stored all sorts. */
import type { SessionEvent, SessionHeader } from '../../log/events.ts'
import type { Format } from '../../log/formats.ts'
import { isList, isObject, members, sameJson } from '../../log/json.ts'
import type { Problem } from '../../log/problem.ts'
import { problemOf } from '../../log/rules/problem-of.ts'
import { valueAt, withData, withValue } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'
import { withSoundMessages } from '../messages.ts'

/**
 * Events that change a setting, of which the newest counts. A broken one gets no made-up value. It is left for
 * `bookkeeping` to clear, so that the setting before it applies.
 */
const SETTING =
  /^(?:session\/title$|request\/|model\/|agent-preset\/|permission\/|sandbox\/|approval\/policy|plan\/|goal\/|working-directory\/)/

/** Fixing one problem takes one pass over its event. To bound the work, a long event gets fewer passes. */
const CHARACTERS_OF_ALL_PASSES = 2 ** 23
const LEAST_PASSES = 3
const MOST_PASSES = 1000

const remedy: Remedy = (log, note) => {
  const { events, format } = log
  const fixed = [...events]
  let { header } = log
  for (const { seq, path, fault, message } of log.problems()) {
    const event = events[seq ?? -1]
    if (seq === undefined && path && fault === 'extra') {
      note({ kind: 'shape', line: 1, message: `drop a key: ${message}` })
      header = withValue<SessionHeader>(header, path, undefined)
    }
    const first = event && fixed[event.seq] === event && problemOf(event, format)
    // The token count before a replacement needs no neutral value: the remedy in ranges.ts works out the true one.
    if (!first || (first.path?.[1] === 'shadowedTokenCount' && isObject(events[event.seq + 1]?.surfaceOp)))
      continue
    const sound = madeSound(event, format, events)
    if (!sound) continue
    note({ kind: 'shape', seq, message: `set right what breaks ${first.rule}: ${first.message}` })
    fixed[event.seq] = sound
  }
  return { header, events: fixed }
}

/** Undefined unless every problem of the event can be fixed. */
function madeSound(
  found: SessionEvent,
  format: Format,
  events: readonly SessionEvent[],
): SessionEvent | undefined {
  let event = found
  const affordable = Math.floor(CHARACTERS_OF_ALL_PASSES / JSON.stringify(found).length)
  const passes = Math.max(LEAST_PASSES, Math.min(MOST_PASSES, affordable))
  for (let pass = 0; pass < passes; pass++) {
    const problem = problemOf(event, format)
    if (!problem) return event
    const formed = withSoundMessages(withSoundEnvelope(event, format), problem, format, events)
    const next = sameJson(formed, event) ? withNeutralValue(event, problem) : formed
    if (!next || sameJson(next, event)) return undefined
    event = next
  }
  return undefined
}

function withSoundEnvelope(event: SessionEvent, format: Format): SessionEvent {
  const { surfaceOp, sourceEventSeqs: cited, ...bare } = event
  const { type, data } = event
  const needsStream = !format.hasChunkEvents && type.startsWith('assistant/') && !isList(members(data).stream)
  const streamed = needsStream ? withData(bare, { stream: [] }) : bare
  if (!format.surfaceRoles.has(type)) return streamed
  // A user message with no surfaceOp that cites others may have replaced them. Appending it would bring them back.
  if (surfaceOp === undefined && type === 'user/message' && cited?.length) return event
  const mayCite = type === 'assistant/message' ? format.hasChunkEvents : cited?.length !== 0
  return {
    ...streamed,
    surfaceOp: surfaceOp ?? 'append',
    ...(cited && mayCite && { sourceEventSeqs: cited }),
  }
}

function withNeutralValue(event: SessionEvent, { path, fault, fallback }: Problem): SessionEvent | undefined {
  if (!path) return undefined
  if (fault === 'extra') return withValue(event, path, undefined)
  // The model gets the reply, never its stream.
  if (path[1] === 'stream') return withData(event, { stream: [] })
  if (fallback === undefined || SETTING.test(event.type)) return undefined
  const isDone = event.type === 'todo/write' && path.at(-1) === 'status' && valueAt(event, path) === 'done'
  return withValue(event, path, isDone ? 'completed' : fallback)
}

export const malformed: Harm = { remedy }
