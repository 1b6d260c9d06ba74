/** From the bytes of a request to a checked body. */
import type { IncomingMessage } from 'node:http'
import * as v from 'valibot'
import { isObject } from '../../../log/json.ts'
import type { Reply } from '../../protocol.ts'
import { fail, succeed } from './replies.ts'
import { reasonOf } from '../warn.ts'

/** The limit of DSH's own API, so that any message that it took can be edited. */
const MAX_BODY_MIB = 300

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
    if (!bytes) return fail('PAYLOAD_TOO_LARGE', `The body is over ${MAX_BODY_MIB} MiB.`)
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
  const limit = MAX_BODY_MIB * 2 ** 20
  if (Number(request.headers['content-length']) > limit) return undefined
  const chunks: Buffer[] = []
  let byteCount = 0
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    byteCount += chunk.length
    if (byteCount > limit) return undefined
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
