/** Our tombstone: the one shape that DSH loads, compacts and upgrades. docs/tombstone.md has the reasons. */
import type { Block, EventDraft, Message } from '../log/events.ts'
import { type Format, type NodeRange, pluginSource, replaceOp } from '../log/formats.ts'
import { producerOf, textOf } from '../log/messages.ts'

export const PLUGIN_NAME = 'dsh-recall-kit'

export type Action = 'recall' | 'undo'

// Stored logs are read by these strings, so they are part of the format and never change.
const SUMMARIES: Record<Action, string> = { recall: 'Recalled message', undo: 'Restored messages' }
export const CARRY_OPENING = '<quoted-transcript>'

const NOTHING_TO_DO = '<system-reminder>There is nothing to act on here.</system-reminder>'
const FILES_MAY_DIFFER =
  '<system-reminder>Files may have changed since the messages above. Read them again before you rely on them.</system-reminder>'

/** What the model sees of a tombstone with no carry. It cannot be empty: strict providers refuse that. */
export function markerLine(ranTools: boolean): Block[] {
  return [{ type: 'text', text: ranTools ? FILES_MAY_DIFFER : NOTHING_TO_DO }]
}

export interface TombstoneParts {
  /** Unique in the log; the message's id is `recall-<id>`. */
  readonly id: string
  readonly action: Action
  readonly target: number
  /** The seqs of the nodes to replace, in surface order. */
  readonly shadowed: readonly number[]
  readonly content: readonly Block[]
}

/** DSH's upgrade refuses any further key, and renumbers seqs only where it knows of them. */
export function tombstoneEvent(
  format: Format,
  { id, action, target, shadowed, content }: TombstoneParts,
): EventDraft {
  const source = { ...pluginSource(format, PLUGIN_NAME), form: 'notice', summary: SUMMARIES[action] }
  return {
    type: 'user/message',
    surfaceOp: replaceOp(format, rangeOf(shadowed)),
    sourceEventSeqs: [target, ...shadowed.filter((seq) => seq !== target)],
    data: { id: `recall-${id}`, role: 'user', content, source },
  }
}

/** DSH's context meter falls only if this event comes directly before the replacement. */
export function pruneEvent(shadowed: readonly number[], tokens: number): EventDraft {
  return {
    type: 'compaction/prune',
    data: { shadowedRange: rangeOf(shadowed), shadowedSeqs: shadowed, shadowedTokenCount: tokens },
  }
}

/** What a replacing message of ours did; undefined if it is not ours. */
export function actionOf(message: Message): Action | undefined {
  if (producerOf(message) !== PLUGIN_NAME) return undefined
  return message.source.summary === SUMMARIES.undo ? 'undo' : 'recall'
}

export function hasCarry(message: Message): boolean {
  return actionOf(message) !== undefined && textOf(message.content.slice(0, 1)).includes(CARRY_OPENING)
}

export function rangeOf(shadowed: readonly number[]): NodeRange {
  const [start] = shadowed
  const end = shadowed.at(-1)
  if (start === undefined || end === undefined) throw new RangeError('a replacement needs a node to replace')
  return { start, end }
}
