/** Takes dropped outputs and attachments out of the events that DSH draws. */
import type { DropMark } from '../../../conversation/drop-marks.ts'
import type { Block, SessionEvent } from '../../../log/events.ts'
import { members } from '../../../log/json.ts'
import { messageOf, toolResultOf } from '../../../log/messages.ts'
import { attachmentsOf, bodyOf, withBody, withoutDropped } from '../../../recall/format/dropped-content.ts'
import type { FeedEntry } from './assembly.ts'

export class DroppedParts {
  readonly #bySeq: Map<number, DropMark[]>
  readonly #byCall: Map<string | undefined, DropMark[]>

  constructor(marks: readonly DropMark[]) {
    this.#bySeq = Map.groupBy(marks, ({ seq }) => seq)
    this.#byCall = Map.groupBy(marks, ({ callId }) => callId)
    this.#byCall.delete(undefined)
  }

  /** The mark that takes the place of the prompt at `seq`, if its turn is dropped. */
  turnAt(seq: number): DropMark | undefined {
    return this.#bySeq.get(seq)?.find(({ kind }) => kind === 'turn')
  }

  /** Gives the same entry if nothing is dropped of it. */
  without(entry: FeedEntry): FeedEntry {
    const { event } = entry
    const message = this.#bySeq.size > 0 && messageOf(event)
    if (!message) return entry
    // When DSH prunes a result, it stores the shorter version as a replacement with the same call id.
    const marks =
      typeof event.surfaceOp === 'object'
        ? this.#byCall.get(toolResultOf(message)?.callId)
        : this.#bySeq.get(event.seq)
    if (!marks) return entry
    const shown = withBody(message, keptOf(bodyOf(message), marks))
    // A result's `meta`, and on DSH 0.1.0 the entry's `view`, hold the output again, in the form that its card draws.
    const data =
      event.type === 'tool/result' ? { ...members(event.data), message: shown, meta: undefined } : shown
    return { ...entry, view: undefined, event: { ...event, data } as SessionEvent }
  }
}

/** An attachment leaves no line here, since DSH would draw that as a part of the prompt's text. */
function keptOf(body: readonly Block[], marks: readonly DropMark[]): readonly Block[] {
  if (marks.some(({ kind }) => kind === 'output'))
    return withoutDropped(body, { output: true, attachments: [] })
  const gone = attachmentsOf(body).filter(({ index }) => marks.some(({ attachment }) => attachment === index))
  return body.filter((block) => !gone.some((attachment) => attachment.block === block))
}

/** The attachments that a row still has, each with the number that it has in the stored message. */
export function numberedAttachments(
  kept: readonly Block[],
  marks: readonly DropMark[],
): ReturnType<typeof attachmentsOf> {
  // The marks are in ascending order, so each one that lies at or before an attachment moves it up by one.
  return attachmentsOf(kept).map(({ block, index }) => ({
    block,
    index: marks.reduce((at, { attachment = Infinity }) => (attachment <= at ? at + 1 : at), index),
  }))
}
