import { expect, test } from 'vitest'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { rawRequest } from '../support/raw-request.ts'
import { refusal } from '../support/replies.ts'

const dsh = useDsh({
  patch: [{ id: 'connection', config: { trustedHosts: ['desk.test', 'lab.test:8080'] } }],
})

const LIST = JSON.stringify({ type: 'client-request', rpcId: '1', method: 'session.list', payload: {} })

test.each([
  [200, {}],
  [200, { host: 'localhost:1' }],
  [200, { host: '[::1]' }],
  [200, { host: '127.8.9.1', origin: 'https://127.8.9.1' }],
  [200, { host: 'DESK.test:99' }],
  [200, { host: 'lab.test:8080', origin: 'http://lab.test:8080', 'sec-fetch-site': 'same-origin' }],
  [200, { 'content-type': 'Application/JSON; charset=utf-8' }],
  [403, { host: 'lab.test:8081' }],
  [403, { host: 'other.test' }],
  [403, { host: '127.0.0.1.other.test' }],
  [403, { host: 'not a host' }],
  [403, { origin: 'http://other.test' }],
  [403, { origin: 'http://127.0.0.1:1' }],
  [403, { origin: 'null' }],
  [403, { 'sec-fetch-site': 'cross-site' }],
  [415, { 'content-type': 'text/plain' }],
  [415, { 'content-type': 'application/x-www-form-urlencoded' }],
])("every route answers %i to %o, as DSH's own API does", async (status, headers) => {
  const chat = await dsh.conversation('apple')
  const recall = { sessionId: chat.id, messageId: (await chat.message('apple')).data.id }
  const statusOf = async (path, body) => (await rawRequest(dsh.url + path, { headers, body })).status

  expect(await statusOf('/api/session.list', LIST)).toBe(status)
  expect(await statusOf('/recall/preview', JSON.stringify(recall))).toBe(status)
  expect(await statusOf('/recall', JSON.stringify(recall))).toBe(status)
  expect(await statusOf('/recall/undo', JSON.stringify({ sessionId: chat.id }))).toBe(status)
  expect(await chat.tombstones()).toHaveLength(status === 200 ? 2 : 0)
})

test.each([
  [refusal(405, 'METHOD_NOT_ALLOWED'), { method: 'GET' }],
  [refusal(400, 'BAD_REQUEST'), { body: '{' }],
  [refusal(413, 'PAYLOAD_TOO_LARGE'), { body: JSON.stringify({ sessionId: 'x'.repeat(70_000) }) }],
  [refusal(404, 'session-not-found'), { body: '{"sessionId":"nobody","boundary":0}' }],
  [refusal(404, 'session-not-found'), { body: '{"sessionId":"../\\u0000","boundary":0}' }],
])('a request that cannot be served gets $error.code', async (expected, request) => {
  expect(await rawRequest(`${dsh.url}/recall`, request)).toMatchObject(expected)
})
