import type { EventDraft } from '../../log/events.ts'
import { type Format, replaceOp } from '../../log/formats.ts'
import { versionOfPrompt } from '../format/copies.ts'
import { gapMessage, isDropMark, markEvent } from '../format/drop-record.ts'
import { bodyOf, withBody } from '../format/dropped-content.ts'
import { type Step, rangeOf } from '../format/tombstone.ts'
import type { InPlaceEdit } from './in-place.ts'

interface Write extends Step {
  readonly format: Format
  /** The write's id. */
  readonly id: string
}

/** The replacement that makes an edit, which is the write's `index`th. */
export function editEvent(edit: InPlaceEdit, index: number, write: Write): EventDraft {
  const sourceEventSeqs = edit.shadowed.map(({ seq }) => seq)
  const surfaceOp = replaceOp(write.format, rangeOf(sourceEventSeqs))
  return { ...contentOf(edit, index, write), surfaceOp, sourceEventSeqs }
}

function contentOf({ shadowed: [old], wanted }: InPlaceEdit, index: number, write: Write): EventDraft {
  const { format, id, turn, step } = write
  if (!old || !wanted || isDropMark(wanted.message))
    return markEvent(gapMessage(format, id, index, wanted !== undefined), { turn, step })
  // DSH lets a result be replaced only by one that repeats all of it but the output.
  if (old.type === 'tool/result')
    return { type: old.type, data: { ...old.data, message: withBody(old.message, bodyOf(wanted.message)) } }
  return { type: old.type, data: versionOfPrompt(wanted, { format, id, turn, seq: old.seq }) }
}
