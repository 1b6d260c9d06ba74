import type { SessionEvent } from '../events.ts'
import { replacedRange } from '../formats.ts'
import { type JsonObject, hasExactly, isInteger, isObject, members } from '../json.ts'

/**
 * The first DSH releases wrote v0 messages with no id and no wrapper. Like DSH, we give them today's shape
 * as they are read, with the ids that DSH makes up for them.
 */
export class EarlyRows {
  readonly #sessionId: string
  /** A rewritten tool result takes its id from the result that it replaces. */
  readonly #rewrittenIds = new Map<number, string>()

  constructor(sessionId: string) {
    this.#sessionId = sessionId
  }

  modernise(event: SessionEvent): SessionEvent {
    const { data } = event
    if (!isObject(data)) return event
    switch (event.type) {
      case 'steering/message': {
        const { turn, message, ...bare } = data
        const isWrapped = hasExactly(data, 'turn', 'message') && isObject(message)
        // A malformed one keeps its type, and rule S13 refuses that.
        if (!isInteger(turn) || !(isWrapped || hasExactly(data, 'turn', 'content', 'source'))) return event
        return { ...event, type: 'user/message', data: message ?? this.#userMessage(event, bare) }
      }
      case 'user/message':
        if ('id' in data || 'role' in data || 'message' in data) return event
        return { ...event, data: this.#userMessage(event, data) }
      case 'assistant/message':
        return 'message' in data || !('provenance' in data) ? event : this.#reply(event, data)
      case 'tool/result':
        return 'message' in data || !('isError' in data) ? event : this.#toolResult(event, data)
      default:
        return event
    }
  }

  #idAt(seq: number): string {
    return this.#rewrittenIds.get(seq) ?? `legacy-message:${this.#sessionId}:${seq}`
  }

  #userMessage(event: SessionEvent, bare: JsonObject): JsonObject {
    return { ...bare, id: this.#idAt(event.seq), role: 'user' }
  }

  #reply(event: SessionEvent, { content, provenance, ...rest }: JsonObject): SessionEvent {
    const source = { ...members(provenance), kind: 'model' }
    return {
      ...event,
      data: { ...rest, message: { id: this.#idAt(event.seq), role: 'assistant', content, source } },
    }
  }

  #toolResult(event: SessionEvent, { callId, content, isError, ...rest }: JsonObject): SessionEvent {
    const replaced = replacedRange(event)
    if (replaced) this.#rewrittenIds.set(event.seq, this.#idAt(replaced.start))
    const message = {
      id: this.#idAt(event.seq),
      role: 'user',
      content: [{ type: 'tool-result', toolCallId: callId, content, isError }],
      source: { kind: 'tool', callId },
    }
    return { ...event, data: { ...rest, message } }
  }
}
