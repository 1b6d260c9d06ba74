import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { ROUTES } from '../../src/plugin/protocol.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { rawRequest } from '../support/raw-request.ts'
import { refusal } from '../support/replies.ts'

const dsh = useDsh({
  patch: [{ id: 'connection', config: { trustedHosts: ['desk.test', 'lab.test:8080'] } }],
})

const LIST =
  dsh.line.name === '0.1.0'
    ? { method: 'session.list', payload: {} }
    : { method: 'session/list', payload: { args: { _request: {} } } }

const send = (path: string, { headers = {}, ...request } = {}) =>
  rawRequest(dsh.url + path, { ...request, headers: { cookie: dsh.cookie, ...headers } })

test("every route admits just whom DSH's own API admits", async () => {
  const chat = await dsh.conversation('apple')
  const body = JSON.stringify({ sessionId: chat.id, messageId: (await chat.message('apple')).data.id })
  const statuses = new Set()

  for (const headers of [
    {},
    { cookie: '' },
    { host: 'localhost:1' },
    { host: '[::1]' },
    { host: '127.8.9.1', origin: 'https://127.8.9.1' },
    { host: 'DESK.test:99' },
    { host: 'lab.test:8080', origin: 'http://lab.test:8080', 'sec-fetch-site': 'same-origin' },
    { 'content-type': 'Application/JSON; charset=utf-8' },
    { host: 'lab.test:8081' },
    { host: 'other.test' },
    { host: '127.0.0.1.other.test' },
    { origin: 'http://other.test' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
    { 'content-type': 'text/plain' },
    { 'content-type': 'application/x-www-form-urlencoded' },
  ]) {
    const list = JSON.stringify({ type: 'client-request', rpcId: '1', ...LIST })
    const { status } = await send(`/api/${LIST.method}`, { headers, body: list })
    statuses.add(status)
    const paths = status === 200 ? ['/recall/preview', '/recall/view'] : Object.values(ROUTES)
    for (const path of paths) {
      expect({ path, headers, ...(await send(path, { headers, body })) }).toMatchObject({ status })
    }
  }
  expect(statuses).toEqual(new Set([200, 403, 415, ...(dsh.cookie ? [401] : [])]))
  expect(await chat.tombstones()).toEqual([])
})

test.each([
  [refusal(405, 'METHOD_NOT_ALLOWED'), '/recall', { method: 'GET' }],
  [refusal(400, 'BAD_REQUEST'), '/recall', { body: '{' }],
  [refusal(413, 'PAYLOAD_TOO_LARGE'), '/recall', { headers: { 'content-length': 300 * 2 ** 20 + 1 } }],
  [refusal(404, 'session-not-found'), '/recall', { body: '{"sessionId":"nobody","boundary":0}' }],
  [refusal(404, 'session-not-found'), '/recall', { body: '{"sessionId":"no such name","boundary":0}' }],
  [refusal(404, 'session-not-found'), '/recall/view', { body: '{"sessionId":"nobody"}' }],
])('a request that cannot be served gets $error.code', async (expected, path, request) => {
  expect(await send(path, request)).toMatchObject(expected)
})

test.each([
  ['/recall', [], 'JSON object'],
  ['/recall', { boundary: 1 }, '`sessionId` is required'],
  ['/recall', { sessionId: 's' }, '`messageId`'],
  ['/recall', { sessionId: 's', messageId: 7 }, '`messageId` must be a string'],
  ['/recall', { sessionId: 's', messageId: 'm', boundary: 1 }, 'not both'],
  ...[-1, 1.5, 2 ** 53, null, true, '', ' 1', '0x10', '1e3', '-1'].map((boundary) => [
    '/recall',
    { sessionId: 's', boundary },
    '`boundary` must be a seq',
  ]),
  ['/recall', { sessionId: 's', boundary: 1, stop: 'yes' }, '`stop`'],
  ['/recall', { sessionId: 's', boundary: 1, discardQueued: 1 }, '`discardQueued`'],
  ['/recall', { sessionId: 's', boundary: 1, expectLast: 4 }, '`expectLast`'],
  ['/recall', { sessionId: 's', boundary: 1, resend: 'again' }, '`resend`'],
  ['/recall', { sessionId: 's', boundary: 1, resend: {} }, '`resend'],
  ['/recall', { sessionId: 's', boundary: 1, undo: true }, 'contradicts'],
  ['/recall', { sessionId: 's', messageId: 'm', switch: true }, 'contradicts'],
  ['/recall/undo', { sessionId: 's', undo: false }, 'contradicts'],
  ['/recall/undo', { sessionId: 's', messageId: 'm' }, 'no `messageId`'],
  ['/recall/undo', { sessionId: 's', resend: true }, 'Only a recall'],
  ['/recall/switch', { sessionId: 's', boundary: 1 }, '`messageId`'],
  ['/recall/preview', { sessionId: 's', undo: 'true' }, '`undo`'],
  ['/recall/preview', { sessionId: 's', undo: true, switch: true }, 'contradicts'],
  ['/recall/attempts', { sessionId: 's' }, '`messageId` is required'],
  ['/recall/read', { sessionId: 's' }, '`messageId` or a `boundary`'],
  ['/recall/file', { sessionId: 's' }, '`attachmentId`'],
  ['/recall/redo', { sessionId: 's' }, 'The routes are'],
])('%s refuses %j and names the cause', async (path, body, cause) => {
  const reply = await dsh.post(path, body)
  expect(reply).toMatchObject(refusal(400, 'BAD_REQUEST'))
  expect(reply.error.message).toContain(cause)
})

test('any body gets a result or a typed refusal, and only a write that succeeds changes the log', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  const ids = (await chat.post('/recall/prompts')).value.map(({ id }) => id)
  const mostly = (right) => fc.oneof({ weight: 12, arbitrary: right }, fc.jsonValue({ maxDepth: 2 }))
  const target = fc.oneof(
    fc.constant({}),
    fc.record({ messageId: mostly(fc.constantFrom(...ids)) }),
    fc.record({ boundary: mostly(fc.nat(60)), undo: mostly(fc.boolean()) }, { requiredKeys: [] }),
  )
  const options = fc.record(
    { stop: mostly(fc.boolean()), expectLast: mostly(fc.constant(null)) },
    { requiredKeys: [] },
  )
  const eventCount = async () => (await chat.post('/recall/view')).value.eventCount
  const writes = [ROUTES.recall, ROUTES.undo, ROUTES.switch]
  const written = new Set()

  const law = async (path, named, rest) => {
    const before = await eventCount()
    const { status } = await chat.post(path, { ...named, ...rest })
    // A download has no `ok`.
    const ok = status === 200
    expect(status).toBeLessThan(500)
    expect((await eventCount()) > before).toBe(ok && writes.includes(path))
    if (ok && writes.includes(path)) written.add(path)
  }
  const examples = [ROUTES.recall, ROUTES.switch, ROUTES.recall, ROUTES.undo].map((path) => [
    path,
    path === ROUTES.undo ? {} : { messageId: ids[0] },
    {},
  ])
  const paths = fc.constantFrom(...writes, ...Object.values(ROUTES))
  await fc.assert(fc.asyncProperty(paths, target, options, law), { seed: 1, numRuns: 120, examples })

  expect(written).toEqual(new Set(writes))
  await expectSound(chat)
})
