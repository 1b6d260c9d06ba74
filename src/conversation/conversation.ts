/**
 * A log as people read it. The page's routes, `history`, `search`, `list` and `export` are all made from this.
 * It is built only from surface messages, titles and turns. So text that a log holds elsewhere (in the queue, in a
 * command's arguments or in a to-do list) cannot reach a reader by accident.
 */
import type { SessionHeader } from '../log/events.ts'
import type { DroppedOfMessage } from '../recall/format/dropped-content.ts'
import type { DropChange } from '../recall/tree/drops.ts'
import type { Replacement } from '../recall/tree/replacements.ts'
import type { Visibility } from '../recall/tree/visibility.ts'
import type { Said } from './parts.ts'
import type { Offloads, Stay } from './stays.ts'
import type { ModelCall, Turn } from './turns.ts'

export interface Conversation {
  readonly header: SessionHeader
  /** Never made of words that were taken out, unless `includesRecalled`. */
  readonly title: string | null
  readonly includesRecalled: boolean
  /** In the order of the log. `readingOrder` gives the order in which to show them. */
  readonly entries: readonly Entry[]
  /** The turns of every attempt, without the ones that only hold a recall. */
  readonly turns: readonly Turn[]
  /** What the session has cost: the calls of every attempt, and those of compactions. */
  readonly calls: readonly ModelCall[]
  /** When the model had each entry. Empty unless the reader was given the fold's changes. */
  readonly stays: readonly Stay[]
  readonly offloads: Offloads
  readonly visibility: Visibility
}

/** A `cut` takes turns out of the middle. Another plugin's cut to the end is a `recall`. */
export type ChangeKind = 'recall' | 'undo' | 'compaction' | 'cut' | 'edit' | 'drop' | 'put-back'

/** An event that changed what the model gets. */
export interface Change {
  readonly seq: number
  readonly kind: ChangeKind
  /** The plugin that wrote it; `dsh` for DSH's own compaction. */
  readonly writer: string
}

/** A message, or a change to the model's history. The copies that a recall stores get no entries. */
export interface Entry {
  readonly seq: number
  readonly time: number
  readonly id: string
  /** A `rewrite` is DSH's new version of a message, such as a pruned tool result. */
  readonly kind: 'message' | 'rewrite' | ChangeKind
  readonly role: Said['role']
  /** Whether it is part of the current conversation. A drop is, for as long as it keeps a turn out of it. */
  readonly visible: boolean
  /** Absent if the entry is not visible, unless recalled text was asked for. */
  readonly said?: Said
  /** True for the system prompt, and for context that DSH or we add without being asked. */
  readonly isBoilerplate: boolean
  /** What has been dropped of this message. Unless recalled text was asked for, `said` has a line in its place. */
  readonly dropped?: DroppedOfMessage
  /** For a drop or a put-back: what it names. */
  readonly parts?: readonly DroppedPart[]
  /** Absent for a plain message. */
  readonly replaces?: Replaced
}

/** A turn, by the seq of its prompt; a tool's output; or one attachment of the message at `seq`. */
export interface DroppedPart extends DropChange {
  readonly kind: 'turn' | 'output' | 'attachment'
}

export interface Replaced {
  readonly writer: string
  /** How many nodes of the surface it replaced. */
  readonly count: number
  /**
   * The first and last seq of the part of the log that it is about. If a summary includes an earlier summary, its
   * part begins where that one's ended.
   */
  readonly first: number
  readonly last: number
}

/** Undefined for a rewrite, which people take to be the same message. */
export function changeOf({ seq, kind, writer }: Replacement): Change | undefined {
  if (kind === 'rewrite' || kind === 'restatement') return undefined
  if (kind !== 'summary') return { seq, kind, writer }
  return { seq, kind: 'compaction', writer: writer === 'compact-checkpoint' ? 'dsh' : writer }
}

/** The change that hides the event at `seq`. A cut or a drop comes before a recall, because no undo would bring the event back. */
export function removedBy(visibility: Visibility, seq: number): Change | undefined {
  const editSeq = visibility.editOf(visibility.appendedOf(seq)) ?? seq
  const edit = editSeq === seq ? undefined : visibility.replacementAt(editSeq)
  const remover = visibility.takenOutBy(seq) ?? visibility.removerOf(seq) ?? edit
  return remover && changeOf(remover)
}

/** Whether the entry only marks where something was removed. Its text, if it has any, is meant for the model. */
export function isMarker({ kind }: Pick<Entry, 'kind'>): boolean {
  return kind === 'recall' || kind === 'undo' || kind === 'cut' || kind === 'drop' || kind === 'put-back'
}

/** Such as "dropped the turn at 22, put back the output at 30". */
export function describeParts(parts: readonly DroppedPart[]): string {
  const describe = ({ dropped, kind, seq, attachment }: DroppedPart): string =>
    `${dropped ? 'dropped' : 'put back'} ${kind === 'attachment' ? `attachment ${attachment} of` : `the ${kind} at`} ${seq}`
  return parts.map(describe).join(', ')
}

/** Whether the entry is something that was said, as opposed to bookkeeping. */
export function isSpoken(entry: Pick<Entry, 'kind' | 'isBoilerplate'>): boolean {
  return !entry.isBoilerplate && entry.kind !== 'rewrite' && !isMarker(entry)
}
