import { once } from 'node:events'
import { request } from 'node:http'
import { text } from 'node:stream/consumers'

/** A request with any headers and any bytes. `fetch` would not let a test set `Host`. */
export async function rawRequest(
  url: string,
  { method = 'POST', headers = {}, body = '' as string | Uint8Array } = {},
) {
  const options = { method, agent: false, headers: { 'content-type': 'application/json', ...headers } }
  const [response] = await once(request(url, options).end(body), 'response')
  const content = await text(response)
  const isJson = response.headers['content-type']?.startsWith('application/json')
  return { status: response.statusCode, ...(isJson && JSON.parse(content)) }
}
