import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { rawRequest } from '../../support/raw-request.ts'
import { refusal } from '../../support/replies.ts'
import { bootHost, SIGNED_IN } from './double/host.ts'

test.each([
  ['/recall', [], 'JSON object'],
  ['/recall', { boundary: 1 }, '`sessionId`'],
  ['/recall', { sessionId: 's' }, '`messageId`'],
  ['/recall', { sessionId: 's', messageId: 7 }, '`messageId`'],
  ['/recall', { sessionId: 's', messageId: 'm', boundary: 1 }, 'not both'],
  ...[-1, 1.5, 2 ** 53, null, true, '', ' 1', '0x10', '1e3', '-1'].map((boundary) => [
    '/recall',
    { sessionId: 's', boundary },
    '`boundary` must be a seq',
  ]),
  ['/recall', { sessionId: 's', boundary: 1, stop: 'yes' }, '`stop`'],
  ['/recall', { sessionId: 's', boundary: 1, discardQueued: 1 }, '`discardQueued`'],
  ['/recall', { sessionId: 's', boundary: 1, expectLast: 4 }, '`expectLast`'],
  ['/recall', { sessionId: 's', boundary: 1, undo: true }, 'contradicts'],
  ['/recall/undo', { sessionId: 's', undo: false }, 'contradicts'],
  ['/recall/undo', { sessionId: 's', messageId: 'm' }, 'no `messageId`'],
  ['/recall/preview', { sessionId: 's', undo: 'true' }, '`undo`'],
  ['/recall/prompts', {}, '`sessionId`'],
  ['/recall/redo', { sessionId: 's' }, 'The routes are'],
])('%s refuses %j and names the cause', async (path, body, cause) => {
  const reply = await (await bootHost()).post(path, body)
  expect(reply).toMatchObject(refusal(400, 'BAD_REQUEST'))
  expect(reply.error.message).toContain(cause)
})

test.each([
  [64 * 1024, refusal(404, 'session-not-found')],
  [64 * 1024 + 1, refusal(413, 'PAYLOAD_TOO_LARGE')],
])('the limit on a body is exact: %i bytes', async (byteCount, expected) => {
  const { url } = await bootHost()
  const body = '{"sessionId":"s","boundary":0}'.padEnd(byteCount)
  expect(await rawRequest(`${url}/recall`, { headers: SIGNED_IN, body })).toMatchObject(expected)
})

const STATUS_OF = {
  BAD_REQUEST: 400,
  'session-not-found': 404,
  'message-not-found': 404,
  'history-changed': 409,
  PAYLOAD_TOO_LARGE: 413,
  'recall-rejected': 422,
}

/** Bodies from noise to nearly right, so that every layer is reached. `<name>` stands for a real id. */
function bodies() {
  const mostly = (right) => fc.oneof({ weight: 12, arbitrary: right }, fc.jsonValue({ maxDepth: 2 }))
  const [id, seq, flag] = [fc.constantFrom('<apple>', '<banana>', '<cherry>'), fc.nat(60), fc.boolean()].map(
    mostly,
  )
  const target = fc.oneof(
    fc.constant({}),
    fc.record({ messageId: id }),
    fc.record({
      boundary: fc.oneof(
        seq,
        seq.map((value) => JSON.stringify(value)),
      ),
    }),
    fc.record({ messageId: id, boundary: seq, undo: flag }, { requiredKeys: [] }),
  )
  const rest = fc.record(
    { sessionId: mostly(fc.constant('<session>')), expectLast: id, stop: flag, discardQueued: flag },
    { requiredKeys: ['sessionId'] },
  )
  const plausible = fc.tuple(target, rest).map(([a, b]) => JSON.stringify({ ...a, ...b }))
  return fc.oneof(
    { weight: 10, arbitrary: plausible },
    fc.tuple(plausible, fc.nat(80)).map(([json, length]) => json.slice(0, length)),
    fc.json(),
    fc.uint8Array({ maxLength: 200 }),
    fc
      .constantFrom(10, 30_000, 40_000)
      .map((depth) => `{"sessionId":${'['.repeat(depth)}${']'.repeat(depth)}}`),
    fc.constant('{"__proto__":{"sessionId":"s","boundary":1}}'),
  )
}

test('any body gets a result or a typed error, and only a write that succeeds changes the log', async () => {
  const host = await bootHost()
  const writing = ['/recall', '/recall/undo']
  const paths = [...writing, '/recall/preview', '/recall/prompts']
  const outcomes = new Set()

  const law = async (path: string, template) => {
    const agent = await host.conversation('apple', 'banana', 'cherry')
    await host.recall(agent, 'cherry')
    const idOf = (_, name) => (name === 'session' ? agent.id : host.target(agent, name).messageId)
    const body =
      typeof template === 'string' ? template.replace(/<(session|apple|banana|cherry)>/g, idOf) : template
    const before = agent.session.seq

    const { status, ok, error } = await rawRequest(host.url + path, { headers: SIGNED_IN, body })

    outcomes.add(ok ? path : error.code)
    expect(status).toBe(ok ? 200 : STATUS_OF[error.code])
    expect(agent.session.seq > before).toBe(ok && writing.includes(path))
    await host.reopen(agent)
  }
  await fc.assert(fc.asyncProperty(fc.constantFrom(...paths), bodies(), law), { seed: 1, numRuns: 1000 })

  expect(outcomes).toEqual(new Set([...Object.keys(STATUS_OF), ...paths]))
})
