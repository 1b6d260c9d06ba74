/** From the bytes of a request to a checked body. */
import type { IncomingMessage } from 'node:http'
import { isCount, isObject, isText, type JsonObject } from '../../log/json.ts'
import type { Request } from '../../recall/request.ts'
import type { Reply, ROUTES, WriteBody } from '../protocol.ts'
import { fail, succeed } from './replies.ts'
import { reasonOf } from './warn.ts'

export type RouteName = keyof typeof ROUTES

type SessionBody = JsonObject & { readonly sessionId: string }

const MAX_BODY_BYTES = 64 * 1024

const bad = (message: string): Reply<never> => fail('BAD_REQUEST', message)

export async function readBody(request: IncomingMessage, route: RouteName): Promise<Reply<WriteBody>> {
  const json = await readSessionBody(request)
  return json.ok ? checkBody(json.value, route) : json
}

/** What every route takes: a JSON object that names a session. */
export async function readSessionBody(request: IncomingMessage): Promise<Reply<SessionBody>> {
  // A page of another site can post forms and plain text without asking, but not JSON.
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
    return fail('UNSUPPORTED_MEDIA_TYPE', 'The content type must be application/json.')
  }
  let json: unknown
  try {
    const bytes = await readBytes(request)
    if (!bytes) return fail('PAYLOAD_TOO_LARGE', `The body is over ${MAX_BODY_BYTES / 1024} KiB.`)
    json = JSON.parse(bytes.toString())
  } catch (error) {
    return bad(`The body is not JSON: ${reasonOf(error)}`)
  }
  if (!isObject(json)) return bad('The body must be a JSON object.')
  const { sessionId } = json
  return isText(sessionId) ? succeed({ ...json, sessionId }) : bad('`sessionId` must be a non-empty string.')
}

/** Gives up as soon as there are too many bytes, but leaves the socket open for the refusal. */
async function readBytes(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = []
  let byteCount = 0
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    byteCount += chunk.length
    if (byteCount > MAX_BODY_BYTES) return undefined
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

function checkBody(json: SessionBody, route: RouteName): Reply<WriteBody> {
  const { sessionId, expectLast, stop = false, discardQueued = false } = json
  if (expectLast !== undefined && expectLast !== null && !isText(expectLast)) {
    return bad('`expectLast` must be a message id or null.')
  }
  if (typeof stop !== 'boolean') return bad('`stop` must be true or false.')
  if (typeof discardQueued !== 'boolean') return bad('`discardQueued` must be true or false.')
  const target = checkTarget(json, route)
  return target.ok ? succeed({ ...target.value, sessionId, expectLast, stop, discardQueued }) : target
}

function checkTarget(json: JsonObject, route: RouteName): Reply<Request> {
  const { messageId, undo = route === 'undo' } = json
  if (typeof undo !== 'boolean') return bad('`undo` must be true or false.')
  if (route !== 'preview' && undo !== (route === 'undo')) return bad('`undo` contradicts the route.')
  const boundary = typeof json.boundary === 'string' ? decimal(json.boundary) : json.boundary
  if (boundary !== undefined && !isCount(boundary)) {
    return bad('`boundary` must be a seq, as a number or a decimal string.')
  }
  if (undo)
    return messageId === undefined ? succeed({ undo, boundary }) : bad('An undo takes no `messageId`.')
  if (boundary !== undefined) {
    return messageId === undefined ? succeed({ boundary }) : bad('Send `messageId` or `boundary`, not both.')
  }
  return isText(messageId) ? succeed({ messageId }) : bad('Send a `messageId` string or a `boundary`.')
}

const decimal = (text: string): number => (/^\d+$/.test(text) ? Number(text) : NaN)
