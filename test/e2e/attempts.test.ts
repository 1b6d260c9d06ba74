/** Edit, regenerate, the list of attempts, and the other routes that the page reads. */
import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { call } from '../support/dsh/mock-model.ts'
import { configureModels, idOf, IMAGE, IS_NEWEST, resend } from '../support/dsh/moves.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { refusal, SAVED } from '../support/replies.ts'

const dsh = useDsh({
  beforeBoot: (dsh) => configureModels(dsh, {}, [{ id: 'text-only', inputModalities: ['text'] }]),
})

const CANNOT_RESEND = refusal(422, 'recall-rejected', 'cannot-resend')

const attemptsOf = async (chat, messageId) => (await chat.post('/recall/attempts', { messageId })).value

/** The choice also becomes that of new sessions, so it is taken back after the test. */
function choose(chat, model: string) {
  const select = (id: string) => chat.call('selectModel', { provider: 'deepseek-official', model: id })
  onTestFinished(() => select(dsh.line.model))
  return select(model)
}

describe('a resend', () => {
  test('with new text keeps the attachments', async () => {
    const chat = await dsh.conversation('apple')
    await chat.say([{ type: 'text', text: 'banana' }, IMAGE])

    const { request } = await resend(chat, await idOf(chat, 'banana'), { text: 'cherry' })

    expect(request.text).not.toContain('banana')
    for (const part of ['cherry', 'image/png']) expect(request.text).toContain(part)
  })

  test('leaves out the attachments that it removes, and stores those that it adds', async () => {
    const chat = await dsh.conversation('apple')
    await chat.say([
      { ...IMAGE, name: 'old.png' },
      { ...IMAGE, name: 'kept.png' },
      { type: 'text', text: 'banana' },
    ])
    const notes = { name: 'notes.txt', mediaType: 'text/plain', data: btoa('pears') }

    await resend(chat, await idOf(chat, 'banana'), { text: 'cherry', remove: [0], add: [IMAGE, notes] })

    const { content } = (await chat.message('cherry')).data
    expect(content.map(({ type, attachment, text }) => `${type} ${attachment?.name ?? text}`)).toEqual([
      'image kept.png',
      'image dot.png',
      'file notes.txt',
      'text cherry',
    ])
    await expectSound(chat)
  })

  test('with an attachment that is not there, or that DSH refuses, recalls nothing', async () => {
    const chat = await dsh.conversation('apple')
    const edit = (attachments) => chat.recall('apple', { resend: { text: 'banana', ...attachments } })

    expect(await edit({ remove: [0] })).toMatchObject(CANNOT_RESEND)
    const notAnImage = await edit({ add: [{ ...IMAGE, data: btoa('no image') }] })
    expect(notAnImage).toMatchObject(refusal(422, 'recall-rejected', 'attachment-refused'))
    expect(notAnImage.error.details.cause).toMatch(/^dot\.png: .*image/i)
    expect(await edit({ add: [{ ...IMAGE, data: 'not base64' }] })).toMatchObject(refusal(400, 'BAD_REQUEST'))
    expect(await chat.tombstones()).toEqual([])
  })

  test('takes a text of 200,000 characters', async () => {
    const chat = await dsh.conversation('apple')
    const text = '长'.repeat(200_000)
    expect((await resend(chat, await idOf(chat, 'apple'), { text })).request.prompts).toEqual([text])
  })

  test('resolves a reference to another session again', async () => {
    const other = await dsh.conversation('quince')
    const uri = `dsh-session:${Buffer.from(JSON.stringify(other.id)).toString('base64url')}`
    const chat = await dsh.conversation(`see @[other](${uri})`)
    expect((await resend(chat, await idOf(chat, 'see'))).request.text).toContain('Reply to: quince')
  })

  test('repeats a turn that failed, or that it stops', async () => {
    dsh.model.on('banana', { status: 400 })
    const chat = await dsh.conversation('apple', 'banana')
    expect((await resend(chat, await idOf(chat, 'banana'))).request.prompts).toEqual(['apple', 'banana'])

    await chat.begin('cherry')
    const { request } = await resend(chat, await idOf(chat, 'cherry'), true, { stop: true })
    expect(request.prompts).toEqual(['apple', 'banana', 'cherry'])
    expect(request.text).not.toContain('Reply to: cherry')
    await expectSound(chat)
  })

  test('that cannot be sent recalls nothing', async () => {
    const chat = await dsh.conversation('apple')
    const before = await chat.events()
    const reply = before.findLast(({ type }) => type === 'assistant/message').data.message

    expect(await chat.recall('apple', { resend: { text: ' \n' } })).toMatchObject(CANNOT_RESEND)
    expect(await chat.post('/recall', { messageId: reply.id, resend: true })).toMatchObject(CANNOT_RESEND)
    expect(await chat.tombstones()).toEqual([])
  })

  test('goes to the model that is selected now', async () => {
    const chat = await dsh.conversation('apple')
    await choose(chat, 'text-only')
    expect((await resend(chat, await idOf(chat, 'apple'))).request.body.model).toBe('text-only')
  })

  // DSH 0.1.0 keeps a new choice to itself until the next request.
  test.skipIf(dsh.line.name === '0.1.0')(
    'is refused if that model, which the preview names, cannot see its image',
    async () => {
      const chat = await dsh.conversation()
      await chat.say([{ type: 'text', text: 'banana' }, IMAGE])
      await choose(chat, 'text-only')

      expect((await chat.preview('banana')).value.stays.model).toBe('text-only')
      expect(await chat.recall('banana', { resend: true })).toMatchObject(CANNOT_RESEND)
    },
  )
})

