import { writeFile } from 'node:fs/promises'
import { expect, test } from 'vitest'
import { encodeLog } from '../../src/log/index.ts'
import { Story } from '../../src/testing/index.ts'
import { dshRecall } from '../support/cli.ts'
import type { Conversation } from '../support/dsh/conversation.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { type ShapeName, disguise, readEvents } from '../support/harms.ts'

// No plugin is installed: a repaired log has to work in DSH alone.
const dsh = useDsh({ template: undefined })

const LONG = 'words '.repeat(300)
const talk = () => dsh.conversation(`apple ${LONG}`, `banana ${LONG}`, 'quince')
const command = (chat: Conversation, ...args: string[]) => dshRecall([...args, chat.id, '--home', dsh.home])

async function whileStopped(job: () => Promise<unknown>) {
  await dsh.stop()
  await job()
  await dsh.start()
}

/** Recalls the last prompt as that plugin would. */
async function recallAs(chat: Conversation, shape: ShapeName, goOn = (log: Story) => log) {
  const { header, events } = await readEvents(chat.logFile())
  const log = new Story(header, events).rewind('quince')
  const harmed = disguise(goOn(log), events.length, shape)
  await writeFile(chat.logFile(), encodeLog(harmed.header, harmed.events, 'zstd'))
}

async function repair(chat: Conversation) {
  expect(await command(chat, 'repair', '--write', '--dsh-stopped')).toMatchObject({ status: 0, stderr: '' })
  expect((await command(chat, 'verify', '--strict')).status).toBe(0)
}

test("a session harmed by dsh-recall's tombstone opens again after a repair, and the recall holds", async () => {
  const chat = await talk()
  await whileStopped(() => recallAs(chat, "dsh-recall's empty system message"))
  await expect(chat.events()).rejects.toThrow('does not match an open turn')
  const sentSoFar = chat.requests().length

  await whileStopped(async () => {
    expect((await command(chat, 'verify')).stdout).toContain('"dsh-recall repair" fixes R5')
    await repair(chat)
  })
  expect((await chat.say('damson')).prompts.map((text) => text.split(' ')[0])).toEqual([
    'apple',
    'banana',
    'damson',
  ])
  await chat.compact()
  await chat.say('elder')
  // Beside the messages, DSH 0.2 uploads the log itself, from which a recall deletes nothing.
  const sent = chat
    .requests()
    .slice(sentSoFar)
    .map(({ text }) => text)
  expect(sent.join()).not.toContain('quince')
})

test('an empty marker gets a line of text, and what it cut stays cut', async () => {
  const chat = await talk()
  await whileStopped(async () => {
    await recallAs(chat, "dsh-rewind's empty user message")
    await repair(chat)
  })
  const { prompts, text } = await chat.say('cherry')
  expect([prompts.slice(2), text]).toEqual([['cherry'], expect.stringContaining('nothing to act on')])
})

test('DSH resumes over cleared frames, and its meter falls by the price that takes their place', async () => {
  const chat = await dsh.conversation('apple', 'quince', `banana ${LONG}`)
  const messageTokens = async () => (await chat.projections()).contextBreakdown.messageTokens
  const before = await messageTokens()
  await whileStopped(async () => {
    await recallAs(chat, "dsh-delete-turn's own turn", (log) => log.turn('cherry'))
    await repair(chat)
  })
  expect(await messageTokens()).toBeLessThan(before - LONG.length / 5)
  const { prompts } = await chat.say('damson')
  // The made-up turn brings a note of its own.
  expect(prompts.filter((text) => !text.includes('file policy'))).toEqual(['apple', 'cherry', 'damson'])
})

test('a log with a zero-filled tail opens again', async () => {
  const chat = await dsh.conversation('apple')
  await whileStopped(() => writeFile(chat.logFile(), Buffer.alloc(4096), { flag: 'a' }))
  await expect(chat.events()).rejects.toThrow('invalid frame magic')
  await whileStopped(() => repair(chat))
  expect((await chat.say('banana')).prompts).toEqual(['apple', 'banana'])
})
