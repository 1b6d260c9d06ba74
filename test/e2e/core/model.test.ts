/** What the model gets after a recall or an undo. This folder runs on every line of DSH. */
import { expect, test } from 'vitest'
import { call } from '../../support/dsh/mock-model.ts'
import { isInjected } from '../../support/dsh/model-request.ts'
import { expectSound } from '../../support/dsh/sound.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'
import { SAVED } from '../../support/replies.ts'

const dsh = useDsh()

/** Three turns. In the second the model thinks, and runs a real command. */
function orchard() {
  const check = call('bash', { command: 'echo ripe-$((6 * 7))', description: 'Check the fruit' })
  dsh.model.on('banana', { reasoning: 'Is it yellow?', ...check })
  return dsh.conversation('apple', 'banana', 'cherry')
}

/** What the user, the model and the tools said. Before v4 a copied call gets a new id, so ids are left out there. */
function talk({ messages }) {
  const said = JSON.stringify(messages.filter((message) => message.role !== 'system' && !isInjected(message)))
  return JSON.parse(dsh.line.format < 4 ? said.replaceAll(/"call-[^"]+"/g, '"call"') : said)
}

test('a recall takes a message and all after it from the model, and outlives kill -9', async () => {
  const chat = await orchard()
  expect(chat.requests('chat').at(-1).text).toContain('ripe-42')
  const before = await chat.events()

  expect(await chat.recall('banana')).toMatchObject(SAVED)

  expect((await chat.events()).slice(0, before.length)).toEqual(before)
  await dsh.restart('SIGKILL')
  const { prompts, text } = await chat.say('damson')
  expect(prompts).toEqual(['apple', 'damson'])
  expect(text).not.toMatch(/banana|cherry|ripe|yellow/)
  await expectSound(chat)
})

test('an undo brings the turns back as they were, also in a session that DSH has not opened since a restart', async () => {
  const chat = await orchard()
  const expected = talk(await (await chat.fork()).say('elder'))
  await chat.recall('banana')
  await chat.say('damson')
  await dsh.restart()

  expect(await chat.undo()).toMatchObject(SAVED)

  expect(talk(await chat.say('elder'))).toEqual(expected)
  await expectSound(chat)
})

test('a recall of the first message leaves a conversation that goes on', async () => {
  const chat = await orchard()
  expect(await chat.recall('apple')).toMatchObject(SAVED)
  const { prompts, text, messages } = await chat.say('damson')
  expect(prompts).toEqual(['damson'])
  expect(text).not.toMatch(/apple|banana|cherry/)
  expect(messages[0].role).toBe('system')
  expect(text).toContain('Current runtime context')
  await expectSound(chat)
})

test('a summary made after a recall knows nothing of what was recalled', async () => {
  const chat = await orchard()
  await chat.recall('cherry')
  await chat.compact()
  expect(chat.requests('compaction')[0].text).not.toContain('cherry')
  expect((await chat.say('damson')).text).toContain('Summary of: apple')
  await expectSound(chat)
})

test('a recall reaches past a compaction, and DSH can compact again', async () => {
  const chat = await orchard()
  await chat.compact()

  expect(await chat.recall('cherry')).toMatchObject(SAVED)

  const { text } = await chat.say('damson')
  expect(text).toMatch(/apple.*banana.*ripe-42.*damson/)
  expect(text).not.toMatch(/cherry|Summary of/)
  await chat.compact()
  await expectSound(chat)
})

test('a fork inherits a recall, and can undo it without touching its parent', async () => {
  const parent = await orchard()
  await parent.recall('cherry')
  const fork = await parent.fork()
  expect((await fork.say('damson')).prompts).toEqual(['apple', 'banana', 'damson'])

  expect(await fork.undo()).toMatchObject(SAVED)

  expect((await fork.say('elder')).text).toContain('cherry')
  expect((await parent.say('fig')).prompts).toEqual(['apple', 'banana', 'fig'])
  await expectSound(fork)
})

test('edit and regenerate ask again in place, and a switch brings any attempt back', async () => {
  const chat = await orchard()
  const original = talk(await (await chat.fork()).say('grape'))

  expect(await chat.resend('banana', 'damson')).toMatchObject(SAVED)
  const edited = chat.requests('chat').at(-1)
  expect(edited.prompts).toEqual(['apple', 'damson'])

  dsh.model.on('damson', 'A second opinion.')
  expect(await chat.resend('damson')).toMatchObject(SAVED)
  expect(talk(chat.requests('chat').at(-1))).toEqual(talk(edited))
  expect((await chat.say('elder')).text).toContain('A second opinion.')

  expect(await chat.attempts('damson')).toMatchObject([
    { text: 'banana', turns: 2, current: false },
    { text: 'damson', turns: 1, current: false },
    { text: 'damson', turns: 2, current: true },
  ])
  expect(await chat.switchTo('banana')).toMatchObject(SAVED)
  expect(talk(await chat.say('grape'))).toEqual(original)
  await expectSound(chat)
})

test('a running turn is stopped and recalled', async () => {
  const chat = await dsh.conversation('apple')
  await chat.begin('banana')
  expect(await chat.recall('banana', { stop: true })).toMatchObject(SAVED)
  expect((await chat.say('cherry')).text).not.toContain('banana')
  await expectSound(chat)
})

test('the status gives DSH’s version, every seam that this line has holds, and nothing goes unchecked', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  expect((await chat.preview('apple')).value.unchecked).toEqual([])
  expect((await chat.resend('apple')).value).not.toHaveProperty('unchecked')

  const { value } = await dsh.post('/recall/status', {})
  expect(value.dsh).toBe(dsh.line.version)
  expect(value.seams.filter(({ state }) => state === 'missing' || state === 'failed')).toEqual([])
  expect(value.seams).toContainEqual({ seam: 'agent/pre-step', kind: 'helpful', topic: 'other', state: 'ok' })
})

test('a tool call that comes back has an id that Mistral takes: nine letters or digits', async () => {
  dsh.model.on('banana', { calls: [{ id: 'aB3dE6g02', name: 'glob', args: { pattern: '*' } }] })
  const chat = await dsh.conversation('apple', 'banana')
  for (let round = 0; round < 2; round++) {
    await chat.recall('banana')
    await chat.undo()
  }

  const { messages } = await chat.say('cherry')
  const ids = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id))
  expect(ids).toEqual([expect.stringMatching(/^[\da-z]{9}$/i)])
})
