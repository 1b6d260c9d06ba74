import { describe, expect, test, vi } from 'vitest'
import { refusal, SAVED } from '../../support/replies.ts'
import { ROUTE } from './double/agent.ts'
import { bootHost } from './double/host.ts'
import { textMessage } from './double/session.ts'

const typesFrom = (agent, seq) => agent.session.snapshotEvents(seq).map(({ type }) => type)

test('the double accepts an idle system message live and then cannot reopen the log, as DSH 0.2 does', async () => {
  const host = await bootHost()
  const agent = await host.conversation('apple')
  const message = { ...textMessage('system', '', { kind: 'system-prompt' }), content: [] }
  agent.session.append('system/message', { turn: 1, step: 1, message }, { surfaceOp: 'append' })
  await expect(host.reopen(agent)).rejects.toThrow('R5')
})

describe('on format v4', () => {
  test('a recall survives a crash, a further turn, a compaction and another restart', async () => {
    const host = await bootHost()
    let agent = await host.conversation('apple', 'banana', 'cherry')
    expect(await host.recall(agent, 'banana')).toMatchObject(SAVED)
    host.crash()

    agent = await host.resume(agent.id)
    expect(await agent.say('damson')).not.toMatch(/banana|cherry/)
    agent.compact()
    const sent = await (await host.reopen(agent)).say('elder')
    expect(sent).toContain('Summary of: apple')
    expect(sent).not.toMatch(/banana|cherry/)
  })

  test('a recall past a compaction, and its undo, reopen', async () => {
    const host = await bootHost()
    let agent = await host.conversation('apple', 'banana')
    agent.compact()
    expect(await host.recall(agent, 'banana')).toMatchObject(SAVED)
    agent = await host.reopen(agent)
    const recalled = await agent.say('cherry')
    expect(recalled).toContain('Reply to: apple')
    expect(recalled).not.toContain('banana')

    expect(await host.post('/recall/undo', { sessionId: agent.id })).toMatchObject(SAVED)
    const undone = await (await host.reopen(agent)).say('damson')
    expect(undone).toContain('banana')
    expect(undone).not.toContain('cherry')
  })

  test('the title is replaced, follows the next prompt, and reopens', async () => {
    const host = await bootHost()
    const agent = await host.conversation('apple')
    await host.recall(agent, 'apple')
    await agent.say('banana')
    const { session } = await host.reopen(agent)
    const titles = session.snapshotEvents().filter(({ type }) => type === 'session/title')
    expect(titles.map(({ data }) => data.title)).toEqual(['apple', 'New session', 'banana'])
  })

  test('a stored session is resumed', async () => {
    const host = await bootHost()
    const agent = await host.conversation('apple', 'banana')
    host.crash()
    expect(await host.recall(agent, 'banana')).toMatchObject(SAVED)
    expect(await (await host.resume(agent.id)).say('cherry')).not.toContain('banana')
  })

  test('an event of a newer DSH does not block a recall', async () => {
    const host = await bootHost()
    const agent = await host.conversation('apple', 'banana')
    agent.session.append('orchard/planted', { trees: 3 })
    expect(await host.recall(agent, 'banana')).toMatchObject(SAVED)
    expect(await agent.say('cherry')).not.toContain('banana')
  })

  test("the resolver's refusals keep their meaning", async () => {
    const host = await bootHost()
    const agent = await host.conversation('apple')
    const child = await host.fork(agent.id, { origin: 'subagent' })
    host.locked.add(agent.id)
    expect(await host.recall(agent, 'apple')).toMatchObject(refusal(409, 'agent-busy', 'writer-held'))
    expect(await host.recall(child, 'apple')).toMatchObject(refusal(403, 'subagent-owned'))
    expect(await host.recall(agent, 'apple', { sessionId: 'nobody' })).toMatchObject(
      refusal(404, 'session-not-found'),
    )
  })

  test('`stop` and `discardQueued` keep notices, and edit the inbox only after the tombstone', async () => {
    const host = await bootHost()
    const agent = await host.conversation('apple')
    void agent.say('banana', { hang: true })
    agent.queue('cherry')
    agent.queue('a job has finished', 'tool-jobs')
    expect(await host.recall(agent, 'banana')).toMatchObject(refusal(409, 'agent-busy', 'running'))

    const { value } = await host.recall(agent, 'banana', { stop: true, discardQueued: true })

    expect(agent.inbox.nextTurn.map(({ source }) => source.kind)).toEqual(['tool-jobs'])
    expect(typesFrom(agent, value.seq - 2)).toEqual([
      'turn/end',
      'compaction/prune',
      'user/message',
      'agent/inbox/spliced',
    ])
    expect(await (await host.reopen(agent)).say('damson')).not.toMatch(/banana|cherry/)
  })

  test('the preview names running jobs and subagents', async () => {
    const host = await bootHost()
    const agent = await host.conversation('apple')
    const jobs = [
      { kind: 'bash', label: 'npm test', status: 'running' },
      { kind: 'bash', label: 'ls', status: 'completed' },
      { kind: 'subagent', label: 'Review', status: 'running' },
    ]
    host.services.jobs = { events: {}, list: (owner) => (owner === agent.id ? jobs : []) }
    const child = await host.fork(agent.id, { origin: 'subagent' })
    child.session.append('subagent/descriptor', { version: 3, label: 'Count' })
    void child.say('count', { hang: true })

    const { value } = await host.post('/recall/preview', host.target(agent, 'apple'))
    expect(value).toMatchObject({ jobs: ['npm test'], subagents: ['Count', 'Review'] })
  })

  test('after the first recall, a recall reads no event again', async () => {
    const host = await bootHost()
    const agent = await host.conversation('apple', 'banana')
    await host.recall(agent, 'banana')
    await agent.say('cherry')
    const body = host.target(agent, 'cherry')
    agent.session.eventsRead = 0

    expect(await host.post('/recall', body)).toMatchObject(SAVED)
    expect(agent.session.eventsRead).toBe(0)
  })
})

