import type { ChangeKind } from '../history.ts'
import type { Said } from '../parts.ts'
import type { Conversation, Entry } from './conversation.ts'

/** The conversation as people read it: each message once, an edit in its original's place, and a notice for each change. */
export function readingOrder({ entries, includesRecalled }: Conversation): Entry[] {
  const placeOf = ({ seq, origin, replaces }: Entry): number =>
    replaces?.kind === 'edit' || replaces?.kind === 'cut' ? origin : seq
  return entries
    .filter(
      ({ visible, replaces, isBoilerplate }) =>
        (visible || includesRecalled) && (replaces ? replaces.kind !== 'rewrite' : !isBoilerplate),
    )
    .sort((a, b) => placeOf(a) - placeOf(b))
}

const CHANGE_TITLES: Record<ChangeKind, string> = {
  recall: 'Recall',
  undo: 'Undo',
  compaction: 'Compaction',
  cut: 'Cut',
  edit: 'Edit',
}
const ROLE_TITLES: Record<Said['role'], string> = {
  user: 'User',
  assistant: 'Assistant',
  tool: 'Tool result',
  context: 'Context',
  system: 'System',
}

/** Undefined for a message, also for one that is a rewrite of another. */
export function changeMadeBy({ replaces }: Entry): ChangeKind | undefined {
  return replaces?.kind === 'rewrite' ? undefined : replaces?.kind
}

export function titleOf(entry: Entry): string {
  const change = changeMadeBy(entry)
  return change ? CHANGE_TITLES[change] : ROLE_TITLES[entry.role]
}

/** It only marks a removal: its text, if it has any, is for the model. */
export function isMarker({ replaces }: Entry): boolean {
  return replaces?.kind === 'recall' || replaces?.kind === 'undo' || replaces?.kind === 'cut'
}
