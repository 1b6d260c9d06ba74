import { isObject } from '../../../log/json.ts'
import type { Result } from '../../../log/result.ts'
import type { Failure, Reply } from '../../protocol.ts'

/** A refusal, or no reply from the plugin's host half at all. `unconfirmed` is no reply to a write. */
export type ApiFailure = Failure | { readonly code: Unanswered; readonly details?: undefined }

type Unanswered = 'UNAUTHORIZED' | 'FORBIDDEN' | 'unreachable' | 'unconfirmed'

export type Answer<Value> = Result<Value, ApiFailure>

/** After 0.2.2-rc.2, DSH's web server refuses a caller itself, before the plugin's route is asked. */
const TURNED_AWAY = new Map<number | undefined, Unanswered>([
  [401, 'UNAUTHORIZED'],
  [403, 'FORBIDDEN'],
])

/** The dialog cannot be left during a write, so no request may take for ever. */
const PATIENCE_MS = 30_000

export async function post<Value>(
  route: string,
  body: object,
  patienceMs = PATIENCE_MS,
): Promise<Answer<Value>> {
  return answerIn(await send(route, body, AbortSignal.timeout(patienceMs)).catch(() => undefined))
}

/** For a route that answers with a file. */
export async function fetchBytes(route: string, body: object): Promise<Answer<Blob>> {
  const response = await send(route, body).catch(() => undefined)
  const value = response?.ok ? await response.blob().catch(() => undefined) : undefined
  return value ? { ok: true, value } : answerIn(response)
}

async function answerIn<Value>(response: Response | undefined): Promise<Answer<Value>> {
  const reply: unknown = await response?.json().catch(() => undefined)
  if (isObject(reply) && (reply.ok === true || isObject(reply.error))) return reply as Reply<Value>
  return { ok: false, error: { code: TURNED_AWAY.get(response?.status) ?? 'unreachable' } }
}

function send(route: string, body: object, signal: AbortSignal | null = null): Promise<Response> {
  // Relative to the page, so that a proxy's path prefix is kept.
  return fetch(`.${route}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal,
  })
}
