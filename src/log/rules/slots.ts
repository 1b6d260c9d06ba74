import { type JsonObject, items, members } from '../json.ts'

const NO_SLOTS: readonly unknown[] = []

/** For the event types that hold a list of messages without putting them on the surface, the key of that list. */
export function messageListKey(type: unknown): string | undefined {
  if (type === 'agent/inbox/spliced') return 'inserted'
  return type === 'session/title-llm-request' ? 'messages' : undefined
}

/** Every place in a row where format v4 expects a message. */
export function messageSlots(type: unknown, data: unknown): readonly unknown[] {
  switch (type) {
    case 'user/message':
      return [data]
    case 'system/message':
    case 'developer/message':
    case 'assistant/message':
    case 'tool/result':
      return [members(data).message]
    default: {
      const key = messageListKey(type)
      return key === undefined ? NO_SLOTS : items(members(data)[key])
    }
  }
}

export function sourceOf(message: unknown): JsonObject {
  return members(members(message).source)
}
