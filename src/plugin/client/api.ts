import { isObject } from '../../log/json.ts'
import {
  ROUTES,
  type Failure,
  type LivePreview,
  type PreviewBody,
  type ListedPrompt,
  type Reply,
  type WriteBody,
  type Written,
} from '../protocol.ts'

/** A refusal, or no reply from the plugin's host half at all. */
export type Problem = Failure | { readonly code: 'unreachable'; readonly details?: undefined }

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
  const reply: unknown = await fetch(`.${route}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  })
    .then((response) => response.json())
    .catch(() => undefined)
  const isReply = isObject(reply) && (reply.ok === true || isObject(reply.error))
  return isReply ? (reply as Reply<Value>) : { ok: false, error: { code: 'unreachable' } }
}
