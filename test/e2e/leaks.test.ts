/** The ways by which DSH shows a session's words to a model, other than that session's own history. */
import { describe, expect, test } from 'vitest'
import { readSummary } from '../support/dsh/api.ts'
import { call } from '../support/dsh/mock-model.ts'
import { after, endOfTurn, eventsOf, idOf, resend } from '../support/dsh/moves.ts'
import { LINE } from '../support/dsh/lines.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { until } from '../support/dsh/until.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'

const dsh = useDsh({
  patch: [{ id: 'session-query-sqlite', config: { path: ':memory:', openAt: 'first-search' } }],
})

const titleOf = async (chat) => (await chat.projections()).title
const titled = (chat, title: string) =>
  until(`the title "${title}"`, async () => (await titleOf(chat)) === title)

describe.each([true, false])('a forked subagent (in the background: %s)', (run_in_background) => {
  /** The child's first request. */
  async function forkSubagent(chat) {
    const prompt = `help ${chat.id}`
    dsh.model.on('delegate', call('subagent_fork', { description: 'Help', prompt, run_in_background }))
    await chat.say('delegate')
    return until('the subagent', () => dsh.model.requests.find(after(prompt)))
  }

  test('gets nothing of a recall made just before', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.recall('banana')
    const { text } = await forkSubagent(chat)
    expect(text).toContain('Reply to: apple')
    expect(text).not.toContain('banana')
  })

  test('gets nothing of several recalls in a row, and still gets its context', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    for (const text of ['cherry', 'banana', 'apple']) await chat.recall(text)
    const { text } = await forkSubagent(chat)
    expect(text).not.toMatch(/apple|banana|cherry/)
    expect(text).toContain('Current runtime context')
  })

  test('gets nothing of a recall past a compaction', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    await chat.compact()
    await chat.say('damson')
    await chat.recall('banana')
    const { text } = await forkSubagent(chat)
    expect(text).toContain('Reply to: apple')
    expect(text).not.toMatch(/banana|cherry|damson/)
  })

  test('gets what an undo restored, and not what it removed', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.recall('banana')
    await chat.say('cherry')
    await chat.undo()
    const { text } = await forkSubagent(chat)
    expect(text).toContain('Reply to: banana')
    expect(text).not.toContain('cherry')
  })
})

describe('a fork from the page', () => {
  test('keeps the recall, and the title that came of it', async () => {
    const chat = await dsh.conversation('apple')
    await chat.recall('apple')
    const fork = await chat.fork()
    expect(await titleOf(fork)).toBe('New session')
    expect((await fork.say('banana')).text).not.toContain('apple')
  })

  test('at a turn that was recalled later starts without it', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    await chat.recall('banana')
    const fork = await chat.fork({ atSeq: await endOfTurn(chat, 'banana') })
    expect((await fork.say('damson')).prompts).toEqual(['apple', 'damson'])
  })

  test('follows a recall that was made several turns later', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    const atSeq = await endOfTurn(chat, 'banana')
    await chat.recall('banana')
    await chat.say('damson')

    const fork = await chat.fork({ atSeq })
    expect((await fork.say('elder')).prompts).toEqual(['apple', 'elder'])
    await expectSound(fork)
  })

  test('follows a recall that reaches past a compaction', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    await chat.compact()
    await chat.say('damson')
    const atSeq = await endOfTurn(chat, 'damson')
    await chat.recall('banana')

    const fork = await chat.fork({ atSeq })
    await fork.idle()
    expect((await fork.say('elder')).prompts).toEqual(['apple', 'elder'])
    await expectSound(fork)
  })

  test('does not run a queued prompt that a recall discarded', async () => {
    const chat = await dsh.conversation('apple')
    await chat.begin('banana')
    await chat.send('cherry')
    await chat.cancel()
    const atSeq = await endOfTurn(chat, 'banana')
    await chat.recall('banana', { discardQueued: true })

    for (const fork of [await chat.fork({ atSeq }), await chat.fork()]) {
      expect((await fork.say('damson')).prompts).toEqual(['apple', 'damson'])
    }
  })

  test('at an earlier turn needs no tombstone', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.recall('banana')
    const fork = await chat.fork({ atSeq: await endOfTurn(chat, 'apple') })
    expect((await fork.say('cherry')).text).not.toContain('banana')
    expect(await fork.tombstones()).toEqual([])
  })

  test('is not touched by what its parent recalls afterwards', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    const fork = await chat.fork()
    await dsh.restart()
    await chat.recall('banana')
    expect((await fork.say('cherry')).prompts).toEqual(['apple', 'banana', 'cherry'])
  })
})

