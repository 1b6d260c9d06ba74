import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Conversation } from '../support/dsh/conversation.ts'
import { call } from '../support/dsh/mock-model.ts'
import { textOf } from '../support/dsh/model-request.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { refusal, SAVED } from '../support/replies.ts'

const CONTEXT_WINDOW = 30_000
const dsh = useDsh({ contextWindow: CONTEXT_WINDOW })

const FRUIT = /\b(apple|banana|cherry|damson|elder|fig|grape)\b/g
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=='

/** The prompts that the model can read in a request, in order, whether as messages or quoted. */
const known = ({ messages }) => [...new Set(messages.map(textOf).join(' ').match(FRUIT))]

async function sayLong(chat, prompt: string, tokens: number) {
  dsh.model.on(prompt, 'word'.repeat(tokens))
  return chat.say(prompt)
}

describe.each([
  ['in one run', async () => {}],
  ['across kill -9', () => dsh.restart('SIGKILL')],
])('%s', (_, interrupt) => {
  test('a message inside a manual compaction is recalled, and the summary goes with it', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    await chat.compact()

    expect((await chat.preview('banana')).value).toMatchObject({ removedTurns: 2, carry: { messages: 2 } })
    expect(await chat.recall('banana')).toMatchObject(SAVED)
    await interrupt()

    const request = await chat.say('damson')
    expect(known(request)).toEqual(['apple', 'damson'])
    expect(request.text).toContain('Reply to: apple')
    expect(request.text).not.toContain('Summary of')
  })

  test('a message inside an automatic compaction is recalled', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    for (const prompt of ['cherry', 'damson', 'elder']) await sayLong(chat, prompt, 5500)
    expect((await chat.say('fig')).text).toContain('Summary of: apple; banana')

    expect(await chat.recall('banana')).toMatchObject(SAVED)
    await interrupt()

    expect(known(await chat.say('grape'))).toEqual(['apple', 'grape'])
  })

  test('an undo straight after a recall brings the messages back', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    const recalled = await chat.recall('banana')
    await interrupt()

    expect(await chat.undo()).toMatchObject({ value: { boundary: recalled.value.seq, saved: true } })
    await interrupt()

    expect(known(await chat.say('damson'))).toEqual(['apple', 'banana', 'cherry', 'damson'])
    expect(await chat.undo()).toMatchObject(refusal(422, 'recall-rejected', 'nothing-to-undo'))
  })

  test('an undo after further turns takes those instead, and can itself be taken back', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.recall('banana')
    await chat.say('cherry')

    const preview = await chat.post('/recall/preview', { undo: true })
    expect(preview.value).toMatchObject({ action: 'undo', removedTurns: 1, restoredTurns: 1 })
    const undone = await chat.undo()
    await interrupt()
    expect(known(await chat.say('damson'))).toEqual(['apple', 'banana', 'damson'])

    expect(await chat.undo({ boundary: undone.value.seq })).toMatchObject(SAVED)
    await interrupt()
    expect(known(await chat.say('elder'))).toEqual(['apple', 'cherry', 'elder'])
  })

  test('a restored message is recalled like any other', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry', 'damson')
    await chat.recall('banana')
    await chat.undo()

    expect(await chat.recall('cherry')).toMatchObject(SAVED)
    await interrupt()

    expect(known(await chat.say('elder'))).toEqual(['apple', 'banana', 'elder'])
  })
})

test('automatic compaction goes on after a recall', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.recall('banana')
  const before = chat.requests().length
  for (let turn = 1; turn <= 12; turn++) await sayLong(chat, `long turn ${turn}.`, 3000)

  expect(chat.requests('compaction').length).toBeGreaterThanOrEqual(2)
  expect(chat.requests().slice(before).flatMap(known)).not.toContain('banana')
})

test('recalling and undoing again and again does not grow what the model sees', async () => {
  const sizeAfter = async (rounds: number) => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    for (let round = 0; round < rounds; round++) {
      expect(await chat.recall('banana')).toMatchObject(SAVED)
      expect(await chat.undo()).toMatchObject(SAVED)
    }
    return (await chat.say('damson')).tokens
  }
  expect(await sizeAfter(8)).toBe(await sizeAfter(1))
})

test('a carry keeps images, tool calls and their results', async () => {
  dsh.model.on('banana', call('bash', { command: 'echo $((6 * 707))', description: 'Multiply' }))
  const chat = await dsh.conversation('apple')
  await chat.say([
    { type: 'text', text: 'banana' },
    { type: 'image', mediaType: 'image/png', data: PIXEL, name: 'dot.png' },
  ])
  await chat.recall('banana')
  await chat.undo()

  const { text } = await chat.say('cherry')
  for (const kept of ['data:image/png;base64,', '6 * 707', '4242']) expect(text).toContain(kept)
})

test('after a large carry the window never overflows, and /compact works from the next turn', async () => {
  const chat = await dsh.conversation()
  for (const prompt of ['apple', 'banana', 'cherry']) await sayLong(chat, prompt, 4500)
  await chat.say('damson')
  await chat.compact()

  expect((await chat.preview('damson')).value.carry.tokens).toBeGreaterThan(13_500)
  expect(await chat.recall('damson')).toMatchObject(SAVED)

  expect(known(await chat.say('elder'))).toEqual(['apple', 'banana', 'cherry', 'elder'])
  await chat.compact()
  expect((await chat.say('fig')).tokens).toBeLessThan(CONTEXT_WINDOW / 2)
  expect(dsh.model.refused).toEqual([])
})

/** A session whose preset compacts at this share of the window. */
async function conversationCompactingAt(thresholdRatio: number) {
  const row = (id: string, config = {}) => ({ id, name: `@deepseek-ai/dsh-${id}`, config })
  const compaction = [row('compaction-basic', { thresholdRatio }), row('command-compact')]
  const group = {
    id: 'group',
    name: 'cordis:group',
    group: true,
    isolate: { compaction: true },
    config: compaction,
  }
  const agentPreset = `at-${thresholdRatio * 100}`
  const folder = join(dsh.home, '.agent-presets', agentPreset)
  await mkdir(folder, { recursive: true })
  await writeFile(join(folder, 'agent.cordis.yml'), JSON.stringify([row('tool-fs'), group]))
  const { sessionId } = await dsh.call('session.create', { workspaceId: dsh.workspaceId, agentPreset })
  return new Conversation(dsh, sessionId)
}

test.each([
  [0.5, refusal(422, 'recall-rejected', 'too-large'), 0],
  [0.8, { status: 200 }, 1],
])(
  "a carry is held to the session's own compaction threshold, here %d",
  async (ratio, expected, tombstones) => {
    const chat = await conversationCompactingAt(ratio)
    await sayLong(chat, 'apple', 16_000)
    await chat.say('banana')
    await chat.say('cherry')
    await chat.compact()

    expect(await chat.preview('banana')).toMatchObject(expected)
    expect(await chat.recall('banana')).toMatchObject(expected)
    expect(await chat.tombstones()).toHaveLength(tombstones)
  },
)
