/** Logs that have lost their header or their seed, which the rest of the home can give back. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, describe, expect, test } from 'vitest'
import { encodeBatch } from '../../../src/log/codec/encode.ts'
import { encodeLog } from '../../../src/log/index.ts'
import { backupPath, sessionPath } from '../../../src/log/store/names.ts'
import { repairLog, replayLog, restoreLog, verifyLog } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall } from '../../support/cli.ts'
import { judgeStored, opened } from '../../support/dsh/judge.ts'
import { readEvents } from '../../support/harms.ts'
import { plainText, scratchHome } from '../../support/home.ts'

let home, write, store
beforeEach(() => void ({ home, write, store } = scratchHome()))

const VERSIONS = [0, 3, 4]
const fixture = (name) =>
  readFileSync(join(import.meta.dirname, `../../fixtures/reported/${name}.jsonl.zstd`))
const repair = (name) => repairLog(name, { home, write: true, dshStopped: true })
const talk = (version, header = {}) =>
  story(version, header)
    .turn('one')
    .turn('two', { tools: [{}] })

/** Repairs a session as `verify` foretold, takes that back, repairs it again, and has DSH open it. */
async function openedAfterRepair(file, id) {
  const stored = readFileSync(file)
  expect(await verifyLog(file, { home })).toMatchObject({ ok: false, repairable: true })
  await repair(file)
  expect(await restoreLog(file, { home, write: true, dshStopped: true })).toMatchObject({ ok: true })
  expect(readFileSync(file)).toEqual(stored)
  expect(await repair(file)).toMatchObject({ problems: [] })
  const rows = await readEvents(file)
  const verdict = await judgeStored(join(home, 'sessions'), id)
  expect(verdict).toMatchObject({ ok: true })
  return { ...rows, messages: verdict.messages }
}

