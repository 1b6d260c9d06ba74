/** What a person can ask for, and how each is put to the host. */
import type { NamedPart } from '../../../recall/format/drop-record.ts'
import {
  ROUTES,
  type Edited,
  type LivePreview,
  type Topic,
  type Unchecked,
  type Written,
} from '../../protocol.ts'
import { post, type Answer } from './api.ts'

export interface MessageAddress {
  readonly sessionId: string
  readonly messageId: string
}

export type Intent =
  | (MessageAddress & { readonly action: 'recall' | 'regenerate' | 'switch' })
  | (MessageAddress & { readonly action: 'edit'; readonly edited: Edited })
  | { readonly action: 'undo'; readonly sessionId: string; readonly boundary: number }
  | DropIntent

interface DropIntent {
  readonly action: 'drop' | 'putBack'
  readonly sessionId: string
  readonly items: readonly NamedPart[]
}

export function isDrop(intent: Intent): intent is DropIntent {
  return 'items' in intent
}

/** What the person has agreed to. */
export interface Consent {
  readonly preview: LivePreview
  readonly stopWork: boolean
}

export function previewOf(intent: Intent): Promise<Answer<LivePreview>> {
  return post(ROUTES.preview, targetOf(intent))
}

/** The host writes once, however often the returned function is called. */
export function writerOf(intent: Intent, { preview, stopWork }: Consent): () => Promise<Answer<Written>> {
  const { action } = intent
  const body = {
    ...targetOf(intent),
    ...(action === 'regenerate' && { resend: true }),
    ...(action === 'edit' && { resend: intent.edited }),
    expectLast: preview.last,
    stop: preview.running,
    discardQueued: preview.queued.length > 0,
    stopWork,
    // `randomUUID` is missing from a page that is served over plain HTTP.
    requestId: crypto.getRandomValues(new Uint32Array(4)).join('-'),
  }
  return () => post(action === 'edit' || action === 'regenerate' ? ROUTES.recall : ROUTES[action], body)
}

/** Recall and undo always ask. The others lose nothing, and ask only if more than the conversation is touched. */
export function asksAlways({ action }: Intent): boolean {
  return action === 'recall' || action === 'undo'
}

/**
 * Whether the request touches more than the conversation, so that the user must be asked. A change of model does not
 * count, since people switch models in order to try again.
 */
export function reachesOutside(intent: Intent, preview: LivePreview): boolean {
  if (isDrop(intent)) {
    // Nobody expects a drop to change a file, so only what it stops, silences or brings back is worth a question.
    const { running, queued, schedules, jobs, subagents, removesSummary } = preview
    return [running, queued, schedules, jobs, subagents, removesSummary].some(isSet)
  }
  const { running, queued, schedules, changedFiles, partial, stays } = preview
  const rest = { ...preview, stays: { ...stays, model: null } }
  return running || [queued, schedules, changedFiles, partial].some(isSet) || somethingStays(rest)
}

export function somethingStays({ stays, jobs, subagents, partial }: LivePreview): boolean {
  return [...Object.values(stays), jobs, subagents, partial.includes('files')].some(isSet)
}

export function topicsOf(unchecked: readonly Unchecked[] = []): Topic[] {
  return [...new Set(unchecked.map(({ topic }) => topic))]
}

function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value)
}

function targetOf(intent: Intent): object {
  const { sessionId } = intent
  if (isDrop(intent)) return { sessionId, [intent.action]: true, items: intent.items }
  if (intent.action === 'undo') return { sessionId, undo: true, boundary: intent.boundary }
  return { sessionId, messageId: intent.messageId, ...(intent.action === 'switch' && { switch: true }) }
}
