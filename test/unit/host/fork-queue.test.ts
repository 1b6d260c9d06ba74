import { describe, expect, test } from 'vitest'
import { SAVED } from '../../support/replies.ts'
import { bootHost } from './double/host.ts'

const queueOf = ({ inbox }) => inbox.nextTurn.map(({ content }) => content[0].text)

/** A session whose second turn ended with these prompts waiting. */
async function withQueue(host, ...prompts: string[]) {
  const agent = await host.conversation('apple')
  const turn = agent.say('banana', { hang: true })
  for (const prompt of prompts) agent.queue(prompt)
  agent.cancel()
  await turn
  return { agent, turnEnd: agent.session.seq - 1 }
}

describe.each([
  ['names its parent', {}],
  ['names no parent', { parentSession: undefined }],
])('the queue of a fork that %s', (_, header) => {
  test('loses a prompt that was run and recalled since the cut, and keeps one that was only run', async () => {
    const host = await bootHost()
    const { agent, turnEnd } = await withQueue(host, 'cherry', 'damson')
    await agent.runQueued()
    await agent.runQueued()
    expect(await host.recall(agent, 'damson')).toMatchObject(SAVED)

    const fork = await host.fork(agent.id, header, turnEnd)
    expect(queueOf(fork)).toEqual(['cherry'])
    expect(queueOf(await host.reopen(fork))).toEqual(['cherry'])
  })

  test.each([
    ['before', false],
    ['just after', true],
  ])('loses a prompt that a recall discarded, if it is cut %s the tombstone', async (_, holdsTombstone) => {
    const host = await bootHost()
    const { agent, turnEnd } = await withQueue(host, 'cherry')
    const { value } = await host.recall(agent, 'banana', { discardQueued: true })

    expect(queueOf(await host.fork(agent.id, header, holdsTombstone ? value.seq : turnEnd))).toEqual([])
  })

  test('is left alone if the recall came earlier, or in another conversation', async () => {
    const host = await bootHost()
    const other = await host.conversation('one', 'two', 'three', 'four')
    await host.recall(other, 'four')
    const agent = await host.conversation('apple', 'banana')
    await host.recall(agent, 'banana')
    agent.queue('cherry')

    expect(queueOf(await host.fork(agent.id, header, agent.session.seq - 1))).toEqual(['cherry'])
  })

  test('keeps a prompt of its own through a restart', async () => {
    const host = await bootHost()
    const { agent, turnEnd } = await withQueue(host, 'cherry')
    await agent.runQueued()
    await host.recall(agent, 'cherry')
    const fork = await host.fork(agent.id, header, turnEnd)
    fork.queue('damson')

    expect(queueOf(await host.reopen(fork))).toEqual(['damson'])
  })
})
