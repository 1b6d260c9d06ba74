/**
 * Some providers send a tool call with no id, or two calls with one. DSH runs them, and then refuses the log. A relay
 * that numbers each reply's calls from zero repeats ids across replies: that log opens, but DSH's page keeps one row
 * for each id, and the page of DSH 0.1 throws.
 */
import type { SessionEvent } from '../../log/events.ts'
import { type Format, formatOf, replacedRange } from '../../log/formats.ts'
import { type JsonObject, asString, isText, members } from '../../log/json.ts'
import { isReply, messageSlot, toolCallsOf } from '../../log/messages.ts'
import { show } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import { sourceOf } from '../../log/rules/slots.ts'
import { isCopy } from '../../recall/format/tombstone.ts'
import { type Path, valueAt, withData, withValue } from '../edits.ts'
import type { Harm, Remedy, Watch } from '../harm.ts'
import { callsIn, setCallValues, streamedValues } from '../streamed-calls.ts'

/**
 * Whether the ids of this reply's calls must be new to the log. From v4 our copies repeat the ids of their originals on
 * purpose, and the plugin hides the copies from DSH's page.
 */
function needsNewIds(event: SessionEvent, format: Format): boolean {
  return isReply(event) && (format.wrapsToolResults || !isCopy(event))
}

const watch: Watch = (header, report) => {
  const format = formatOf(header)
  const used = new Set<string>()
  return {
    accept(event, _change, line) {
      if (event.type !== 'assistant/message') return
      const calls = toolCallsOf(event.data.message)
      if (calls.length === 0 || !needsNewIds(event, format)) return
      for (const { id } of calls) {
        if (id !== '' && used.has(id)) {
          const message = `the tool call id ${show(id)} is used again, so DSH's page loses rows or does not load`
          report({ rule: Rule.newCallIds, line, seq: event.seq, message })
        }
        used.add(id)
      }
    },
  }
}

interface Call {
  /** As it is stored. */
  readonly block: JsonObject
  /** The id that it has after the repair. */
  readonly id: string
  startSeq?: number
}

const remedy: Remedy = ({ events, format }, note) => {
  const fixed = [...events]
  const used = new Set<string>()
  /** The calls of the open step that have no result yet, in the order of their announcement. */
  let open: Call[] = []
  const callsByReply = new Map<number | undefined, Call[]>()
  const resultIds = new Map<number | undefined, string>()
  const mentions = new Mentions()

  const announce = (reply: SessionEvent): void => {
    const { seq } = reply
    const isNew = needsNewIds(reply, format)
    // Another plugin's edit of a reply repeats its calls, whose results stay where they are.
    const edited = callsByReply.get(replacedRange(reply)?.start)
    const isFree = (id: unknown): id is string =>
      isText(id) && !(isNew && used.has(id)) && !open.some((call) => call.id === id)
    const calls = callsIn(reply).map(({ block, index }, order): Call => {
      const wanted =
        edited?.find((call) => call.block.id === block.id)?.id ??
        (isText(block.id) ? block.id : streamedValues(events, seq, 'id')[order])
      const id = isFree(wanted) ? wanted : `${asString(wanted) || 'call'}_${seq}_${index}`
      if (id !== block.id) {
        const what = isText(block.id) ? `repeats the id ${show(block.id)}` : 'has no id'
        note({ kind: 'call-id', seq, message: `give the id ${id} to a tool call that ${what}` })
      }
      const call = { block, id }
      used.add(id)
      open.push(call)
      return call
    })
    if (calls.every(({ block, id }) => block.id === id)) return
    callsByReply.set(seq, calls)
    setCallValues(
      fixed,
      seq,
      'id',
      calls.map(({ id }) => id),
    )
  }
  const named = (id: unknown): Call[] => open.filter(({ block }) => asString(block.id) === asString(id))

  for (const event of events) {
    const { type, seq, sourceEventSeqs } = event
    const data = members(event.data)
    if (type.startsWith('step/') || type.startsWith('turn/')) open = []
    else if (type === 'assistant/message') announce(event)
    else if (type === 'tool/call') {
      const waiting = named(data.callId).filter(({ startSeq }) => startSeq === undefined)
      const call = waiting.find(({ block }) => block.arguments === data.arguments) ?? waiting[0]
      if (!call) continue
      call.startSeq = seq
      mentions.start(call)
      if (call.id !== data.callId) fixed[seq] = withData(event, { callId: call.id })
    } else if (type === 'tool/result') {
      const { callId } = sourceOf(messageSlot(event))
      const waiting = event.surfaceOp === 'append' ? named(callId) : []
      const call = waiting.find(({ startSeq }) => startSeq === sourceEventSeqs?.[0]) ?? waiting[0]
      open = open.filter((other) => other !== call)
      const id = call?.id ?? resultIds.get(replacedRange(event)?.start)
      if (id === undefined || id === callId) continue
      resultIds.set(seq, id)
      fixed[seq] = answering(event, id, format)
    } else if (type !== 'assistant/chunk') fixed[seq] = mentions.follow(event)
  }
  return fixed
}

