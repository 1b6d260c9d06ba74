import { randomBytes } from 'node:crypto'
import { readFileSync, utimesSync, writeFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { encodeBatch } from '../../../src/log/codec/encode.ts'
import { conversationOf } from '../../../src/conversation/transcript.ts'
import { listSessions } from '../../../src/offline/index.ts'
import { histories, story } from '../../../src/testing/index.ts'
import { plainText, scratchHome } from '../../support/home.ts'
import { runs } from '../../support/property.ts'

test('skimming gives the title and the recalls that a full reading gives', async () => {
  const { home, store } = scratchHome()
  const seen = new Set()
  const property = fc.asyncProperty(histories({ otherPlugins: true }), async (script) => {
    const session = script.play()
    store({ header: { ...session.header, id: `v${script.version}` }, events: session.events })
    const listed = (await listSessions({ home })).find(({ format }) => format === script.version)
    const recalls = session.history.visibility.tombstones.filter(({ kind }) => kind === 'recall').length
    const { title } = conversationOf(session.history)
    expect(listed).toMatchObject({ title, recalls })
    seen.add(recalls)
  })
  await fc.assert(property, runs(150))
  expect([...seen]).toEqual(expect.arrayContaining([0, 1, 2]))
})

test('rows are found across reads, with spaces in their JSON, and never within a text', async () => {
  const { home, write } = scratchHome()
  const lookalike = '{"type":"session/title","data":{"title":"no"},"surfaceOp":{"op":"replace"}}'
  const session = story().turn('x'.repeat(1_500_000)).turn('two').recall('two').rename('yes').turn(lookalike)
  const spaced = plainText(session).replaceAll('"surfaceOp":', '"surfaceOp": ')
  write('sessions/--project--/story/session.v4.jsonl', spaced)
  expect(await listSessions({ home })).toMatchObject([{ title: 'yes', recalls: 1 }])
})

test('a torn or zero-filled tail hides nothing before it', async () => {
  const { home, store } = scratchHome()
  const session = story().turn('one').recall('one').rename('yes')
  const file = store(session)
  const whole = readFileSync(file)
  const frame = encodeBatch(session.header, session.restart().events.slice(-1), 'zstd')
  for (const tail of [
    Buffer.alloc(2),
    Buffer.alloc(64),
    ...Array.from(frame, (_, end) => frame.subarray(0, end)),
  ]) {
    writeFileSync(file, Buffer.concat([whole, tail]))
    expect(await listSessions({ home })).toMatchObject([{ title: 'yes', recalls: 1 }])
  }
})

test('the newest comes first, an unreadable one is listed too, and health is there only when asked for', async () => {
  const { home, store, write } = scratchHome()
  store(story(4, { id: 'refused' }).turn('one').append({ type: 'plugin/own', data: {} }))
  store(story(4, { id: 'sound' }).turn('one'))
  // With no event to give its date, it has the file's.
  utimesSync(write('sessions/--project--/empty/session.jsonl.zstd', ''), new Date(2100, 0), new Date(2100, 0))
  const health = async (options) =>
    (await listSessions({ home, ...options })).map(({ id, ok, problems }) => [id, ok, problems?.[0]?.rule])

  expect(await health({})).toEqual([
    ['empty', false, 'F6'],
    ['refused', undefined, undefined],
    ['sound', undefined, undefined],
  ])
  expect(await health({ health: true, threads: 2 })).toEqual([
    ['empty', false, 'F6'],
    ['refused', false, 'S1'],
    ['sound', true, undefined],
  ])
})

test.for(['zstd', 'plain'])(
  "a session's date is that of its last event, in a %s log of any shape",
  async (encoding) => {
    const { home, store } = scratchHome()
    const long = story(4, { id: 'long' }).turn('one').rename(randomBytes(50_000).toString('hex'))
    const logs = [long, story(0, { id: 'torn' }).turn('one'), story(4, { id: 'unused' })]
    const [, torn] = logs.map((log) => store(log, { encoding }))
    writeFileSync(torn, Buffer.alloc(9000), { flag: 'a' })
    expect(
      Object.fromEntries((await listSessions({ home })).map(({ id, updatedAt }) => [id, updatedAt])),
    ).toEqual(
      Object.fromEntries(
        logs.map(({ header, events }) => [header.id, events.at(-1)?.time ?? header.createdAt]),
      ),
    )
  },
)
