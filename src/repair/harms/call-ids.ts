/** Some providers send a tool call with no id, or two calls with one. DSH runs them, and then refuses the log. */
import type { SessionEvent } from '../../log/events.ts'
import { replacedRange } from '../../log/formats.ts'
import { type JsonObject, asString, isText, items, members } from '../../log/json.ts'
import { messageSlot } from '../../log/messages.ts'
import { show } from '../../log/problem.ts'
import { sourceOf } from '../../log/rules/slots.ts'
import { type Path, editStream, withData, withValue } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

interface Call {
  readonly block: JsonObject
  readonly id: string
  startSeq?: number
}

const remedy: Remedy = ({ events, format }, note) => {
  const fixed = [...events]
  /** Those of the open step that have no result yet, in the order of their announcement. */
  let calls: Call[] = []
  const resultIds = new Map<number | undefined, string>()
  const innerId: Path = format.wrapsToolResults ? ['content', 0, 'toolCallId'] : ['toolCallId']

  const announce = ({ seq, data }: SessionEvent): void => {
    const ids: string[] = []
    items(members(members(data).message).content)
      .map(members)
      .forEach((block, index) => {
        if (block.type !== 'tool-call') return
        const isSound = isText(block.id) && !calls.some(({ id }) => id === block.id)
        const id = isSound ? asString(block.id) : `${asString(block.id) || 'call'}_${seq}_${index}`
        calls.push({ block, id })
        ids.push(id)
        if (isSound) return
        const what = isText(block.id) ? `repeats the id ${show(block.id)}` : 'has no id'
        note({ kind: 'call-id', seq, message: `give the id ${id} to a tool call that ${what}` })
        fixed[seq] = withValue(fixed[seq] as SessionEvent, ['data', 'message', 'content', index, 'id'], id)
      })
    if (fixed[seq] !== events[seq]) editStream(fixed, seq, (records) => withIds(records, ids))
  }
  const named = (id: unknown): Call[] => calls.filter(({ block }) => asString(block.id) === asString(id))

  for (const event of events) {
    const { type, seq, sourceEventSeqs } = event
    const data = members(event.data)
    if (type.startsWith('step/') || type.startsWith('turn/')) calls = []
    else if (type === 'assistant/message') announce(event)
    else if (type === 'tool/call') {
      const waiting = named(data.callId).filter(({ startSeq }) => startSeq === undefined)
      const call = waiting.find(({ block }) => block.arguments === data.arguments) ?? waiting[0]
      if (call) call.startSeq = seq
      if (call && call.id !== data.callId) fixed[seq] = withData(event, { callId: call.id })
    } else if (type === 'tool/result') {
      const { callId } = sourceOf(messageSlot(event))
      const waiting = event.surfaceOp === 'append' ? named(callId) : []
      const call = waiting.find(({ startSeq }) => startSeq === sourceEventSeqs?.[0]) ?? waiting[0]
      calls = calls.filter((other) => other !== call)
      const id = call?.id ?? resultIds.get(replacedRange(event)?.start)
      if (id === undefined || id === callId) continue
      resultIds.set(seq, id)
      const paths = [['source', 'callId'], innerId]
      fixed[seq] = paths.reduce((result, path) => withValue(result, ['data', 'message', ...path], id), event)
    }
  }
  return fixed
}

/** The stream's tool calls come in the order of the reply's. */
function withIds(records: readonly unknown[], ids: readonly string[]): unknown[] {
  const idsByIndex = new Map<unknown, string | undefined>()
  return records.map((record) => {
    const at: Path = 'chunk' in members(record) ? ['chunk'] : []
    const { type, index, blockType, block } = members(members(record).chunk ?? record)
    const isCall = [type, blockType, members(block).type].some((name) =>
      asString(name).startsWith('tool-call'),
    )
    if (!isCall) return record
    if (!idsByIndex.has(index)) idsByIndex.set(index, ids[idsByIndex.size])
    if (type === 'block-start') return record
    return withValue(record, [...at, ...(block ? ['block'] : []), 'id'], idsByIndex.get(index))
  })
}

export const callIds: Harm = { remedy }