describe('a lost header', () => {
  const rowsOf = ({ header, events }) => encodeBatch(header, events, 'zstd')
  const headless = (log) => store(log, { bytes: rowsOf(log) })

  test.for(['replay', 'history', 'export', 'search A-2'])(
    'does not keep "%s" from reading',
    async (command) => {
      const { status, stdout } = await dshRecall([...command.split(' '), write('log', fixture('header-v4'))])
      expect([status, stdout]).toEqual([0, expect.stringContaining('A-2 two')])
    },
  )

  test('is written again in a home', async () => {
    const file = write('sessions/--project--/story/session.v4.jsonl.zstd', fixture('header-v4'))
    const { header } = await openedAfterRepair(file, 'story')
    expect(header).toMatchObject({ id: 'story', cwd: '/project', createdAt: 1790000000000 })
  })

  test('is left lost outside a home, where nothing tells which session it is', async () => {
    expect(await repair(write('log', fixture('header-v4')))).toMatchObject({
      fixes: [],
      obstacle: expect.stringContaining('place in its home'),
    })
  })

  describe.for(VERSIONS)('in v%i', (version) => {
    const damaged = (log) => {
      const bytes = encodeLog(log.header, log.events, 'zstd')
      return bytes.fill(0x55, 20, 30)
    }
    test.for([
      ['is gone', (log) => ({ bytes: rowsOf(log) })],
      ['has a damaged frame', (log) => ({ bytes: damaged(log) })],
      ['has a cut line', (log) => ({ encoding: 'plain', bytes: plainText(log).replace(/"createdAt.*/, '') })],
    ])('that %s', async ([, harm]) => {
      const log = talk(version)
      const { bytes, encoding } = harm(log)
      const whole = await replayLog(write('whole', plainText(log)))
      expect((await replayLog(write('lone', bytes))).messages).toEqual(whole.messages)

      const file = store(log, { bytes, encoding })
      expect((await repair(file)).problems).toEqual([])
      expect(await readEvents(file)).toMatchObject({ header: log.header, events: log.events })
    })

    test('of a fork', async () => {
      const fork = talk(version).fork().turn('three')
      const { messages } = await openedAfterRepair(headless(fork), fork.header.id)
      expect(messages).toEqual((await opened(fork)).messages)
    })
  })

  test.for([
    ['another session of the project', (cwd) => store(talk(4, { id: 'other', cwd }))],
    ['the disk', (cwd) => mkdirSync(cwd, { recursive: true })],
    [
      "DSH's cache",
      (cwd) =>
        write(
          'storages/session_projcache/sessions/story.json',
          JSON.stringify({ record: { identity: { cwd } } }),
        ),
    ],
    ['an older generation', (cwd) => store(talk(0, { cwd }))],
  ])('gets a folder with a dash in its name from %s', async ([, prepare]) => {
    const cwd = join(home, 'my-app', '前端')
    prepare(cwd)
    const file = headless(talk(4, { cwd }))
    await repair(file)
    expect((await readEvents(file)).header.cwd).toBe(cwd)
  })

  test('is not taken from a backup that was made in another folder', async () => {
    const file = headless(talk(4))
    writeFileSync(backupPath(file), plainText(talk(4, { cwd: '/before/the/move' })))
    expect(await repair(file)).toMatchObject({ ok: true, problems: [] })
  })

  test('does not keep a search from naming the session', async () => {
    headless(talk(4))
    const { stdout } = await dshRecall(['search', 'two', '--role', 'user', '--json', '--home', home])
    expect(JSON.parse(stdout).sessionId).toBe('story')
  })

  test('of a subagent names the parent that lists it', async () => {
    const descriptor = { version: 3, mode: 'continuable', provider: 'spawn', label: 'Count' }
    const listed = { version: 1, childId: 'child', childCreatedAt: 0, mode: 'continuable', label: 'Count' }
    store(talk(4).append({ type: 'subagent/catalog', data: listed }))
    const child = story(4, { id: 'child' }).append({ type: 'subagent/descriptor', data: descriptor })
    const { header } = await openedAfterRepair(headless(child.turn('count')), 'child')
    expect(header).toMatchObject({ parentSession: 'story', origin: 'subagent', delegationDepth: 1 })
  })
})

describe('a lost seed', () => {
  const without = ({ header, events }, from, to) => ({ header, events: events.toSpliced(from, to - from) })

  test('comes back from the parent', async () => {
    write('sessions/--project--/story/session.jsonl.zstd', fixture('seed-parent-v0'))
    const file = write('sessions/--project--/story-fork/session.jsonl.zstd', fixture('seed-fork-v0'))
    const { messages } = await openedAfterRepair(file, 'story-fork')
    expect(JSON.stringify(messages).match(/A-\d/g)).toEqual(['A-1', 'A-2', 'A-3'])
  })

  describe.for(VERSIONS)('in v%i', (version) => {
    const family = () => {
      const parent = talk(version)
      const [fork, seedLength] = [parent.fork().turn('mine').turn('also mine'), parent.events.length]
      store(parent.turn("the parent's own"))
      return { fork, seedLength }
    }

    test.for([
      ['with its marker', 0, 1],
      ['without its marker', 0, 0],
      ['in part', 5, -2],
    ])('comes back when it was lost %s', async ([, from, past]) => {
      const { fork, seedLength } = family()
      const { messages } = await openedAfterRepair(
        store(without(fork, from, seedLength + past)),
        'story-fork',
      )
      expect(messages).toEqual((await opened(fork)).messages)
    })

    test("is not made up for the fork's own lost turn", async () => {
      const { fork, seedLength } = family()
      const secondTurn = fork.events.findLastIndex(({ data }) => data.inserted?.length)
      const header = { ...fork.header, createdAt: fork.events[seedLength - 1].time }
      const file = store(without({ header, events: fork.events }, 0, secondTurn))
      expect(await repair(file)).toMatchObject({ fixes: [], obstacle: expect.stringContaining('missing') })
    })

    test('comes back through a parent that has lost its own', async () => {
      const { fork, seedLength } = family()
      const grandchild = fork.fork().turn('last')
      store(without(fork, 0, seedLength + 1))
      const file = store(without(grandchild, 0, fork.events.length + 1))
      expect((await openedAfterRepair(file, 'story-fork-fork')).messages).toEqual(
        (await opened(grandchild)).messages,
      )
    })
  })

  test('that ended inside a turn comes back with the end of that turn', async () => {
    const parent = talk(4)
    const fork = parent.fork(parent.events.findIndex(({ type }) => type === 'tool/result'))
    const ownFrom = fork.events.length
    store(parent)
    const file = store(without(fork.turn('mine'), 0, ownFrom))
    expect((await openedAfterRepair(file, 'story-fork')).messages).toEqual((await opened(fork)).messages)
  })

  test('comes from the generation that the fork copied, after DSH has upgraded the parent', async () => {
    const parent = talk(0)
    const fork = parent.fork().turn('mine')
    store(parent)
    await judgeStored(join(home, 'sessions'), 'story')
    expect(
      readFileSync(join(home, 'sessions', sessionPath(parent.header), 'session.v4.jsonl.zstd')),
    ).toBeDefined()
    await openedAfterRepair(store(without(fork, 0, parent.events.length)), 'story-fork')
  })
})
