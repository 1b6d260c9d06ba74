import { symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { rootOf } from '../../../src/log/store/home.ts'
import { idOfFolder, parseLogName, sessionPath } from '../../../src/log/store/names.ts'
import { LocateError } from '../../../src/offline/index.ts'
import { locateLog } from '../../../src/offline/home/locate.ts'
import { story } from '../../../src/testing/index.ts'
import { plainText, scratchHome } from '../../support/home.ts'

test.for([
  ['a/b', '/home/ann/my app', '--home-ann-my~0020app--/a~002Fb'],
  ['..', 'C:\\src\\x', '--C-src-x--/~002E~002E'],
  ['会~', '/', '--root--/~4F1A~007E'],
  ['s', `/${'x'.repeat(300)}`, `--${'x'.repeat(251)}--/s`],
  ['s', undefined, '_no-cwd/s'],
])('the session %s in %s lies where DSH puts it', ([id, cwd, path]) => {
  expect(sessionPath({ id, cwd })).toBe(path)
  expect(idOfFolder(path.split('/')[1])).toBe(id)
})

test.for(['session.v0.jsonl', 'session.v04.jsonl', 'Session.jsonl', 'session.jsonl.bak'])(
  'DSH ignores %s',
  (name) => {
    expect(parseLogName(name)).toBeUndefined()
  },
)

test('a blank home is the default one, and ~ is expanded', () => {
  expect(rootOf(' ')).toBe(join(homedir(), '.dsh/sessions'))
  expect(rootOf('~/other')).toBe(join(homedir(), 'other/sessions'))
})

test('an id, its start, the start of its UUID and the folder all give the highest generation', async () => {
  const { home, store } = scratchHome()
  store(story(0, { id: 'session-3b66' }))
  const file = store(story(4, { id: 'session-3b66' }))
  store(story(4, { id: 'session-4c76' }))
  for (const name of ['session-3b66', 'session-3', '3b', dirname(file)]) {
    expect(await locateLog(name, { home })).toMatchObject({
      isFile: true,
      session: {
        highest: expect.stringMatching(/3b66.session\.v4/),
        version: 4,
        isHighest: true,
        root: expect.any(String),
      },
    })
  }
})

test('versions are compared as numbers, and an old generation is known as one through a link', async () => {
  const { home, store, write } = scratchHome()
  symlinkSync(store(story(4)), join(home, 'link'))
  write('sessions/--project--/story/session.v10.jsonl.zstd', '')
  const { session } = await locateLog(join(home, 'link'), { home })
  expect(session).toMatchObject({ isHighest: false, highest: expect.stringContaining('v10') })
})

test('a whole id wins over longer ones, and a prefix of two is refused with both', async () => {
  const { home, store } = scratchHome()
  const file = store(story(4, { id: 'ab' }))
  store(story(4, { id: 'abc' }))
  expect((await locateLog('ab', { home })).file).toBe(file)
  await expect(locateLog('a', { home })).rejects.toThrow('a fits 2 sessions: ab, abc')
  await expect(locateLog('', { home })).rejects.toThrow(LocateError)
})

test('a log under another name is in no session folder, and one under another home has no root', async () => {
  const { home, write, store } = scratchHome()
  expect((await locateLog(write('chat.txt', plainText(story())), { home })).session).toBeUndefined()
  write('sessions/.segments/sessions.sqlite', '')
  const { session } = await locateLog(store(story()), { home: join(home, 'other') })
  expect(session.root).toBeUndefined()
  expect(session.besideSqlite).toBe(true)
})
