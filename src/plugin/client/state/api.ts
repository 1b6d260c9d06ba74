import { isObject } from '../../../log/json.ts'
import {
  ROUTES,
  type Failure,
  type LivePreview,
  type PreviewBody,
  type ListedPrompt,
  type Reply,
  type WriteBody,
  type Written,
} from '../../protocol.ts'

/** A refusal, or no reply from the plugin's host half at all. */
export type Problem = Failure | { readonly code: Unanswered; readonly details?: undefined }

type Unanswered = 'UNAUTHORIZED' | 'FORBIDDEN' | 'unreachable'

/** After 0.2.2-rc.2, DSH's web server refuses a caller itself, before the plugin's route is asked. */
const TURNED_AWAY = new Map<number | undefined, Unanswered>([
  [401, 'UNAUTHORIZED'],
  [403, 'FORBIDDEN'],
])

export type Answer<Value> = Reply<Value> | { readonly ok: false; readonly error: Problem }

export function fetchPreview(body: PreviewBody): Promise<Answer<LivePreview>> {
  return post(ROUTES.preview, body)
}

export function fetchPrompts(sessionId: string): Promise<Answer<readonly ListedPrompt[]>> {
  return post(ROUTES.prompts, { sessionId })
}

export function write(body: WriteBody): Promise<Answer<Written>> {
  return post(body.undo ? ROUTES.undo : ROUTES.recall, body)
}

async function post<Value>(route: string, body: object): Promise<Answer<Value>> {
  // Relative to the page, so that a proxy's path prefix is kept.
  const response = await fetch(`.${route}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  }).catch(() => undefined)
  const reply: unknown = await response?.json().catch(() => undefined)
  if (isObject(reply) && (reply.ok === true || isObject(reply.error))) return reply as Reply<Value>
  return { ok: false, error: { code: TURNED_AWAY.get(response?.status) ?? 'unreachable' } }
}