test('a write with a `requestId` is made once, however often it is sent', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await chat.recall('cherry')
  const edit = { messageId: await idOf(chat, 'banana'), resend: { text: 'damson' }, requestId: 'edit' }

  for (const [path, body] of [
    ['/recall', edit],
    ['/recall/undo', { requestId: 'undo' }],
  ]) {
    const [first, second] = await Promise.all([chat.post(path, body), chat.post(path, body)])
    await chat.idle()
    expect(first).toMatchObject(SAVED)
    expect([second, await chat.post(path, body)]).toEqual([first, first])
  }
  expect((await chat.say('elder')).prompts).toEqual(['apple', 'banana', 'elder'])
})

describe('attempts', () => {
  test('are listed, read without a switch, and brought back as they were left', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    const banana = await idOf(chat, 'banana')
    const inner = await resend(chat, await idOf(chat, 'cherry'), { text: 'damson' })
    const elder = await resend(chat, banana, { text: 'elder' })
    await dsh.restart('SIGKILL')

    expect(await attemptsOf(chat, elder.id)).toEqual([
      { messageId: banana, text: 'banana', time: expect.any(Number), turns: 2, current: false },
      { messageId: elder.id, text: 'elder', time: expect.any(Number), turns: 1, current: true },
    ])
    const read = (await chat.post('/recall/read', { messageId: banana })).value
    expect(read.map(({ role, content }) => [role, content[0].text])).toEqual([
      ['user', 'banana'],
      ['assistant', 'Reply to: banana'],
      ['user', 'damson'],
      ['assistant', 'Reply to: damson'],
    ])

    expect(await chat.post('/recall/switch', { messageId: banana })).toMatchObject(SAVED)
    expect((await chat.say('fig')).prompts).toEqual(['apple', 'banana', 'damson', 'fig'])
    expect((await attemptsOf(chat, inner.id)).map(({ text }) => text)).toEqual(['cherry', 'damson'])
    expect(await chat.post('/recall/switch', { messageId: banana })).toMatchObject(
      refusal(422, 'recall-rejected', 'already-current'),
    )
    await expectSound(chat)
  })

  test.each(['attempts', 'read', 'switch'])('/recall/%s refuses an unknown message', async (route) => {
    const chat = await dsh.conversation('apple')
    expect(await chat.post(`/recall/${route}`, { messageId: 'nobody' })).toMatchObject(
      refusal(404, 'message-not-found'),
    )
  })

  test('the preview of a switch names the files that differ from what the attempt last saw', async () => {
    const write = (file_path: string, content: string) => call('write', { file_path, content })
    const read = (file_path: string) => call('read', { file_path })
    await writeFile(join(dsh.project, 'read.txt'), 'one')
    dsh.model.on(
      'banana',
      read('read.txt'),
      ...['kept', 'deleted', 'redone'].map((name) => write(`${name}.txt`, 'one')),
    )
    dsh.model.on('cherry', read('redone.txt'), write('redone.txt', 'two'))
    const chat = await dsh.conversation('apple', 'banana')
    const messageId = await idOf(chat, 'banana')
    await resend(chat, messageId, { text: 'cherry' })
    await writeFile(join(dsh.project, 'read.txt'), 'by hand')
    await rm(join(dsh.project, 'deleted.txt'))

    expect((await chat.post('/recall/preview', { switch: true, messageId })).value).toMatchObject({
      action: 'switch',
      changedFiles: ['read.txt', 'deleted.txt', 'redone.txt'],
      stays: { files: ['redone.txt'] },
    })
  })
})

test('the view says what is hidden, for a stored session and while a turn runs', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const seqs = [(await chat.message('apple')).seq, (await chat.message('banana')).seq]
  const { value } = await chat.recall('banana')
  const hiddenIn = ({ hidden }) => seqs.map((seq) => hidden.some(({ from, to }) => from <= seq && seq < to))
  await dsh.restart()

  const stored = (await chat.post('/recall/view')).value
  expect(hiddenIn(stored)).toEqual([false, true])
  expect(stored.notices).toMatchObject([{ boundary: value.seq, turns: 1 }])
  expect((await chat.post('/recall/read', { boundary: value.seq })).value).toHaveLength(2)

  await chat.begin('cherry')
  const pushed = (await chat.events()).at(-1).seq
  const running = (await chat.post('/recall/view')).value
  await chat.cancel()
  expect(hiddenIn(running)).toEqual([false, true])
  expect(running.eventCount).toBeGreaterThan(pushed)
  expect(running).toMatchObject({ notices: [], attempts: [{ siblings: { length: 2 } }] })
})

test.runIf(IS_NEWEST)('an attached file is handed back, to its own session only, and is resent', async () => {
  const chat = await dsh.conversation()
  const bytes = Buffer.from([0, 255, 10, 13, 200])
  const request = { name: 'raw.bin', data: bytes.toString('base64') }
  const { receiptId } = await dsh.call('fileUploads/upload', { agentId: chat.id, request })
  await chat.say([
    { type: 'text', text: 'apple' },
    { type: 'file', receiptId },
  ])
  const { attachmentId } = (await chat.message('apple')).data.content[1].attachment

  expect((await resend(chat, await idOf(chat, 'apple'), { text: 'banana' })).request.text).toContain(
    'raw.bin',
  )
  await chat.recall('banana')

  const headers = { 'content-type': 'application/json' }
  const body = JSON.stringify({ sessionId: chat.id, attachmentId })
  const response = await dsh.fetch('/recall/file', { method: 'POST', headers, body })
  expect(Buffer.from(await response.arrayBuffer())).toEqual(bytes)
  const other = await dsh.conversation('cherry')
  expect(await other.post('/recall/file', { attachmentId })).toMatchObject(refusal(404, 'file-not-found'))
})
