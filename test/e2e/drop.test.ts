/** What only DSH 0.2 can show of dropping: whole requests, signatures, the meter and the guard on files. */
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call } from '../support/dsh/mock-model.ts'
import { eventsOf, idOf } from '../support/dsh/moves.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { SAVED } from '../support/replies.ts'

const dsh = useDsh()

const drop = async (chat, text) => chat.post('/recall/drop', { messageId: await idOf(chat, text) })
const putBack = async (chat, text) => chat.post('/recall/put-back', { messageId: await idOf(chat, text) })
const signaturesIn = ({ body }) => JSON.stringify(body.messages).match(/signed-[\w-]+/g) ?? []

/** The body of the next request. The turn that asks for it is recalled again. */
async function nextRequest(chat) {
  const request = await chat.say('what next')
  await chat.recall('what next')
  const { dsh_session_log: _upload, ...body } = request.body
  return { ...request, body }
}

test('no signature after a drop is sent, and putting back gives the same body, plan mode included', async () => {
  for (const word of ['apple', 'banana', 'cherry']) dsh.model.on(word, { reasoning: 'Hm.', text: 'Yes.' })
  const chat = await dsh.conversation('apple', 'banana')
  await chat.command('/plan')
  await chat.say('cherry')
  const before = await nextRequest(chat)
  expect(signaturesIn(before)).toHaveLength(3)

  expect(await drop(chat, 'banana')).toMatchObject(SAVED)
  expect(signaturesIn(await nextRequest(chat))).toEqual(signaturesIn(before).slice(0, 1))

  expect(await putBack(chat, 'banana')).toMatchObject(SAVED)
  expect((await nextRequest(chat)).body).toEqual(before.body)
  await expectSound(chat)
})

test('a summary that covers a dropped turn goes, and comes back with it', async () => {
  const padding = ' and so on'.repeat(200)
  const chat = await dsh.conversation(`apple${padding}`, `banana${padding}`, `cherry${padding}`)
  await chat.compact()
  await chat.say('damson')
  const before = await nextRequest(chat)
  expect(before.text).toContain('Summary of')

  expect(await drop(chat, 'banana')).toMatchObject(SAVED)
  const { text, prompts } = await nextRequest(chat)
  expect(text).not.toMatch(/banana|Summary of/)
  expect(prompts.map((prompt) => prompt.split(' ')[0])).toEqual(['apple', 'cherry', 'damson', 'what'])

  expect(await putBack(chat, 'banana')).toMatchObject(SAVED)
  expect((await nextRequest(chat)).body.messages).toEqual(before.body.messages)
  await expectSound(chat)
})

test('several items go in one write, the meter falls at once, and the title has no dropped word', async () => {
  const padding = ' and so on'.repeat(400)
  const chat = await dsh.conversation(`apple${padding}`, `banana${padding}`, 'cherry')
  const meter = async () => (await chat.projections()).contextPressure.projectedTokens
  const [before, turns] = [await meter(), (await eventsOf(chat, 'turn/end')).length]
  const items = [{ messageId: await idOf(chat, 'apple') }, { messageId: await idOf(chat, 'banana') }]
  expect((await chat.post('/recall/preview', { drop: true, items })).value).toMatchObject({
    action: 'drop',
    removedTurns: 2,
    copies: 0,
  })

  expect(await chat.post('/recall/drop', { items })).toMatchObject(SAVED)

  expect(await eventsOf(chat, 'turn/end')).toHaveLength(turns + 1)
  expect(await meter()).toBeLessThan(before - 1900)
  expect((await chat.projections()).title).toBe('cherry')
  expect((await chat.post('/recall/drop', { items })).error.details.reason).toBe('already-dropped')
})

test.for(['turn', 'output'])('a read whose %s is dropped licenses no write', async (kind) => {
  const name = `${kind}.txt`
  const file = join(dsh.project, name)
  await writeFile(file, 'as it was\n')
  dsh.model.on('look', call('read', { file_path: name }))
  const chat = await dsh.conversation('look', 'wait')
  const { items } = (await chat.post('/recall/context')).value
  const { messageId } = items.find(
    (item) => item.kind === kind && item.turn === items.find(({ text }) => text === 'look').turn,
  )

  expect(await chat.post('/recall/drop', { messageId })).toMatchObject(SAVED)

  dsh.model.on('overwrite', call('write', { file_path: name, content: 'blind\n' }))
  await chat.say('overwrite')
  expect(await readFile(file, 'utf8')).toBe('as it was\n')
})

test('without the plugin a drop holds, and the session compacts and goes on', async () => {
  const chat = await dsh.conversation(`apple${' and so on'.repeat(200)}`, 'banana', 'cherry')
  await drop(chat, 'banana')
  await chat.stored()
  await dsh.stop()
  await dsh.addRow({ id: 'dsh-recall-kit', disabled: true })
  await dsh.start()

  expect((await chat.say('damson')).text).not.toContain('banana')
  await chat.compact()
  expect((await chat.say('elder')).text).not.toContain('banana')
  await expectSound(chat)
})
