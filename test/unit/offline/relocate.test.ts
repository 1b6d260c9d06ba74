import {
  appendFileSync,
  existsSync,
  globSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  realpathSync,
  renameSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { readEveryRow } from '../../../src/log/codec/read.ts'
import { tryLock } from '../../../src/log/store/lock.ts'
import { sessionPath } from '../../../src/log/store/names.ts'
import { diskStorage } from '../../../src/log/store/storage.ts'
import { REPAIR_LIMITS } from '../../../src/offline/mend/repair.ts'
import { relocateSessions } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall, jsonLines } from '../../support/cli.ts'
import { scratchHome } from '../../support/home.ts'

const OLD = 'E:\\工作\\app'
let home, store, write, to

beforeEach(() => {
  ;({ home, store, write } = scratchHome())
  to = join(realpathSync(home), '新 app')
  mkdirSync(to)
})

const run = (...args) => dshRecall([...args, '--home', home])
const relocate = (...args) => run('relocate', ...args, '--to', to, '--write', '--dsh-stopped')
const session = (id, cwd = OLD, format = 4) => story(format, { id, cwd }).turn('one').turn('two')
const logOf = (id) =>
  globSync(join(home, 'sessions/*', id, '*.zstd'))
    .toSorted()
    .at(-1)
const read = (file) => readEveryRow(readFileSync(file), REPAIR_LIMITS)
const cwdOf = async (id) => (await read(logOf(id))).header.cwd
const snapshot = () =>
  globSync(join(home, 'sessions/*/*/session*.jsonl*')).map((file) => [file, readFileSync(file)])

test.for([0, 3, 4])(
  'a session of format v%i from Windows opens once it is relocated, and restore takes that back',
  async (format) => {
    const file = store(session('a', OLD, format))
    const [before, { events }] = [snapshot(), await read(file)]
    const refused = await run('verify')
    expect(refused.status).toBe(1)
    expect(refused.stdout).toContain('opens 0 of 1 session')
    expect(refused.stdout).toContain(`dsh-recall relocate --from '${OLD}' --to`)

    expect((await run('relocate', '--from', OLD, '--to', to)).stdout).toContain(
      `Would relocate 1 session from ${OLD} to ${to}\n`,
    )
    expect(snapshot()).toEqual(before)
    expect(await relocate('--from', 'e:/工作/APP/')).toMatchObject({ status: 0, stderr: '' })
    expect(await read(logOf('a'))).toMatchObject({ header: { cwd: to }, events })
    expect(await run('verify', '--strict')).toMatchObject({ status: 0 })
    expect(readdirSync(join(home, 'sessions'))).toHaveLength(1)

    expect((await run('restore', 'a', '--dsh-stopped')).stdout).toContain(`Restored ${file}`)
    expect(snapshot()).toEqual(before)
  },
)

test('folders below the old one keep their place in it, and other folders stay', async () => {
  for (const [id, cwd] of Object.entries({ a: `${OLD}\\web`, b: `${OLD}2`, c: '/工作/app' }))
    store(session(id, cwd))
  expect((await relocate('--from', OLD)).stdout).toContain(`${join(to, 'web')} (create that folder)`)
  expect(await Promise.all(['a', 'b', 'c'].map(cwdOf))).toEqual([join(to, 'web'), `${OLD}2`, '/工作/app'])
})

test('each change of directory follows, and none is left that DSH would refuse here', async () => {
  const moves = [`${OLD}\\src`, 'D:\\other', '/srv']
  const moved = session('a')
  for (const cwd of moves) moved.append({ type: 'working-directory/change', data: { cwd } })
  store(moved)
  await relocate('a')
  const { events } = await read(logOf('a'))
  expect(events.slice(-3).map(({ data }) => data.cwd)).toEqual([join(to, 'src'), to, '/srv'])
})

test('a named session takes its subagents along at any depth, but no fork', async () => {
  const child = (id, parentSession, more) => {
    const { header, events } = session(id)
    store({ header: { ...header, parentSession, ...more }, events })
  }
  store(session('a'))
  child('b', 'a', { origin: 'subagent' })
  child('c', 'b', { origin: 'subagent' })
  child('fork', 'a')
  expect(jsonLines((await relocate('a', '--json')).stdout).map(({ id, ok }) => [id, ok])).toEqual(
    ['a', 'b', 'c'].map((id) => [id, true]),
  )
  expect(await cwdOf('fork')).toBe(OLD)
})

test('an older generation moves with its session, there and back', async () => {
  for (const format of [0, 4]) store(session('a', OLD, format))
  const before = snapshot()
  await relocate('a')
  expect((await read(join(dirname(logOf('a')), 'session.jsonl.zstd'))).header.cwd).toBe(to)
  await run('restore', 'a')
  expect(snapshot()).toEqual(before)
})

