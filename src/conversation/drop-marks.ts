import { toolResultOf } from '../log/messages.ts'
import type { History } from '../recall/tree/history.ts'

/** Where the conversation of now shows that something was dropped. */
export interface DropMark {
  readonly kind: 'turn' | 'output' | 'attachment'
  /** With `attachment`, what puts it back. */
  readonly messageId: string
  readonly attachment?: number
  /** The seq of that message. */
  readonly seq: number
  /** For a tool's result: the id of its call, as the original has it. */
  readonly callId?: string
}

/** In the order of the log. What is dropped within a dropped turn, or in another attempt, has no mark. */
export function dropMarksOf(history: History): DropMark[] {
  const { visibility } = history
  if (visibility.drops.isUnused) return []
  const path = visibility.pathBefore(Infinity)
  return visibility.drops.inForce.flatMap(({ seq, attachment }): DropMark[] => {
    const message = history.messageAt(seq)
    const callId = message && toolResultOf(message)?.callId
    const kind = attachment !== undefined ? 'attachment' : callId === undefined ? 'turn' : 'output'
    const isShown =
      kind === 'turn'
        ? path.has(seq) && !visibility.isCut(seq)
        : visibility.stands(seq) && (kind === 'output' || !visibility.drops.ofMessage(seq)?.output)
    if (!message || !isShown) return []
    return [
      {
        kind,
        messageId: message.id,
        seq,
        ...(attachment !== undefined && { attachment }),
        ...(callId !== undefined && { callId }),
      },
    ]
  })
}
