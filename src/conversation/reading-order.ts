import { type Conversation, type Entry, isMarker, isSpoken } from './conversation.ts'
import { type Ending, isEventful } from './turns.ts'

/** The end of a turn that failed, was stopped or was cut off. */
export interface BadEnd extends Ending {
  readonly kind: 'end'
  readonly visible: boolean
}

export type Passage = Entry | BadEnd

/**
 * The conversation as people read it: each message once, an edit in its original's place, a notice for each change,
 * and a line for each turn that did not complete.
 */
export function readingOrder({ entries, turns, visibility, includesRecalled }: Conversation): Passage[] {
  const ends = turns
    .filter(isEventful)
    .flatMap(({ end }): BadEnd | [] =>
      end && end.reason !== 'completed'
        ? { ...end, kind: 'end', visible: visibility.isVisible(end.seq) }
        : [],
    )
  return [...entries.filter((entry) => isSpoken(entry) || isMarker(entry)), ...ends]
    .filter(({ visible }) => visible || includesRecalled)
    .sort((a, b) => placeOf(a) - placeOf(b))
}

/** An edit, a cut and the drop of a turn stand where the message was that they are about. */
function placeOf(passage: Passage): number {
  if (passage.kind === 'drop') return passage.parts?.find(({ kind }) => kind === 'turn')?.seq ?? passage.seq
  return ((passage.kind === 'edit' || passage.kind === 'cut') && passage.replaces?.first) || passage.seq
}

const HEADINGS = {
  user: 'User',
  assistant: 'Assistant',
  tool: 'Tool result',
  context: 'Context',
  system: 'System',
  recall: 'Recall',
  undo: 'Undo',
  compaction: 'Compaction',
  cut: 'Cut',
  drop: 'Drop',
  'put-back': 'Put back',
}

export function headingOf({ kind, role }: Entry): string {
  if (kind === 'edit') return `${HEADINGS[role]}, edited`
  return HEADINGS[kind === 'message' || kind === 'rewrite' ? role : kind]
}
