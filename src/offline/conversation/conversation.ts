/**
 * A log as people read it: what `history`, `search` and `export` are made of. It is built from surface messages,
 * titles and the ends of turns alone, so queued copies, commands' arguments and to-do lists cannot reach them.
 */
import type { SessionHeader } from '../../log/events.ts'
import type { Replacement } from '../../recall/tree/replacements.ts'
import type { Visibility } from '../../recall/tree/visibility.ts'
import type { Said } from '../read/parts.ts'
import type { Turn } from './turns.ts'

/** A `cut` takes turns out of the middle. Another plugin's cut to the end is a `recall`. */
export type ChangeKind = 'recall' | 'undo' | 'compaction' | 'cut' | 'edit'

export interface Change {
  readonly seq: number
  readonly kind: ChangeKind
  /** The plugin that wrote it; `dsh` for DSH's own compaction. */
  readonly writer: string
}

/** A message, or a change to the model's history. The copies that a recall stores are no entries. */
export interface Entry {
  readonly seq: number
  readonly time: number
  readonly id: string
  /** A `rewrite` is DSH's new version of a message, such as a pruned tool result. */
  readonly kind: 'message' | 'rewrite' | ChangeKind
  readonly role: Said['role']
  /** It is part of the conversation of now. */
  readonly visible: boolean
  /** Left out where it is not visible, unless recalled text was asked for. */
  readonly said?: Said
  /** The system prompt, or context that DSH or we add unasked. */
  readonly isBoilerplate: boolean
  /** Set unless it is a plain message. */
  readonly replaces?: Replaced
}

export interface Replaced {
  readonly writer: string
  /** How many nodes of the surface it replaced. */
  readonly count: number
  /** The first and last seq of the stretch that it is about. A summary's begins where the summary within it ended. */
  readonly first: number
  readonly last: number
}

/** An entry's time on the surface. One that a recall gave back has a further stay, from that tombstone on. */
export interface Stay {
  readonly entry: number
  readonly from: number
  until?: number
  /** Stays that overlap stand in the order of their origins. */
  readonly origin: number
  /** The model gets it. An empty message it does not. */
  readonly isSent: boolean
}

export interface Conversation {
  readonly header: SessionHeader
  readonly title: string | null
  readonly includesRecalled: boolean
  /** In the order of the log. */
  readonly entries: readonly Entry[]
  readonly turns: readonly Turn[]
  readonly stays: readonly Stay[]
  /** By the seq of a message and the index among its images, the seq at which DSH stopped sending that image. */
  readonly offloads: ReadonlyMap<number, ReadonlyMap<number, number>>
  readonly visibility: Visibility
}

/** Undefined for a rewrite: it is the same message still. */
export function changeOf({ seq, kind, writer }: Replacement): Change | undefined {
  if (kind === 'rewrite') return undefined
  if (kind !== 'summary') return { seq, kind, writer }
  return { seq, kind: 'compaction', writer: writer === 'compact-checkpoint' ? 'dsh' : writer }
}

/** It only marks a removal: its text, if it has any, is for the model. */
export function isMarker({ kind }: Pick<Entry, 'kind'>): boolean {
  return kind === 'recall' || kind === 'undo' || kind === 'cut'
}

/** It is something that was said, and no bookkeeping. */
export function isSpoken(entry: Pick<Entry, 'kind' | 'isBoilerplate'>): boolean {
  return !entry.isBoilerplate && entry.kind !== 'rewrite' && !isMarker(entry)
}
