/** The law: after a move, the model is sent what it was sent when the conversation was first at that point. */
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { dshRecall } from '../support/cli.ts'
import { call } from '../support/dsh/mock-model.ts'
import { isInjected, textOf } from '../support/dsh/model-request.ts'
import {
  allowCode,
  configureModels,
  idOf,
  IMAGE,
  IS_NEWEST,
  resend,
  withPreset,
} from '../support/dsh/moves.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { refusal, SAVED } from '../support/replies.ts'

const dsh = useDsh({
  compactAt: 40_000,
  async beforeBoot(dsh) {
    const { project } = dsh
    if (IS_NEWEST) await configureModels(dsh, { maxImagesPerRequest: 2, imageOffloadCountQuantum: 1 })
    await mkdir(join(project, 'shed'))
    await writeFile(join(project, 'AGENTS.md'), 'Always mention the lighthouse.')
    await writeFile(join(project, 'shed/AGENTS.md'), 'In the shed, mind the rake.')
    await writeFile(join(project, 'shed/list.txt'), 'rake\nspade\n')
    await writeFile(join(project, 'long.txt'), `${'a long line of words '.repeat(10)}\n`.repeat(200))
  },
})

/** On DSH 0.2, the very bytes. Older lines also get a filler line, and new ids for the calls that come back. */
function sent({ body, messages }) {
  if (IS_NEWEST) return JSON.stringify(body.messages)
  const said = messages.filter((message) => !isInjected(message))
  return JSON.stringify(said, (key, value) => (key === 'id' || key === 'tool_call_id' ? undefined : value))
}

const readList = { reasoning: 'I had better look.', ...call('read', { file_path: 'shed/list.txt' }) }

async function sayLong(chat, prompt: string, tokens: number) {
  dsh.model.on(prompt, 'word'.repeat(tokens))
  return chat.say(prompt)
}

/** What a further prompt is sent with, and the way back to before it. */
async function probe(chat) {
  const request = await chat.say('probe')
  expect(await chat.recall('probe')).toMatchObject(SAVED)
  return sent(request)
}

/** Takes the turns from `text` on out of the conversation, and brings them back as copies. */
async function thereAndBack(chat, text: string, between = async () => {}) {
  const recalled = await chat.recall(text)
  expect(recalled).toMatchObject(SAVED)
  await between()
  expect(await chat.undo({ boundary: recalled.value.seq })).toMatchObject(SAVED)
  await between()
}

test('five retries leave nothing behind, of the first message either', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const [first, second] = chat.requests('chat')
  for (let retry = 0; retry < 5; retry++) {
    expect(sent((await resend(chat, await idOf(chat, 'banana'))).request)).toBe(sent(second))
  }
  expect(sent((await resend(chat, await idOf(chat, 'apple'))).request)).toBe(sent(first))
})

test('an undo gives back reasoning, calls, images and a folder’s instructions, across kill -9', async () => {
  dsh.model.on('banana', readList)
  const chat = await dsh.conversation('apple')
  await chat.say([{ type: 'text', text: 'banana' }, IMAGE])
  await chat.say('cherry')
  const before = await probe(chat)
  const instructions = IS_NEWEST ? ['mind the rake'] : []
  for (const part of ['I had better look.', 'spade', 'image/png', ...instructions])
    expect(before).toContain(part)

  await thereAndBack(chat, 'banana', () => dsh.restart('SIGKILL'))

  expect(await probe(chat)).toBe(before)
  await expectSound(chat)
})

test('a folder’s instructions are sent again when the turn that came upon them is regenerated', async () => {
  const chat = await dsh.conversation('apple')
  dsh.model.on('banana', readList, 'Done.', readList)
  await chat.say('banana')
  await chat.resend('banana')
  expect(
    chat
      .requests('chat')
      .at(-1)
      .text.match(/mind the rake/g),
  ).toHaveLength(1)
})

test('after any moves, a message that is sent again makes the request that it first made', async () => {
  const move = fc.record({
    action: fc.constantFrom('say', 'read', 'compact', 'recall', 'undo', 'switch', 'switch', 'regenerate'),
    pick: fc.nat(20),
  })
  let compactions = 0
  const law = async (moves) => {
    const chat = await dsh.conversation()
    const firstRequests = new Map<string, string>()
    const say = async (text: string) => {
      const before = chat.requests('chat').length
      await chat.say(text)
      firstRequests.set(await idOf(chat, text), sent(chat.requests('chat')[before]))
    }
    const regenerate = async (messageId: string) => {
      const { id, request } = await resend(chat, messageId)
      expect(sent(request)).toBe(firstRequests.get(messageId))
      firstRequests.set(id, sent(request))
    }
    const goes = async (path: string, body: object) => {
      const { ok, error } = await chat.post(path, body)
      expect(ok ? 'done' : (error.details?.reason ?? error.code)).toMatch(
        /^(done|nothing-to-undo|already-current)$/,
      )
    }
    const visible = async () => (await chat.post('/recall/prompts')).value.map(({ id }) => id)

    await say('first.')
    for (const [index, { action, pick }] of moves.entries()) {
      const among = (ids: string[]) => ids[pick % ids.length]
      const messageId = among(action === 'switch' ? [...firstRequests.keys()] : await visible())
      if (action === 'read') dsh.model.on(`word ${index}.`, readList)
      if (action === 'say' || action === 'read' || !messageId) await say(`word ${index}.`)
      else if (action === 'compact') await chat.command('/compact')
      else if (action === 'regenerate') await regenerate(messageId)
      else if (action === 'undo') await goes('/recall/undo', {})
      else await goes(action === 'recall' ? '/recall' : '/recall/switch', { messageId })
    }
    for (const messageId of await visible()) await regenerate(messageId)
    await expectSound(chat)
    compactions += chat.requests('compaction').length
  }
  const numRuns = Number(process.env.MOVE_RUNS ?? 6)
  await fc.assert(fc.asyncProperty(fc.array(move, { minLength: 8, maxLength: 14 }), law), {
    seed: 1,
    numRuns,
  })
  expect(compactions).toBeGreaterThan(0)
})

