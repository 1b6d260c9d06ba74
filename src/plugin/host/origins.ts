/** Which event of a session started each of its jobs, subagents, schedules and questions. */
import { recipientIn, resolveSubagent } from '../../conversation/subagent-names.ts'
import { isText, members } from '../../log/json.ts'
import { textOf, toolResultOf } from '../../log/messages.ts'
import type { EventOf, TypedEvent } from '../../log/typed.ts'
import { parseInput } from '../../recall/plan/side-effects.ts'
import type { History } from '../../recall/tree/history.ts'
import type { SeqSpan } from '../../recall/tree/spans.ts'
import { dsh } from './dsh/seams.ts'
import type { Agent, Context } from './dsh/types.ts'

/** Before DSH 0.2, only a tool's answer records what it started. */
const STARTED = /^started (background (?:subagent )?job|subagent) (\S+)/
/** A schedule has no other record than the JSON with which its tool answered. */
const SCHEDULE_ID = /"id":\s*"([^"]+)"/

type Kind = 'job' | 'subagent' | 'schedule' | 'question'

interface Index {
  /** By the work's id. The id of a subagent and a slash stand for all the subagents below it. */
  readonly origins: Map<unknown, { readonly kind: Kind; readonly seq: number }>
  count: number
}

const indexes = new WeakMap<History, Index>()
/** The creator of each subagent that has been live. One may be unloaded while those that it started work on. */
const creators = new Map<unknown, string>()

export function followSubagents(ctx: Context): void {
  const remember = ({ id, session: { header } }: Agent): void => {
    if (header.origin === 'subagent' && header.parentSession) creators.set(id, header.parentSession)
  }
  dsh.liveAgents(ctx)?.forEach(remember)
  dsh.onAgent(ctx, ({ agent }) => remember(agent))
}

/**
 * The seq of the newest event that started this work or, for a subagent, gave it more to do. A subagent's own
 * subagents, unless they were written to by their id, go with the nearest one above them that was.
 */
export function originOf(history: History, workId: unknown): number | undefined {
  const { origins } = indexOf(history)
  let seqs = [origins.get(workId)?.seq]
  for (let id = creators.get(workId); id && seqs.every((seq) => seq === undefined); id = creators.get(id)) {
    seqs = [origins.get(id)?.seq, origins.get(`${id}/`)?.seq]
  }
  const known = seqs.filter((seq) => seq !== undefined)
  return known.length > 0 ? Math.max(...known) : undefined
}

export function beganIn(history: History, spans: readonly SeqSpan[], workId: unknown): boolean {
  const origin = originOf(history, workId)
  return origin !== undefined && spans.some(({ from, to }) => from <= origin && origin < to)
}

/** Whether the turn behind this work is recalled or dropped. */
export function isAway(history: History, workId: unknown): boolean {
  const origin = originOf(history, workId)
  return origin !== undefined && !history.visibility.stands(origin)
}

/** The ids of all the work of this kind that the session has started. */
export function workIds(history: History, wanted: Kind): unknown[] {
  return [...indexOf(history).origins].filter(([, { kind }]) => kind === wanted).map(([id]) => id)
}

/** Whether this subagent works for that session, at any depth. */
export function isBelow(subagentId: string, sessionId: string): boolean {
  const creator = creators.get(subagentId)
  return creator !== undefined && (creator === sessionId || isBelow(creator, sessionId))
}

function indexOf(history: History): Index {
  const index = indexes.get(history) ?? { origins: new Map(), count: 0 }
  indexes.set(history, index)
  for (const event of history.events.slice(index.count)) add(history, index, event)
  index.count = history.events.length
  return index
}

function add(history: History, index: Index, event: TypedEvent): void {
  // What a fork's inherited turns started belongs to its parent.
  if (event.type === 'session/end-seed' && members(event.data).inherited === true) index.origins.clear()
  const [kind, address] = startedBy(history, event) ?? []
  if (!kind || !address || history.visibility.isOwn(event.seq)) return
  const [id, ...below] = kind === 'subagent' ? resolveSubagent(history, address) : [address]
  index.origins.set(below.length > 0 ? `${id}/` : id, { kind, seq: event.seq })
}

type Started = readonly [Kind, address: string | undefined] | undefined

function startedBy(history: History, event: TypedEvent): Started {
  switch (event.type) {
    case 'job/registered':
      return ['job', event.data.jobId]
    case 'subagent/catalog':
      return ['subagent', event.data.childId]
    case 'tool/result': {
      const call = history.eventAt(event.sourceEventSeqs?.[0] ?? -1)
      const result = toolResultOf(event.data.message)
      return call && !result?.isError ? startedByCall(call, textOf(result?.content)) : undefined
    }
    case 'tool/ptc-dispatch':
    case 'tool/code-dispatch':
      return event.data.isError ? undefined : startedByCall(event, textOf(event.data.content))
    default:
      return undefined
  }
}

function startedByCall(call: TypedEvent, answer: string): Started {
  if (!isCall(call)) return undefined
  const { name, callId, subCallId } = call.data
  if (name === 'ask_user_question') return ['question', [subCallId, callId].find(isText)]
  if (name === 'schedule_create') return ['schedule', SCHEDULE_ID.exec(answer)?.[1]]
  if (name === 'send_message') return ['subagent', recipientIn(parseInput(call.data.arguments))]
  const [, what, address] = STARTED.exec(answer) ?? []
  return [what === 'subagent' ? what : 'job', address]
}

/** A call by the model, or the end of one that its code made. */
function isCall(
  event: TypedEvent,
): event is EventOf<'tool/call' | 'tool/ptc-dispatch' | 'tool/code-dispatch'> {
  return ['tool/call', 'tool/ptc-dispatch', 'tool/code-dispatch'].includes(event.type)
}
