/** A reply can hold a tool call with no name, which every later request sends again. Its stream often has the name. */
import { asString, isText, members } from '../../log/json.ts'
import { toolCallsOf } from '../../log/messages.ts'
import { show } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import { withData } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'
import { REFUSED, watchRequest } from '../request.ts'
import { callsIn, setCallValues, streamedValues } from '../streamed-calls.ts'

export function hasNamelessCall({ type, message }: SurfaceNode): boolean {
  return type === 'assistant/message' && toolCallsOf(message).some(({ name }) => name === '')
}

const watch = watchRequest(Rule.namedCalls, {
  node: (node) => hasNamelessCall(node) && `the model gets a tool call with no name, ${REFUSED}`,
})

const remedy: Remedy = ({ events }, note) => {
  const fixed = [...events]
  // By now each call has an id of its own, which only copies of it repeat.
  const starts = Map.groupBy(
    events.filter(({ type }) => type === 'tool/call'),
    ({ data }) => members(data).callId,
  )
  const found = new Map<unknown, string>()
  for (const reply of events) {
    const calls = reply.type === 'assistant/message' ? callsIn(reply) : []
    if (calls.every(({ block }) => isText(block.name))) continue
    const streamed = streamedValues(events, reply.seq, 'name')
    const names = calls.map(({ block }, order) => {
      if (isText(block.name)) return block.name
      const start = starts.get(block.id)?.find(({ seq }) => seq > reply.seq)
      const name =
        streamed[order] ?? found.get(block.id) ?? (asString(members(start?.data).name) || 'unknown')
      found.set(block.id, name)
      note({
        kind: 'call-name',
        seq: reply.seq,
        message: `give the name ${show(name)} to a tool call that has none`,
      })
      if (start) fixed[start.seq] = withData(start, { name })
      return name
    })
    setCallValues(fixed, reply.seq, 'name', names)
  }
  return fixed
}

export const callNames: Harm = { watch, remedy }
