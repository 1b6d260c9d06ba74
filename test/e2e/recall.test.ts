import { mkdir, readFile, rename, rmdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { call } from '../support/dsh/mock-model.ts'
import { eventsOf } from '../support/dsh/moves.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { refusal, SAVED } from '../support/replies.ts'

const dsh = useDsh({
  beforeBoot: ({ project }) => writeFile(join(project, 'AGENTS.md'), 'Always mention the lighthouse.'),
})

describe('a recall', () => {
  test('takes the message and all after it from the model, and leaves earlier events as they were', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    const before = await chat.events()

    const reply = await chat.recall('banana')

    const [tombstone] = await chat.tombstones()
    expect(reply).toEqual({
      status: 200,
      ok: true,
      value: { boundary: (await chat.message('banana')).seq, seq: tombstone.seq, saved: true },
    })
    expect((await chat.events()).slice(0, before.length)).toEqual(before)
    const request = await chat.say('damson')
    expect(request.prompts).toEqual(['apple', 'damson'])
    expect(request.text).toContain('Reply to: apple')
    expect(request.text).not.toMatch(/banana|cherry/)
  })

  test.each([Number, String])('accepts a seq as a %o', async (as) => {
    const chat = await dsh.conversation('apple', 'banana')
    const boundary = as((await chat.message('banana')).seq)
    expect(await chat.post('/recall', { boundary })).toMatchObject(SAVED)
    expect((await chat.say('cherry')).prompts).toEqual(['apple', 'cherry'])
  })

  test('of a reply keeps its prompt', async () => {
    const chat = await dsh.conversation('apple')
    const { data } = (await eventsOf(chat, 'assistant/message')).at(-1)
    expect(await chat.post('/recall', { messageId: data.message.id })).toMatchObject(SAVED)
    const request = await chat.say('banana')
    expect(request.prompts).toEqual(['apple', 'banana'])
    expect(request.text).not.toContain('Reply to: apple')
  })

  test('of the first message makes DSH send its instructions again', async () => {
    const chat = await dsh.conversation('apple')
    await chat.recall('apple')
    const { text } = await chat.say('banana')
    expect(text).not.toContain('apple')
    expect(text).toContain('lighthouse')
    expect(text).toContain('Current runtime context')
  })

  test('leaves written files alone, and the preview names them without changing anything', async () => {
    dsh.model.on(
      'paint',
      call('write', { file_path: 'fence.txt', content: 'vermilion' }),
      call('bash', { command: 'echo dried', description: 'Wait for the paint' }),
    )
    const chat = await dsh.conversation('apple', 'paint the fence')
    const before = await chat.events()

    expect((await chat.preview('paint')).value).toMatchObject({
      removedTurns: 1,
      running: false,
      stays: { files: [expect.stringContaining('fence.txt')], commands: ['echo dried'] },
    })
    expect(await chat.events()).toEqual(before)

    await chat.recall('paint')
    expect(await readFile(join(dsh.project, 'fence.txt'), 'utf8')).toBe('vermilion')
    expect((await chat.say('banana')).text).not.toMatch(/fence|vermilion|dried/)
  })

  test('never cuts a tool call from its result', async () => {
    dsh.model.on('count', call('bash', { command: 'echo 3', description: 'Count' }))
    const chat = await dsh.conversation('count the pears')
    const { seq, data } = (await chat.events()).find(({ type }) => type === 'tool/result')

    for (const target of [{ messageId: data.message.id }, { boundary: seq }]) {
      expect(await chat.post('/recall', target)).toMatchObject(refusal(404, 'message-not-found'))
    }
    expect((await chat.say('banana')).messages.map(({ role }) => role)).toContain('tool')
  })

  test('makes the context meter fall at once', async () => {
    dsh.model.on('essay', 'word '.repeat(4800))
    const chat = await dsh.conversation('apple')
    const before = await chat.projections()
    await chat.say('an essay')
    const swollen = await chat.projections()

    await chat.recall('essay')

    const after = await chat.projections()
    const messageTokens = ({ contextBreakdown }) => contextBreakdown.messageTokens
    const pressure = ({ contextPressure }) => contextPressure.projectedTokens
    expect(messageTokens(swollen) - messageTokens(before)).toBeGreaterThan(6000)
    expect(messageTokens(after) - messageTokens(before)).toBeLessThan(100)
    expect(pressure(swollen) - pressure(after)).toBeGreaterThan(5900)
  })

  test('leaves /compact working, here and in a fork', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    await chat.recall('cherry')
    for (const session of [await chat.fork(), chat]) {
      await session.compact()
      const { text } = await session.say('damson')
      expect(text).toContain('Summary of: apple')
      expect(text).not.toContain('cherry')
    }
  })

  test('is written once for fifty identical requests', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    const body = { messageId: (await chat.message('banana')).data.id }

    const replies = await Promise.all(Array.from({ length: 50 }, () => chat.post('/recall', body)))

    expect(replies.filter(({ ok }) => ok)).toHaveLength(1)
    expect(replies.filter(({ ok }) => !ok)).toMatchObject(
      Array(49).fill(refusal(422, 'recall-rejected', 'already-recalled')),
    )
    expect(await chat.tombstones()).toHaveLength(1)
  })

  test('is refused if a turn was added that the caller has not seen', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    const { last } = (await chat.preview('banana')).value
    await chat.say('cherry')

    const stale = await chat.recall('banana', { expectLast: last })

    expect(stale).toMatchObject(refusal(409, 'history-changed'))
    expect(await chat.tombstones()).toEqual([])
    expect(await chat.recall('banana', { expectLast: stale.error.details.last })).toMatchObject(SAVED)
  })

  test('is refused if a reply was recalled since the caller looked', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    const { last } = (await chat.preview('apple')).value
    const reply = (await eventsOf(chat, 'assistant/message')).at(-1)
    expect(await chat.post('/recall', { boundary: reply.seq })).toMatchObject(SAVED)

    expect(await chat.recall('apple', { expectLast: last })).toMatchObject(refusal(409, 'history-changed'))
  })
})

test('a recall that cannot be flushed says so, is in force, and is saved with the next write', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await dsh.restart()
  await chat.preview('banana')
  const log = chat.logFile()
  const aside = join(dsh.project, 'log-set-aside')
  const messageId = (await chat.message('banana')).data.id
  // A folder in the log's place fails every write, even for root.
  await rename(log, aside)
  await mkdir(log)

  const reply = await chat.post('/recall', { messageId })

  await rmdir(log)
  await rename(aside, log)
  expect(reply).toMatchObject({ status: 200, value: { saved: false } })
  expect(dsh.output).toMatch(/dsh-recall-kit: .*not saved/)
  expect((await chat.say('cherry')).prompts).toEqual(['apple', 'cherry'])
  await dsh.restart('SIGKILL')
  expect((await chat.say('damson')).prompts).toEqual(['apple', 'cherry', 'damson'])
})