describe('a fork that was cut before the tombstones', () => {
  test.each([
    ['a subagent', { origin: 'subagent' }, false],
    ['a branch of a stored session', {}, true],
  ])('gets its own, which reopens: %s', async (_, header, isStored) => {
    const host = await bootHost()
    const parent = await host.conversation('apple', 'banana', 'cherry')
    await host.recall(parent, 'cherry')
    await host.recall(parent, 'banana')
    if (isStored) host.crash()

    const child = await host.fork(parent.id, header)

    expect(await child.say('damson')).not.toMatch(/banana|cherry/)
    const sent = await (await host.reopen(child)).say('elder')
    expect(sent).toContain('Reply to: apple')
    expect(sent).not.toMatch(/banana|cherry/)
  })

  test('can undo it, and is not recalled again when it is resumed', async () => {
    const host = await bootHost()
    const parent = await host.conversation('apple', 'banana')
    await host.recall(parent, 'banana')
    const child = await host.fork(parent.id)

    expect(await host.post('/recall/undo', { sessionId: child.id })).toMatchObject(SAVED)
    expect(await (await host.reopen(child)).say('cherry')).toContain('Reply to: banana')
  })

  test('is still created if its parent cannot be read', async () => {
    const warning = vi.spyOn(console, 'warn').mockImplementation(() => {})
    const host = await bootHost({ sessionController: { inspect: () => Promise.reject(new Error('gone')) } })
    const parent = await host.conversation('apple')
    host.crash()
    expect(await (await host.fork(parent.id)).say('banana')).toContain('Reply to: apple')
    expect(warning).toHaveBeenLastCalledWith(expect.stringContaining('gone'))
  })
})

describe('the limit on a carry', () => {
  /** The window is 20,000, of which a reply may take 4,000. The carry is about 9,000, and the tools 1,000. */
  async function recallWith(config) {
    const host = await bootHost({ agentPresets: { serviceFor: () => ({ config }) } })
    const agent = await host.conversation()
    await agent.say('apple', { reply: 'word'.repeat(9000) })
    await agent.say('banana')
    agent.compact()
    return host.recall(agent, 'banana')
  }

  test.each([
    ['its ratio', { thresholdRatio: 0.48, headroomTokens: 0 }],
    ['its headroom', { thresholdRatio: 0.8, headroomTokens: 6500 }],
    ["the model's own policy", { thresholdRatio: 0.8, modelPolicies: [{ ...ROUTE, thresholdRatio: 0.48 }] }],
  ])("is DSH's threshold, by %s", async (_, config) => {
    expect(await recallWith(config)).toMatchObject(refusal(422, 'recall-rejected', 'too-large'))
  })

  test.each([
    ['a carry under the threshold', { thresholdRatio: 0.55, headroomTokens: 4000 }],
    ['headroom that leaves DSH no threshold', { thresholdRatio: 0.8, headroomTokens: 65_536 }],
    ["another model's policy", { modelPolicies: [{ ...ROUTE, model: 'other', thresholdRatio: 0.1 }] }],
  ])('is not met by %s', async (_, config) => {
    expect(await recallWith(config)).toMatchObject(SAVED)
  })
})
