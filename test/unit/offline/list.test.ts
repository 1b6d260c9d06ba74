import { readFileSync, utimesSync, writeFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { encodeBatch } from '../../../src/log/index.ts'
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
  const files = [
    store(story(4, { id: 'sound' }).turn('one')),
    store(story(4, { id: 'refused' }).append({ type: 'plugin/own', data: {} })),
    write('sessions/--project--/empty/session.jsonl.zstd', ''),
  ]
  files.forEach((file, index) => utimesSync(file, index, index))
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
