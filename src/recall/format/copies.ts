/** Messages that come back, written again in steps as DSH's loop writes them. */
import type { Block, EventDraft, Message } from '../../log/events.ts'
import { type Format, pluginSource } from '../../log/formats.ts'
import { producerOf, toolCallsOf } from '../../log/messages.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import { newCallId } from './call-ids.ts'
import { PLUGIN_NAME, copyId, isCopyId } from './tombstone.ts'

type Wanted = Pick<SurfaceNode, 'type' | 'message' | 'data'>

/**
 * The sources that are safe to repeat in a copy. DSH may act on a message of any other source: a second `goal` round,
 * for example, breaks `/goal`. A copy of such a message gets our source instead.
 */
const REPEATABLE_SOURCES = new Set([
  'user',
  'compact-checkpoint',
  'runtime-context',
  'agent-instructions',
  'skill-catalog',
  'user-question-reply',
])

/** The calls that have been copied so far. Some providers use one id again in each reply. */
type NewCallIds = { readonly old: string; readonly id: string }[]

export interface CopyOptions {
  readonly format: Format
  /** The write's id. */
  readonly id: string
  /** The open turn. Its first step is open too. */
  readonly turn: number
  /** The seq that the first event gets. */
  readonly seq: number
}

/** The copies, and the end of the last step. Each call in `messages` must have its result before the next reply. */
export function copyEvents(messages: readonly Wanted[], options: CopyOptions): EventDraft[] {
  const { format, turn } = options
  const events: EventDraft[] = []
  const callSeqs = new Map<string | undefined, number>()
  const newCallIds: NewCallIds = []
  let at = { turn, step: 1 }
  let hasReply = false

  for (const wanted of messages) {
    const { type, data } = wanted
    const message = copyOf(wanted, options, newCallIds)
    if (type === 'tool/result') {
      const callSeq = callSeqs.get(message.source.callId)
      // A result with no call cites nothing, which the check before the append refuses.
      const sourceEventSeqs = callSeq === undefined ? [] : [callSeq]
      callSeqs.delete(message.source.callId)
      // The page draws the card from `meta`. `error` is left out: the upgrade allows some codes only on DSH's own results.
      const meta = data?.meta !== undefined && { meta: data.meta }
      events.push({ type, data: { ...at, message, ...meta }, surfaceOp: 'append', sourceEventSeqs })
      continue
    }
    if (hasReply && callSeqs.size === 0) {
      events.push({ type: 'step/end', data: at })
      at = { turn, step: at.step + 1 }
      events.push({ type: 'step/start', data: at })
      hasReply = false
    }
    if (type === 'user/message') {
      events.push({ type, data: message, surfaceOp: 'append' })
      continue
    }
    if (type === 'system/message') {
      events.push({ type, data: { ...at, message }, surfaceOp: 'append' })
      continue
    }
    hasReply = true
    const stream = !format.hasChunkEvents && { stream: [] }
    events.push({ type, data: { ...at, message, ...stream }, surfaceOp: 'append' })
    for (const { id: callId, ...call } of toolCallsOf(message)) {
      callSeqs.set(callId, options.seq + events.length)
      events.push({ type: 'tool/call', data: { ...at, callId, ...call } })
    }
  }
  return [...events, { type: 'step/end', data: at }]
}

/** A prompt in another version, to take the place of the one on the surface. */
export function versionOfPrompt(prompt: Wanted, options: CopyOptions): Message {
  return copyOf(prompt, options, [])
}

function copyOf(
  { type, message }: Wanted,
  { format, id, seq }: CopyOptions,
  newCallIds: NewCallIds,
): Message {
  const copy = {
    ...(format.wrapsToolResults ? withNewCallIds(message, seq, newCallIds) : message),
    id: copyId(id, message.id),
  }
  const keepsSource = type !== 'user/message' || REPEATABLE_SOURCES.has(producerOf(message))
  return keepsSource ? copy : { ...copy, source: pluginSource(format, PLUGIN_NAME) }
}

/**
 * Gives the message's tool calls new ids, or its result the new id of its call. The ids are numbered from `seq`. Each
 * copied call uses up at least one seq, so no later write can reach the same numbers.
 */
function withNewCallIds(message: Message, seq: number, newIds: NewCallIds): Message {
  const { id, source } = message
  const callId = source.kind === 'tool' && newIds.findLast(({ old }) => old === source.callId)?.id
  const content = message.content.map((block): Block => {
    if (block.type === 'tool-result' && callId) return { ...block, toolCallId: callId }
    if (block.type !== 'tool-call') return block
    const newId = newCallId(block.id, seq + newIds.length, isCopyId(id))
    newIds.push({ old: block.id, id: newId })
    return { ...block, id: newId }
  })
  return { ...message, content, source: callId ? { ...source, callId } : source }
}
