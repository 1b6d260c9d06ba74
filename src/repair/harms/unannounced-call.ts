/** A tool call is announced by a reply, then started, then answered, and DSH 0.2 wants all three to agree. */
import type { SessionEvent } from '../../log/events.ts'
import { type Format, pluginSource } from '../../log/formats.ts'
import { members } from '../../log/json.ts'
import { messageOf, toolResultOf } from '../../log/messages.ts'
import { show } from '../../log/problem.ts'
import { isNotStartedCloser } from '../../log/rules/closers.ts'
import { Turns } from '../../log/rules/turns.ts'
import { added, withData } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

const remedy: Remedy = ({ events, format }, note) => {
  const open = new Turns()
  /** Nothing may come between a call and its result. */
  const held: SessionEvent[] = []

  const fixOne = (event: SessionEvent): SessionEvent[] => {
    const { type, seq } = event
    const fix = (message: string): void => note({ kind: 'tool-call', seq, message })
    const data = members(event.data)
    if (type === 'tool/call') {
      const { name, arguments: args } = open.calls.get(data.callId)?.block ?? data
      if (name === data.name && args === data.arguments) return [event]
      fix(`start tool call ${show(data.callId)} as the reply announced it`)
      return [withData(event, { name, arguments: args })]
    }
    const message = type === 'tool/result' && event.surfaceOp === 'append' ? messageOf(event) : undefined
    const callId = message && toolResultOf(message)?.callId
    if (callId === undefined) return [event]
    const call = open.calls.get(callId)
    if (!call) {
      fix(`keep the result of ${show(callId)}, for which no call is waiting, as a plain message`)
      held.push(asPlainMessage(event, format))
      return []
    }
    if (call.startSeq !== undefined || isCloser(event, callId, format)) return [event]
    fix(`add the start of tool call ${show(callId)}, which has a result; later seqs move up`)
    const { turn, step } = data
    const start = { turn, step, callId, name: call.block.name, arguments: call.block.arguments }
    return [added({ type: 'tool/call', data: start }, event), event]
  }

  const fixed = events.flatMap((event) => {
    const fixed = fixOne(event)
    open.accept(event)
    return open.calls.size === 0 && held.length > 0 ? [...fixed, ...held.splice(0)] : fixed
  })
  return fixed.concat(held)
}

function isCloser(event: SessionEvent, callId: string, { wrapsToolResults }: Format): boolean {
  const message = messageOf(event)
  const unwrapped = wrapsToolResults && message ? { ...message, ...toolResultOf(message) } : message
  return isNotStartedCloser(withData(event, { message: unwrapped }), callId)
}

function asPlainMessage(event: SessionEvent, format: Format): SessionEvent {
  const message = messageOf(event)
  const output = (message && toolResultOf(message)?.content) ?? []
  const content = [{ type: 'text', text: 'The result of an earlier tool call:' }, ...output]
  const data = { id: message?.id, role: 'user', content, source: pluginSource(format, 'tool-result') }
  return { type: 'user/message', seq: event.seq, time: event.time, data, surfaceOp: 'append' }
}

export const unannouncedCall: Harm = { remedy }
