/** Sessions that DSH has only on disk. This folder runs on every line of DSH. */
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { compressFrame } from '../../../src/log/codec/zstd.ts'
import { logName, sessionPath } from '../../../src/log/store/names.ts'
import { Conversation } from '../../support/dsh/conversation.ts'
import { endOfTurn, IS_NEWEST } from '../../support/dsh/moves.ts'
import { expectSound } from '../../support/dsh/sound.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'
import { SAVED } from '../../support/replies.ts'

const dsh = useDsh()

/**
 * A session that release 0.1.0 of the plugin left on disk, on real DSH 0.1.0 or 0.2. Dots stand for DSH's own prose, so
 * that the token counts still add up. Both logs tell one story: apple, banana (with a command), cherry, `/compact`, a recall
 * of cherry; damson, its recall and the undo of that; elder, and its recall. The first recall and the undo left quoted
 * transcripts.
 */
async function stored(version: number) {
  const text = await readFile(
    new URL(`../../fixtures/release-0.1.0/v${version}.jsonl`, import.meta.url),
    'utf8',
  )
  const id = `session-${crypto.randomUUID()}`
  const moved = text.replaceAll('/scratch/project', dsh.project).replaceAll(/session-[\da-f-]{36}/g, id)
  const [header, ...rows] = moved.split(/(?<=\n)/)
  const file = join(
    dsh.home,
    'sessions',
    sessionPath(JSON.parse(header)),
    logName({ version, encoding: 'zstd' }),
  )
  await mkdir(dirname(file), { recursive: true })
  await writeFile(
    file,
    [header, rows.join('')].map((part) => compressFrame(part)),
  )
  return new Conversation(dsh, id)
}

describe.for(IS_NEWEST ? [0, 4] : [0])('a v%i log of release 0.1.0', (version) => {
  test('shows what stands, undoes its recalls, and is recalled into', async () => {
    const chat = await stored(version)
    const { value: prompts } = await chat.post('/recall/prompts')
    expect(prompts.map(({ content }) => content[0].text)).toEqual(['damson', 'banana', 'apple'])
    const { notices } = (await chat.post('/recall/view')).value
    expect(notices).toMatchObject([{ messageId: (await chat.message('elder')).data.id, turns: 1 }])

    expect(await chat.undo()).toMatchObject(SAVED)
    expect((await chat.say('fig')).text).toMatch(/apple.*banana.*damson.*elder.*fig/)

    expect(await chat.recall('damson')).toMatchObject(SAVED)
    expect((await chat.say('grape')).text).not.toMatch(/cherry|damson|elder/)

    // The model has had this message only inside a transcript.
    expect(await chat.recall('banana')).toMatchObject(SAVED)
    expect((await chat.say('hazel')).prompts).toEqual(['apple', 'hazel'])

    expect(await chat.switchTo('cherry')).toMatchObject(SAVED)
    expect((await chat.say('kiwi')).text).toMatch(/Summary of.*cherry/)
    await expectSound(chat)
  })
})

test('a fork of a stored session follows a recall that lies several turns beyond its cut', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  const atSeq = await endOfTurn(chat, 'banana')
  await chat.recall('banana')
  await chat.say('damson')
  await dsh.restart()

  const fork = await chat.fork({ atSeq })
  expect((await fork.say('elder')).prompts).toEqual(['apple', 'elder'])
  await expectSound(fork)
})