/**
 * Makes the result answer the call with this id. If DSH wrote the result to close an interrupted call, the result's own
 * id contains the call's, and is changed too.
 */
function answering(result: SessionEvent, id: string, { wrapsToolResults }: Format): SessionEvent {
  const message = messageSlot(result)
  const closer = /^((?:interrupted|forked)-tool-result-).*(-\d+)$/s.exec(asString(members(message).id))
  const changes: [Path, string][] = [
    [['source', 'callId'], id],
    [wrapsToolResults ? ['content', 0, 'toolCallId'] : ['toolCallId'], id],
  ]
  if (closer) changes.push([['id'], `${closer[1]}${id}${closer[2]}`])
  return changes.reduce(
    (event, [path, value]) => withValue(event, ['data', 'message', ...path], value),
    result,
  )
}

/** Gives a call's new id to the other events that name the call: approvals, sub-calls, jobs and late answers. */
class Mentions {
  /** By stored id, the new id of the call that started last. */
  readonly #newest = new Map<unknown, string>()
  /**
   * Like `#newest`, but only for calls that ask the user a question. The answer may come after the id has been used
   * again.
   */
  readonly #questions = new Map<unknown, string>()
  /** By job id, the call that started the job. A job may also end after the call's id has been used again. */
  readonly #jobCalls = new Map<unknown, unknown>()

  start({ block, id }: Call): void {
    this.#newest.set(block.id, id)
    if (block.name === 'ask_user_question') this.#questions.set(block.id, id)
  }

  follow(event: SessionEvent): SessionEvent {
    const { jobId, toolCall } = members(event.data)
    if (event.type === 'user/message') return renamed(event, ['data', 'source'], this.#questions)
    if (toolCall === undefined) return renamed(event, ['data'], this.#newest)
    if (event.type === 'job/settled' && this.#jobCalls.has(jobId))
      return withData(event, { toolCall: this.#jobCalls.get(jobId) })
    const job = renamed(event, ['data', 'toolCall'], this.#newest)
    this.#jobCalls.set(jobId, members(job.data).toolCall)
    return job
  }
}

/** Renames the call that the object at `path` names. The id of a sub-call begins with that of its root. */
function renamed(event: SessionEvent, path: Path, newIds: ReadonlyMap<unknown, string>): SessionEvent {
  return ['callId', 'rootCallId', 'parentCallId', 'subCallId'].reduce((result, key) => {
    const stored = valueAt(event, [...path, key])
    if (typeof stored !== 'string') return result
    const root = newIds.has(stored) ? stored : stored.replace(/:(?:ptc|code):.*/s, '')
    const id = newIds.get(root) ?? root
    return id === root ? result : withValue(result, [...path, key], id + stored.slice(root.length))
  }, event)
}

export const callIds: Harm = { watch, remedy }
