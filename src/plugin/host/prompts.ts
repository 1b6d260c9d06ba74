import { messageOf } from '../../log/messages.ts'
import type { History } from '../../recall/history.ts'
import type { ListedPrompt } from '../protocol.ts'

/** Every human message that can be recalled, newest first. */
export function listPrompts(history: History): ListedPrompt[] {
  return history.visibility.prompts.toReversed().map(({ seq, id }) => {
    const event = history.eventAt(seq)
    return { id, content: (event && messageOf(event)?.content) ?? [] }
  })
}