// The wheels of two lines cannot load the plugin that asks the model for a title.
describe.skipIf(LINE.rowsOff.includes('session-title-llm'))('the title', () => {
  test('loses recalled words, is asked for with the next prompt alone, and comes back with an undo', async () => {
    const chat = await dsh.conversation('apple')
    await titled(chat, 'About apple')

    await chat.recall('apple')
    expect(await titleOf(chat)).toBe('New session')

    await dsh.restart('SIGKILL')
    expect(JSON.stringify(await readSummary(dsh, chat.id))).toContain('"title":"New session"')
    await chat.say('banana bread')
    await titled(chat, 'About banana bread')
    await chat.say('cherry')
    expect(chat.requests('title').map(({ text }) => text.includes('apple'))).toEqual([true, false])

    await chat.undo()
    expect(await titleOf(chat)).toBe('About apple')
  })

  test('follows an edit of the first message, and holds no credential meanwhile', async () => {
    const chat = await dsh.conversation('apple')
    await titled(chat, 'About apple')
    const pending = dsh.model.hold(({ kind }) => kind === 'title', { text: 'A key' })

    await resend(chat, await idOf(chat, 'apple'), { text: `use sk-${'0a'.repeat(16)}` })
    expect(await titleOf(chat)).not.toContain('0a0a0a')
    pending.release()
    await titled(chat, 'A key')
  })

  test('of a branch, which the page numbers, is no title that the user typed', async () => {
    const chat = await dsh.conversation('apple')
    await titled(chat, 'About apple')
    const fork = await chat.fork()
    await fork.call('rename', { title: 'About apple (1)' })

    await fork.recall('apple')
    expect(await titleOf(fork)).toBe('New session')
  })

  test('stays if it was made from a message that stays', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await titled(chat, 'About apple')
    await chat.recall('banana')
    expect(await titleOf(chat)).toBe('About apple')
  })

  test('stays if the user typed it', async () => {
    const chat = await dsh.conversation('apple')
    await chat.call('rename', { title: 'My apple notes' })
    await chat.recall('apple')
    await chat.say('banana')
    expect(await titleOf(chat)).toBe('My apple notes')
  })

  test('is not set by a request that was still in flight', async () => {
    const chat = await dsh.conversation()
    const pending = dsh.model.hold(({ kind, sessionId }) => kind === 'title' && sessionId === chat.id)
    await chat.say('apple')
    await pending.reached

    await chat.recall('apple')
    pending.release()
    await chat.say('banana')
    await titled(chat, 'About banana')

    const titles = await eventsOf(chat, 'session/title')
    expect(titles.map(({ data }) => data.title)).toEqual(['apple', 'New session', 'banana', 'About banana'])
  })
})

test('search stops finding a recalled message, and finds it again after an undo', async () => {
  const chat = await dsh.conversation('quince', 'rhubarb')
  const finds = async (query) => JSON.stringify(await dsh.call('session/search', { query })).includes(chat.id)
  expect(await finds('rhubarb')).toBe(true)

  await chat.recall('rhubarb')
  expect([await finds('quince'), await finds('rhubarb')]).toEqual([true, false])

  await chat.recall('quince')
  expect(await finds('quince')).toBe(false)

  await chat.undo()
  expect([await finds('quince'), await finds('rhubarb')]).toEqual([true, false])
})

test('a reference from another session quotes what an undo restored, and nothing recalled', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.recall('apple')
  await chat.undo()
  await chat.recall('banana')
  const uri = `dsh-session:${Buffer.from(JSON.stringify(chat.id)).toString('base64url')}`

  const { text } = await (await dsh.conversation()).say(`see @[${await titleOf(chat)}](${uri})`)

  expect(text).toContain('Reply to: apple')
  expect(text).not.toContain('banana')
})
