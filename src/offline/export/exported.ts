/** A conversation as it may leave the machine. Every format is written from this, so none can forget to mask. */
import { type Conversation, type Entry, isMarker } from '../../conversation/conversation.ts'
import type { Problem } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import { PLUGIN_NAME } from '../../recall/format/tombstone.ts'
import { Masker } from '../secrets/masker.ts'
import { count } from '../words.ts'

export interface ExportChoices {
  /** Without this, credentials are masked. */
  readonly showSecrets?: boolean
  /** Without this, a web page has no text of the system prompt or of what DSH adds by itself, such as `AGENTS.md`. */
  readonly includeContext?: boolean
}

export interface Exported extends Conversation {
  /** The ids of the credentials that are masked. */
  readonly masked: readonly string[]
  readonly isIncomplete: boolean
}

export const MAY_HOLD_RECALLED = 'Messages may be missing, and some that were recalled may be in it.'
export const INCOMPLETE = `This export is incomplete: part of the log could not be read. ${MAY_HOLD_RECALLED}`

export function prepare(
  conversation: Conversation,
  problems: readonly Problem[],
  choices: ExportChoices,
  canHoldContext: boolean,
): Exported {
  const { header, title, turns } = conversation
  const entries = conversation.entries.map((entry) =>
    isContext(entry) && !(canHoldContext && choices.includeContext) ? { ...entry, said: undefined } : entry,
  )
  const masker = new Masker(choices)
  // The title comes last, so that a key which it has cut short is known by then.
  const texts = masker.value({ entries, turns, header, title })
  return { ...conversation, ...texts, masked: [...masker.ids], isIncomplete: problems.some(isLoss) }
}

/** The system prompt or what DSH adds by itself, in any version of it. Our own fixed lines are neither. */
export function isContext(entry: Entry): boolean {
  if (isMarker(entry) || entry.said?.from === PLUGIN_NAME) return false
  return (
    entry.isBoilerplate || entry.role === 'system' || (entry.role === 'context' && entry.kind === 'rewrite')
  )
}

export function describeMasked({ masked }: Exported): string {
  return `${count(masked.length, 'credential')} masked`
}

/** Nobody knows what a torn frame held, although DSH opens the log without it. */
function isLoss({ lost, rule, byteOffset }: Problem): boolean {
  return lost === true || (rule === Rule.wholeTail && byteOffset !== undefined)
}
