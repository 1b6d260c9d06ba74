import { beforeEach, describe, expect, test, vi } from 'vitest'
import { refusal, SAVED } from '../../support/replies.ts'
import { bootHost } from './double/host.ts'

let warnings: string[]
beforeEach(() => {
  warnings = []
  const spy = vi.spyOn(console, 'warn').mockImplementation((line) => warnings.push(line))
  return () => spy.mockRestore()
})

describe('the request check', () => {
  const requestRejection = ({ headers }) => (headers.cookie ? undefined : 401)

  test.each([
    ['no cookie', {}, {}, refusal(401, 'UNAUTHORIZED')],
    ['another origin', {}, { cookie: 'dsh=owner', origin: 'http://other.test' }, refusal(403, 'FORBIDDEN')],
    ['a peer who is not the owner', {}, { cookie: 'dsh=guest' }, refusal(403, 'FORBIDDEN')],
    ['a peer with no principal', { connection: { admit: () => ({ peer: {} }) } }, {}, SAVED],
    [
      'no cookie, by `requestRejection`',
      { connection: { requestRejection } },
      {},
      refusal(401, 'UNAUTHORIZED'),
    ],
    ['a cookie, by `requestRejection`', { connection: { requestRejection } }, { cookie: 'dsh=owner' }, SAVED],
    ['a 0.2 host with no check', { connection: { trustedHosts: [] } }, {}, refusal(403, 'FORBIDDEN')],
    ['a host with no connection', { connection: undefined }, {}, refusal(403, 'FORBIDDEN')],
  ])('%s', async (_, services, headers, expected) => {
    const host = await bootHost(services)
    const agent = await host.conversation('apple')
    expect(await host.post('/recall', host.target(agent, 'apple'), headers)).toMatchObject(expected)
    expect((await agent.say('banana')).includes('apple')).toBe(!expected.ok)
  })
})

describe('a host that lacks something', () => {
  test.each(['webServer', 'connection', 'typert', 'sessions'])('boots, and names %s', async (service) => {
    await bootHost({ [service]: undefined })
    expect(warnings).toEqual([`dsh-recall-kit: recall is off, because this DSH profile lacks: ${service}`])
  })

  test.each(['typert', 'sessions'])('answers 500 and appends nothing without %s', async (service) => {
    const host = await bootHost({ [service]: undefined })
    const agent = await host.conversation('apple')
    const reply = await host.recall(agent, 'apple')
    expect(reply).toMatchObject(refusal(500, 'INTERNAL'))
    expect(reply.error.message).toContain(service)
    expect(await agent.say('banana')).toContain('apple')
  })

  test('recalls with no price event if it has no token meter', async () => {
    const host = await bootHost({ tokenMeter: undefined })
    const agent = await host.conversation('apple', 'banana')
    expect(await host.recall(agent, 'banana')).toMatchObject(SAVED)
    expect(agent.session.latest('compaction/prune')).toBeUndefined()
  })

  test("recalls if its token meter cannot measure the log, as after another plugin's bad tombstone", async () => {
    const host = await bootHost()
    host.services.tokenMeter.measure = () => JSON.parse('{')
    const agent = await host.conversation('apple', 'banana')
    agent.compact()
    expect(await host.recall(agent, 'banana')).toMatchObject(SAVED)
  })

  test.each([
    ['has no storage', () => Promise.resolve(false)],
    ['fails', () => Promise.reject(new Error('disk full'))],
  ])('says `saved: false` if its flush %s', async (_, flush) => {
    const host = await bootHost()
    host.services.sessions.flush = flush
    const agent = await host.conversation('apple', 'banana')
    expect(await host.recall(agent, 'banana')).toMatchObject({ status: 200, value: { saved: false } })
    expect(await agent.say('cherry')).not.toContain('banana')
  })
})

test('an agent that DSH is closing is not said to be compacting', async () => {
  const host = await bootHost()
  const agent = await host.conversation('apple')
  agent.isClosing = true
  expect(await host.recall(agent, 'apple')).toMatchObject({
    status: 409,
    error: { code: 'agent-busy', details: { reason: 'closing' } },
  })
})

describe('loading and unloading', () => {
  test('unloading leaves no route and no listener', async () => {
    const host = await bootHost()
    expect([host.routes.size, host.listeners.size]).not.toContain(0)
    host.unloadPlugin()
    expect([host.routes.size, host.listeners.size]).toEqual([0, 0])
    expect(warnings).toEqual([])
  })

  test('a plugin unloaded during the boot claims no route', async () => {
    const boot = Promise.withResolvers<void>()
    const host = await bootHost({ loader: { await: () => boot.promise } })
    host.unloadPlugin()
    boot.resolve()
    expect(await host.post('/recall', {})).toEqual({ status: 404 })
  })

  test('one taken path leaves all the others unclaimed', async () => {
    const boot = Promise.withResolvers<void>()
    const host = await bootHost({ loader: { await: () => boot.promise } })
    host.routes.set('exact /recall/undo', () => {})
    boot.resolve()
    expect(await host.post('/recall', {})).toEqual({ status: 404 })
    expect(warnings).toEqual([expect.stringContaining('another plugin serves /recall')])
  })
})
