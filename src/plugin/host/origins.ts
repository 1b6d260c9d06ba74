/** Which event of a session started each of its jobs, subagents, schedules and questions. */
import { isText } from '../../log/json.ts'
import { textOf, toolResultOf } from '../../log/messages.ts'
import type { EventOf, TypedEvent } from '../../log/typed.ts'
import type { History } from '../../recall/tree/history.ts'
import type { SeqSpan } from '../../recall/tree/spans.ts'
import { parseInput } from '../../recall/plan/side-effects.ts'

/** Before 0.2, only a tool's answer records what it started. A schedule has no other record on any line. */
const STARTED = /^started (?:background (?:subagent )?job|subagent) (\S+)|^\{"id":"(schedule-[^"]+)"/

const indexes = new WeakMap<History, { readonly seqs: Map<unknown, number>; count: number }>()

/** The seq of the newest event that started this work or, for a subagent, gave it more to do. */
export function originOf(history: History, workId: unknown): number | undefined {
  return originsIn(history).get(workId)
}

/** The ids of the work whose origin lies in these spans. */
export function workBegunIn(history: History, spans: readonly SeqSpan[]): Set<string> {
  const isInside = ([, seq]: [unknown, number]): boolean =>
    spans.some(({ from, to }) => from <= seq && seq < to)
  return new Set([...originsIn(history)].filter(isInside).map(([id]) => String(id)))
}

function originsIn(history: History): ReadonlyMap<unknown, number> {
  const index = indexes.get(history) ?? { seqs: new Map<unknown, number>(), count: 0 }
  indexes.set(history, index)
  for (const event of history.events.slice(index.count)) {
    const id = startedBy(history, event)
    if (id !== undefined && !history.visibility.isOwn(event.seq)) index.seqs.set(id, event.seq)
  }
  index.count = history.events.length
  return index.seqs
}

function startedBy(history: History, event: TypedEvent): unknown {
  switch (event.type) {
    case 'job/registered':
      return event.data.jobId
    case 'subagent/catalog':
      return event.data.childId
    case 'tool/result': {
      const call = history.eventAt(event.sourceEventSeqs?.[0] ?? -1)
      const result = toolResultOf(event.data.message)
      return call && !result?.isError ? startedByCall(call, result?.content) : undefined
    }
    case 'tool/ptc-dispatch':
    case 'tool/code-dispatch':
      return event.data.isError ? undefined : startedByCall(event, event.data.content)
    default:
      return undefined
  }
}

function startedByCall(call: TypedEvent, answer: unknown): unknown {
  if (!isCall(call)) return undefined
  const { name, callId, subCallId } = call.data
  if (name === 'ask_user_question') return subCallId ?? callId
  const [, work, schedule] = STARTED.exec(textOf(answer)) ?? []
  return recipientOf(call) ?? (name === 'schedule_create' ? schedule : work)
}

/** The subagent to which this event gives more to do. */
export function recipientOf(event: TypedEvent): string | undefined {
  if (!isCall(event) || event.data.name !== 'send_message') return undefined
  const input = parseInput(event.data.arguments)
  return [input.agent_id, input.subagent_id].find(isText)
}

/** A call by the model, or the end of one that its code made. */
function isCall(
  event: TypedEvent,
): event is EventOf<'tool/call' | 'tool/ptc-dispatch' | 'tool/code-dispatch'> {
  return ['tool/call', 'tool/ptc-dispatch', 'tool/code-dispatch'].includes(event.type)
}
