/** What the model gets after a drop. This folder runs on every line of DSH. */
import { expect, test } from 'vitest'
import { call } from '../../support/dsh/mock-model.ts'
import { IMAGE, endOfTurn, eventsOf, idOf, resend } from '../../support/dsh/moves.ts'
import { expectSound } from '../../support/dsh/sound.ts'
import { until } from '../../support/dsh/until.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'
import { SAVED } from '../../support/replies.ts'

const dsh = useDsh()

/** Three turns. The second runs a real command, whose output is most of the conversation. */
function orchard() {
  const command = 'yes ripe-$((6 * 7)) | head -n 500'
  dsh.model.on('banana', call('bash', { command, description: 'Check the fruit' }))
  return dsh.conversation('apple', 'banana', 'cherry')
}

test('a dropped turn leaves the model, outlives kill -9, is in no new branch, and can be put back', async () => {
  const chat = await orchard()
  const messageId = await idOf(chat, 'banana')

  expect(await chat.post('/recall/drop', { messageId })).toMatchObject(SAVED)

  await dsh.restart('SIGKILL')
  const { prompts, text } = await chat.say('damson')
  expect(prompts).toEqual(['apple', 'cherry', 'damson'])
  expect(text).not.toMatch(/banana|ripe/)
  expect(text).toContain('Files may have changed')
  expect(text).toContain('Current runtime context')

  const fork = await chat.fork({ atSeq: await endOfTurn(chat, 'cherry') })
  await until(
    'the branch to catch up',
    async () => (await fork.post('/recall/view')).value.dropped.length > 0,
  )
  expect((await fork.say('elder')).prompts).toEqual(['apple', 'cherry', 'elder'])

  expect(await chat.post('/recall/put-back', { messageId })).toMatchObject(SAVED)
  const again = await chat.say('fig')
  expect(again.prompts).toEqual(['apple', 'banana', 'cherry', 'damson', 'fig'])
  expect(again.text).toContain('ripe-42')
  expect(again.text).not.toContain('Files may have changed')
  await expectSound(chat)
  await expectSound(fork)
})

test('the largest item of the context is dropped in place, and stays so in a summary', async () => {
  const chat = await orchard()
  const { items, tokens } = (await chat.post('/recall/context')).value
  expect(items[0]).toMatchObject({ kind: 'output', tool: 'bash' })

  expect(await chat.post('/recall/drop', { messageId: items[0].messageId })).toMatchObject(SAVED)

  expect((await chat.post('/recall/context')).value.tokens).toBeLessThan(tokens - 900)
  expect(await eventsOf(chat, 'assistant/message')).toHaveLength(4)
  const { prompts, text } = await chat.say('damson')
  expect(prompts).toEqual(['apple', 'banana', 'cherry', 'damson'])
  expect(text).toContain('The user removed this output')
  expect(text).not.toContain('ripe-42')
  await chat.compact()
  expect(chat.requests('compaction').at(-1).text).not.toContain('ripe-42')
  await expectSound(chat)
})

test('a dropped image does not return with another attempt, nor with its own prompt', async () => {
  const chat = await dsh.conversation('apple')
  await chat.say([{ type: 'text', text: 'banana' }, IMAGE, IMAGE])
  const imagesIn = ({ body }) => JSON.stringify(body.messages).match(/"type":"image(?:_url)?"/g)?.length ?? 0
  expect(imagesIn(await chat.say('cherry'))).toBe(2)
  const messageId = await idOf(chat, 'banana')

  expect(await chat.post('/recall/drop', { messageId, attachment: 1 })).toMatchObject(SAVED)

  expect(imagesIn((await resend(chat, await idOf(chat, 'cherry'))).request)).toBe(1)
  expect(imagesIn((await resend(chat, messageId)).request)).toBe(1)
  expect(await chat.post('/recall/switch', { messageId })).toMatchObject(SAVED)
  expect(imagesIn(await chat.say('damson'))).toBe(1)
  expect(await chat.post('/recall/put-back', { messageId, attachment: 1 })).toMatchObject(SAVED)
  expect(imagesIn(await chat.say('elder'))).toBe(2)
  await expectSound(chat)
})
