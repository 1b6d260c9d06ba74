/** A model may open a reasoning block and put nothing in it. DSH sends that back, and strict gateways refuse it. */
import type { Block, Message, SessionEvent } from '../../log/events.ts'
import { items, members } from '../../log/json.ts'
import { isReply, messageOf } from '../../log/messages.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import { withValue } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'
import { REFUSED, watchRequest } from '../request.ts'

/**
 * The index of an empty reasoning block that can go, or -1. One that is signed, or that comes with a tool call, must
 * stay, because the provider demands it back.
 */
function emptyBlockIn({ content, source }: Message): number {
  const isEmpty = (block: Block, index: number): boolean => {
    if (block.type !== 'reasoning' || block.text !== '') return false
    return Object.keys(members(items(members(source.replayState).blocks)[index])).length <= 1
  }
  const index = content.findIndex(isEmpty)
  return index < 0 || content.some(({ type }) => type === 'tool-call') ? -1 : index
}

export function hasEmptyReasoning({ message }: SurfaceNode): boolean {
  return emptyBlockIn(message) >= 0
}

const watch = watchRequest(Rule.emptyReasoning, {
  node: (node) => hasEmptyReasoning(node) && `the model gets an empty reasoning block, ${REFUSED}`,
})

const remedy: Remedy = ({ events }, note) =>
  events.map((event): SessionEvent => {
    const message = isReply(event) ? messageOf(event) : undefined
    const index = message ? emptyBlockIn(message) : -1
    if (!message || index < 0) return event
    note({
      kind: 'empty-reasoning',
      seq: event.seq,
      message: 'take the empty reasoning block out of the reply',
    })
    const fixed = withValue(event, ['data', 'message', 'content', index], undefined)
    // The provider's own record of the reply has an entry for each block.
    const hasEntry = items(members(message.source.replayState).blocks).length > index
    return hasEntry
      ? withValue(fixed, ['data', 'message', 'source', 'replayState', 'blocks', index], undefined)
      : fixed
  })

export const emptyReasoning: Harm = { watch, remedy }
