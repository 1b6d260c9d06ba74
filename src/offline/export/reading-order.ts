import type { Said } from '../parts.ts'
import type { Conversation, Entry, Replaced } from './conversation.ts'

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

const CHANGE_TITLES: Record<Replaced['kind'], string> = {
  recall: 'Recall',
  undo: 'Undo',
  compaction: 'Compaction',
  cut: 'Cut',
  edit: 'Edit',
  rewrite: 'Rewrite',
}
const ROLE_TITLES: Record<Said['role'], string> = {
  user: 'User',
  assistant: 'Assistant',
  tool: 'Tool result',
  context: 'Context',
  system: 'System',
}

export function titleOf({ role, replaces }: Entry): string {
  return replaces && replaces.kind !== 'rewrite' ? CHANGE_TITLES[replaces.kind] : ROLE_TITLES[role]
}

/** It only marks a removal: its text, if it has any, is for the model. */
export function isMarker({ replaces }: Entry): boolean {
  return replaces?.kind === 'recall' || replaces?.kind === 'undo' || replaces?.kind === 'cut'
}
