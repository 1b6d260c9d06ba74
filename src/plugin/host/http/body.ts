/** From the bytes of a request to a checked body. */
import type { IncomingMessage } from 'node:http'
import * as v from 'valibot'
import { isObject } from '../../../log/json.ts'
import type { Request } from '../../../recall/request.ts'
import type { Reply } from '../../protocol.ts'
import { fail, succeed } from './replies.ts'
import { reasonOf } from '../warn.ts'

const MAX_BODY_BYTES = 64 * 1024

const id = v.pipe(v.string('must be a string'), v.nonEmpty('must not be empty'))
const flag = v.optional(v.boolean('must be true or false'))
const NO_SEQ = 'must be a seq, as a number or a decimal string'
const decimal = v.pipe(v.string(), v.digits(NO_SEQ), v.transform(Number))
const seq = v.pipe(v.union([v.number(), decimal], NO_SEQ), v.safeInteger(NO_SEQ), v.minValue(0, NO_SEQ))

export const SESSION = v.object({ sessionId: id }, 'is required')

const MOVE = v.object(
  {
    ...SESSION.entries,
    messageId: v.optional(id),
    boundary: v.optional(seq),
    undo: flag,
    expectLast: v.nullish(id),
    stop: flag,
    discardQueued: flag,
  },
  'is required',
)

type Move = v.InferOutput<typeof MOVE>

/** The body of a write or a preview. A write's route says which `action` it is. */
export function moveBody(action?: 'recall' | 'undo') {
  return v.pipe(
    MOVE,
    v.rawTransform(({ dataset: { value }, addIssue, NEVER }) => {
      const { messageId: _id, boundary: _seq, undo: _undo, ...options } = value
      const request = requestOf(value, action)
      if (typeof request !== 'string') return { ...options, ...request }
      addIssue({ message: request })
      return NEVER
    }),
  )
}

/** What the body asks for, or what is wrong with it. */
function requestOf(body: Move, action: string | undefined): Request | string {
  const { messageId, boundary, undo = action === 'undo' } = body
  if (action && undo !== (action === 'undo')) return '`undo` contradicts the route'
  if (undo) return messageId === undefined ? { undo, boundary } : 'An undo takes no `messageId`'
  if (boundary === undefined) return messageId ? { messageId } : 'Send a `messageId` or a `boundary`'
  return messageId === undefined ? { boundary } : 'Send `messageId` or `boundary`, not both'
}

export async function readBody<Body>(
  request: IncomingMessage,
  schema: v.GenericSchema<unknown, Body>,
): Promise<Reply<Body>> {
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
    return fail('BAD_REQUEST', `The body is not JSON: ${reasonOf(error)}`)
  }
  if (!isObject(json)) return fail('BAD_REQUEST', 'The body must be a JSON object.')
  const { success, output, issues } = v.safeParse(schema, json, { abortEarly: true })
  if (success) return succeed(output)
  const key = v.getDotPath(issues[0])
  return fail('BAD_REQUEST', `${key ? `\`${key}\` ` : ''}${issues[0].message}.`)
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
