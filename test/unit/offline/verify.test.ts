import { symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { encodeLog } from '../../../src/log/index.ts'
import { replayLog, verifyLog, verifyLogs } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { plainText, scratchHome } from '../../support/home.ts'

const session = (id, version = 4) => story(version, { id }).turn('one')
const verdictsIn = (home, options = {}) => Array.fromAsync(verifyLogs([], { home, ...options }))
const rulesIn = async (home) =>
  (await verdictsIn(home)).map(({ ok, problems }) => [ok, ...problems.map(({ rule }) => rule)])

test('only the highest generation is judged, even if it is too new', async () => {
  const { home, store, write } = scratchHome()
  write('sessions/--project--/a/session.jsonl.zstd', 'stale and broken')
  store(session('a'))
  store(session('b'))
  write('sessions/--project--/b/session.v5.jsonl.zstd', '{"type":"session","version":5}\n')
  expect(await rulesIn(home)).toEqual([[true], [false, 'F1']])
})

test('one plain log among compressed ones shuts out every session, and is named', async () => {
  const { home, store } = scratchHome()
  store(session('a'))
  const odd = store(session('b'), { encoding: 'plain' })
  expect(await rulesIn(home)).toEqual([
    [false, 'F2'],
    [false, 'F2'],
  ])
  expect((await verifyLog('a', { home })).problems[0].message).toContain(odd)
})

test('a home with compression turned off is sound', async () => {
  const { home, store } = scratchHome()
  for (const id of ['a', 'b']) store(session(id), { encoding: 'plain' })
  expect(await rulesIn(home)).toEqual([[true], [true]])
})

test("a log directly in a project's folder shuts out every session, and has a verdict of its own", async () => {
  const { home, store, write } = scratchHome()
  const file = store(session('a'))
  const stray = write('sessions/--other--/copy.jsonl', '')
  expect(await verdictsIn(home)).toMatchObject(
    [file, stray].map((file) => ({ file, ok: false, problems: [{ rule: 'F3' }] })),
  )
})

test('an id in two projects is refused in both, and the others open', async () => {
  const { home, store } = scratchHome()
  store(session('a'))
  store(session('b'))
  store(story(4, { id: 'b', cwd: '/second' }))
  expect(await rulesIn(home)).toEqual([[true], [false, 'F4'], [false, 'F4']])
})

test.for([
  ['a renamed folder', '--project--/b/session.v4.jsonl.zstd', 'zstd', 'F9'],
  ['a moved folder', '--other--/a/session.v4.jsonl.zstd', 'zstd', 'F9'],
  ['the wrong version in its name', '--project--/a/session.jsonl.zstd', 'zstd', 'F8'],
  ['the wrong suffix', '--project--/a/session.v4.jsonl.zstd', 'plain', 'F5'],
])('a log with %s is refused under a home, and only there', async ([, path, encoding, rule]) => {
  const { home, write } = scratchHome()
  const { header, events } = session('a')
  const file = write(`sessions/${path}`, encodeLog(header, events, encoding))
  expect(await rulesIn(home)).toEqual([[false, rule]])
  expect(await verifyLog(file, { home: join(home, 'other') })).toMatchObject({ ok: true, problems: [] })
})

test('an old generation and a SQLite store are warned of', async () => {
  const { home, store, write } = scratchHome()
  const old = store(story(0))
  store(story(4))
  write('sessions/.segments/sessions.sqlite', '')
  const { ok, problems } = await verifyLog(old, { home })
  expect(ok).toBe(true)
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('old generation'),
    expect.stringContaining('SQLite'),
  ])
})

test('a file that cannot be opened does not stop the others', async () => {
  const { home, store } = scratchHome()
  symlinkSync('nowhere', join(dirname(store(session('a', 0))), 'session.v4.jsonl.zstd'))
  store(session('b'))
  expect(await rulesIn(home)).toEqual([[true], [false, 'IO']])
})

test('several threads give the verdicts of one, in the same order', async () => {
  const { home, store } = scratchHome()
  const long = story()
  for (let turn = 0; turn < 100; turn++) long.turn(`prompt ${turn}`)
  for (let index = 0; index < 60; index++)
    store({
      header: { ...long.header, id: `s${index}` },
      events: long.events.slice(0, index % 3 ? undefined : index),
    })
  const alone = await verdictsIn(home, { threads: 1 })
  expect(alone).toHaveLength(60)
  expect(await verdictsIn(home, { threads: 3 })).toEqual(alone)
})

test.for([1, 2])('format v%i is read, and its verdict says what was checked', async (version) => {
  const { write } = scratchHome()
  const header = { version, id: 'a', createdAt: 0, ...(version > 1 && { isSeeded: false }) }
  const say = (seq, id, rest) => ({
    type: 'user/message',
    seq,
    time: 0,
    data: { id, role: 'user', content: [], source: { kind: 'user' } },
    ...rest,
  })
  const events = [
    say(0, 'kept', { surfaceOp: 'append' }),
    say(1, 'replaced', { surfaceOp: 'append' }),
    say(2, 'new', { surfaceOp: { op: 'replace', start: 1, end: 1 }, sourceEventSeqs: [1] }),
  ]
  const file = write('log', plainText({ header, events }))
  expect(await verifyLog(file)).toMatchObject({
    format: version,
    ok: true,
    events: 3,
    checked: expect.stringContaining('not every rule'),
  })
  expect((await replayLog(file)).messages.map(({ id }) => id)).toEqual(['kept', 'new'])
})