describe('a compaction', () => {
  test('goes with a message inside it, and comes back with an undo', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    const original = chat.requests('chat')[1]
    await chat.compact()
    const compacted = await probe(chat)
    expect(compacted).toContain('Summary of')

    const recalled = await chat.recall('banana')
    await dsh.restart('SIGKILL')
    expect(sent(await chat.say('banana'))).toBe(sent(original))

    expect(await chat.undo({ boundary: recalled.value.seq })).toMatchObject(SAVED)
    expect(await probe(chat)).toBe(compacted)
  })

  test('is made again by DSH if what comes back is too much, however much that is', async () => {
    const chat = await dsh.conversation('apple')
    for (const prompt of ['banana', 'cherry', 'damson', 'elder']) await sayLong(chat, prompt, 9000)
    expect((await chat.say('fig')).text).toContain('Summary of: apple')
    const compactions = chat.requests('compaction').length

    expect(await chat.recall('banana')).toMatchObject(SAVED)
    expect((await chat.say('grape')).prompts).toEqual(['apple', 'grape'])
    expect(await chat.undo()).toMatchObject(SAVED)
    await sayLong(chat, 'hazel', 28_000)
    await chat.say('kiwi')

    expect(chat.requests('compaction').length).toBeGreaterThan(compactions)
    expect(dsh.model.refused).toEqual([])
    await expectSound(chat)
  })
})

test('an undo after further turns takes those instead, and can itself be taken back', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.recall('banana')
  await chat.say('cherry')

  const preview = await chat.post('/recall/preview', { undo: true })
  expect(preview.value).toMatchObject({ action: 'undo', removedTurns: 1, restoredTurns: 1 })
  const undone = await chat.undo()
  expect((await chat.say('damson')).prompts).toEqual(['apple', 'banana', 'damson'])
  expect(await chat.undo()).toMatchObject(refusal(422, 'recall-rejected', 'nothing-to-undo'))

  expect(await chat.undo({ boundary: undone.value.seq })).toMatchObject(SAVED)
  expect((await chat.say('elder')).prompts).toEqual(['apple', 'cherry', 'elder'])
})

test('turns that ran commands leave one line, however often they are retried', async () => {
  const chat = await dsh.conversation('apple')
  for (let retry = 0; retry < 3; retry++) {
    dsh.model.on('banana', call('bash', { command: 'true', description: 'Do nothing' }))
    await chat.say('banana')
    await chat.recall('banana')
  }
  const { messages } = await chat.say('cherry')
  expect(messages.map(textOf).filter((text) => text.includes('Files may have changed'))).toHaveLength(1)
})

describe.runIf(IS_NEWEST)('on DSH 0.2, an undo is exact', () => {
  async function exactlyUndone(chat) {
    const before = await probe(chat)
    await thereAndBack(chat, 'banana')
    expect(await probe(chat)).toBe(before)
    await expectSound(chat)
    return before
  }

  test('for the calls inside `run_code`', async () => {
    const chat = await withPreset(dsh, 'ptc')
    await allowCode(chat)
    const code = "return await tools.read({ file_path: 'shed/list.txt' })"
    dsh.model.on('banana', call('run_code', { code, description: 'Read the list' }))
    for (const prompt of ['apple', 'banana']) await chat.say(prompt)
    expect(await exactlyUndone(chat)).toContain('spade')
  })

  test('for a result that DSH has pruned since', async () => {
    dsh.model.on('banana', call('read', { file_path: 'long.txt' }))
    const chat = await dsh.conversation('apple', 'banana')
    await sayLong(chat, 'cherry', 22_000)
    await chat.say('damson')
    const isPruning = ({ type, surfaceOp }) => type === 'tool/result' && surfaceOp !== 'append'
    expect((await chat.events()).some(isPruning)).toBe(true)
    await exactlyUndone(chat)
  })

  test('for an image that DSH has offloaded since', async () => {
    const chat = await dsh.conversation('apple')
    for (const text of ['banana', 'cherry', 'damson']) await chat.say([{ type: 'text', text }, IMAGE])
    expect((await chat.events()).map(({ type }) => type)).toContain('image/offload')
    await exactlyUndone(chat)
  })
})

test('DSH exports a log whose copies hold an image, and the command shows each message of it once', async () => {
  const chat = await dsh.conversation('apple')
  await chat.say([{ type: 'text', text: 'banana' }, IMAGE])
  await thereAndBack(chat, 'banana')

  const response = await dsh.fetch(`/api/session.export?sessionId=${chat.id}`)
  const file = join(dsh.home, 'export.zip')
  await writeFile(file, response.body)
  const { status, stdout } = await dshRecall(['history', file])
  expect([status, stdout.match(/banana/g)]).toEqual([0, ['banana']])
})

test('without the plugin, a recall and an undo hold, in a fork too', async () => {
  dsh.model.on('banana', readList)
  const chat = await dsh.conversation('apple', 'banana')
  const before = await probe(chat)
  await thereAndBack(chat, 'banana')
  await chat.say('cherry')
  await chat.recall('cherry')

  await dsh.stop()
  await dsh.addRow({ id: 'dsh-recall-kit', disabled: true })
  await dsh.start()

  expect((await chat.post('/recall/prompts')).ok).toBeUndefined()
  for (const session of [await chat.fork(), chat]) expect(sent(await session.say('probe'))).toBe(before)
  await chat.compact()
})