test('restore --all takes back the repairs that followed a relocation, and moves no session', async () => {
  store(session('a'))
  store(session('b'))
  await relocate('--from', OLD)
  appendFileSync(logOf('b'), Buffer.alloc(8))
  await run('repair', '--all', '--write')
  expect((await run('restore', '--all')).stdout).toContain('Restored 1 of 1 repaired session.')
  expect([await cwdOf('a'), await cwdOf('b')]).toEqual([to, to])
})

test('a lone file is changed where it lies', async () => {
  const file = join(home, 'copy.jsonl.zstd')
  renameSync(store(session('a')), file)
  expect((await run('verify', file)).stdout).toMatch(/^ok .*\n +only DSH on Windows/)
  await relocate(file)
  expect((await read(file)).header.cwd).toBe(to)
})

function registry(workspaces, version = 2) {
  const global = { initialized: true, workspaceIds: Object.keys(workspaces), pinnedSessionIds: ['a'] }
  const file = write(
    'storages/workspace.json',
    JSON.stringify({ unit: { version }, global, tables: { workspaces } }),
  )
  return () => {
    const now = JSON.parse(readFileSync(file, 'utf8'))
    expect(Object.keys(now.tables.workspaces).toSorted()).toEqual(now.global.workspaceIds.toSorted())
    expect(now.global.pinnedSessionIds).toEqual(['a'])
    return now.global.workspaceIds.map((id) => now.tables.workspaces[id])
  }
}

test.for([
  ['app', '新 app'],
  ['My shop', 'My shop'],
])(
  'the workspace "%s" follows its sessions as "%s", once DSH is said to be stopped',
  async ([title, kept]) => {
    for (const id of ['a', 'b']) store(session(id))
    const other = { path: '/other', title: 'other', sessionIds: [] }
    const workspaces = registry({ other, old: { path: OLD, title, sessionIds: ['b', 'a'] } })
    const unasked = await run('relocate', '--from', OLD, '--to', to, '--write')
    expect([unasked.status, unasked.stderr.match(/--dsh-stopped/g), await cwdOf('a')]).toEqual([
      1,
      ['--dsh-stopped'],
      OLD,
    ])
    await relocate('--from', OLD)
    expect(workspaces()).toMatchObject([other, { path: to, title: kept, sessionIds: ['b', 'a'] }])
  },
)

test('sessions join a workspace that the new folder has already', async () => {
  store(session('a'))
  const workspaces = registry({
    old: { path: OLD, title: 'app', sessionIds: ['a', 'stays'] },
    new: { path: to, title: 'new', sessionIds: ['z'] },
  })
  await relocate('a')
  expect(workspaces().map(({ sessionIds }) => sessionIds)).toEqual([['stays'], ['a', 'z']])
})

test('a list of workspaces from a later DSH is left alone', async () => {
  store(session('a'))
  const old = { path: OLD, title: 'app', sessionIds: ['a'] }
  const workspaces = registry({ old }, 3)
  await relocate('a')
  expect([await cwdOf('a'), workspaces()]).toEqual([to, [old]])
})

test('a session that DSH holds stays, and the others go', async () => {
  const lock = await tryLock(dirname(store(session('a'))))
  store(session('b'))
  expect(await relocate('--from', OLD)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('a: another process'),
  })
  await lock.release()
  expect([await cwdOf('a'), await cwdOf('b')]).toEqual([OLD, to])
})

test.for([1, 2, 3])('if rename number %i fails, the session is where and as it was', async (failing) => {
  store(session('a'))
  const before = snapshot()
  let renames = 0
  const rename = (...paths) =>
    ++renames === failing ? Promise.reject(new Error('EIO')) : diskStorage.rename(...paths)
  const options = { home, write: true, storage: { ...diskStorage, rename } }
  expect(await Array.fromAsync(relocateSessions({ from: OLD, to }, options))).toMatchObject([
    { error: { code: 'write-failed' } },
  ])
  expect(snapshot()).toEqual(before)
})

test('after a crash between the move and the new header, the same command finishes the job', async () => {
  const { header } = session('a')
  store(session('a'), { folder: sessionPath({ ...header, cwd: to }) })
  expect(await relocate('--from', OLD)).toMatchObject({ status: 0 })
  expect(await run('verify', '--strict')).toMatchObject({ status: 0 })
})

test('a session of the same id in the new place is not overwritten', async () => {
  const file = store(session('a'))
  store(session('a', to))
  const before = snapshot()
  expect((await relocate('--from', OLD)).stderr).toContain(`${basename(dirname(file))} already`)
  expect(snapshot()).toEqual(before)
})

test('a mistyped folder is refused, with the folders that there are', async () => {
  store(session('a'))
  expect(await relocate('--from', 'E:/work')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`work in: ${OLD}`),
  })
  const missing = join(home, 'missing')
  expect((await run('relocate', 'a', '--to', missing, '--write')).stderr).toContain('is no folder')
  expect([existsSync(missing), await cwdOf('a')]).toEqual([false, OLD])
})
