import { expect, test } from 'vitest'
import { bootHost } from './double/host.ts'

const titleOf = ({ session }) => session.latest('session/title').data.title

test.each([
  ['one two\n\tthree  four five six', 'one two three four five'],
  ['x'.repeat(60), 'x'.repeat(40)],
  ['请把这个很长很长的句子截断在字符的边界上', '请把这个很长很长的句子截断'],
  [`${'x'.repeat(38)}🍎`, 'x'.repeat(38)],
  ['\u001b[31mred\u202eder\ud83c', '[31mred der'],
  [' \n ', 'New session'],
])('after the first message is recalled, the prompt %j gives the title %j', async (prompt, title) => {
  const host = await bootHost()
  const agent = await host.conversation('apple')
  await host.recall(agent, 'apple')
  await agent.say(prompt)
  expect(titleOf(await host.reopen(agent))).toBe(title)
})

test('the placeholder for a Chinese title is Chinese', async () => {
  const host = await bootHost()
  const agent = await host.conversation('苹果')
  await host.recall(agent, '苹果')
  expect(titleOf(agent)).toBe('新会话')
  await agent.say('香蕉')
  expect(titleOf(agent)).toBe('香蕉')
})

test('a title made from several prompts gives way to an earlier one when any of them is recalled', async () => {
  const host = await bootHost()
  const agent = await host.conversation('apple', 'banana')
  const prompts = agent.session.snapshotEvents().filter(({ type }) => type === 'user/message')
  const source = { kind: 'provider', provider: 'all-prompts' }
  agent.session.append('session/title', {
    title: 'Apples and bananas',
    messageSeqs: prompts.map(({ seq }) => seq),
    source,
  })

  await host.recall(agent, 'banana')
  expect(titleOf(await host.reopen(agent))).toBe('apple')
})

test('undoing an undo brings back the title of that stretch', async () => {
  const host = await bootHost()
  const agent = await host.conversation('apple')
  await host.recall(agent, 'apple')
  await agent.say('banana')

  const { value } = await host.post('/recall/undo', { sessionId: agent.id })
  expect(titleOf(agent)).toBe('apple')
  await host.post('/recall/undo', { sessionId: agent.id, boundary: value.seq })
  expect(titleOf(agent)).toBe('banana')
})

test("a user's title stays even if it reads like the placeholder", async () => {
  const host = await bootHost()
  const agent = await host.conversation('apple')
  const typed = agent.session.append('session/title', {
    title: 'New session',
    messageSeqs: [],
    source: { kind: 'user' },
  })
  await host.recall(agent, 'apple')
  await agent.say('banana')
  expect(agent.session.latest('session/title')).toBe(typed)
})
