/** Which event of a session started each of its jobs, subagents and schedules. */
import { textOf, toolResultOf } from '../../log/messages.ts'
import type { TypedEvent } from '../../log/typed.ts'
import type { History } from '../../recall/history.ts'
import { parseInput } from '../../recall/side-effects.ts'

/** Before 0.2, only a tool's answer records what it started. A schedule has no other record on any line. */
const STARTED = /^started (?:background (?:subagent )?job|subagent) (\S+)|^\{"id":"(schedule-[^"]+)"/

const indexes = new WeakMap<History, { readonly seqs: Map<unknown, number>; count: number }>()

/** The seq of the newest event that started this work or, for a subagent, gave it more to do. */
export function originOf(history: History, workId: unknown): number | undefined {
  const index = indexes.get(history) ?? { seqs: new Map<unknown, number>(), count: 0 }
  indexes.set(history, index)
  for (const event of history.events.slice(index.count)) {
    const id = startedBy(history, event)
    if (id !== undefined && !history.visibility.isOwn(event.seq)) index.seqs.set(id, event.seq)
  }
  index.count = history.events.length
  return index.seqs.get(workId)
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
      return call?.type === 'tool/call' && !result?.isError
        ? startedByCall(call.data, result?.content)
        : undefined
    }
    case 'tool/ptc-dispatch':
    case 'tool/code-dispatch':
      return event.data.isError ? undefined : startedByCall(event.data, event.data.content)
    default:
      return undefined
  }
}

function startedByCall(call: { name: string; arguments?: unknown }, answer: unknown): unknown {
  if (call.name === 'send_message') {
    const input = parseInput(call.arguments)
    return input.agent_id ?? input.subagent_id
  }
  const [, work, schedule] = STARTED.exec(textOf(answer)) ?? []
  return call.name === 'schedule_create' ? schedule : work
}
