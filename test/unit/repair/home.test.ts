/** `verify`, `repair --all` and `restore` on a whole home. */
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, readdirSync, renameSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { beforeEach, describe, expect, test } from 'vitest'
import { encodeBatch } from '../../../src/log/codec/encode.ts'
import { tryLock } from '../../../src/log/store/lock.ts'
import { Story, story } from '../../../src/testing/index.ts'
import { dshRecall, follow, jsonLines } from '../../support/cli.ts'
import { judgeStored } from '../../support/dsh/judge.ts'
import { readEvents } from '../../support/harms.ts'
import { scratchHome } from '../../support/home.ts'

let home, write, store
beforeEach(() => void ({ home, write, store } = scratchHome()))

const run = (args: string, options = {}) => dshRecall([...args.split(' '), '--home', home], options)
const REPAIR = 'repair --all --write --dsh-stopped'
const idOf = ({ file }) => basename(dirname(file))

const sound = (id, version = 4) => story(version, { id }).turn('one')
const harmed = (id, version = 4) => sound(id, version).append({ type: 'plan/mode', data: { active: 'yes' } })
const withHeader = ({ header, events }, changes) => ({ header: { ...header, ...changes }, events })

function subagent(id, parentSession, delegationDepth = 1) {
  const data = { version: 2, mode: 'continuable', provider: 'spawn', label: 'Count the files' }
  const log = story(0, { id }).append({ type: 'subagent/descriptor', data }).turn('count')
  return withHeader(log, { parentSession, origin: 'subagent', delegationDepth })
}

function storeMixed() {
  const { header, events } = sound('gap')
  const files = [sound('a'), harmed('b'), harmed('c', 0), sound('d').turn(' ')].map((log) => store(log))
  store({ header, events: events.slice(1) })
  return files
}

test('verify sums a home up, and its command mends what it promised', async () => {
  storeMixed()
  const { status, stdout } = await run('verify')
  expect(status).toBe(1)
  const summary = stdout.split('\n\n')[0]
  expect(summary.split('\n')).toEqual([
    'DSH 0.2 opens 2 of 5 sessions.',
    'It refuses 3, of which 2 can be repaired.',
    'It opens 1 with warnings, of which 0 can be repaired.',
    `Stop DSH, then run: dsh-recall repair --all --write --dsh-stopped --home ${home}`,
  ])
  expect(await follow(summary)).toMatchObject([
    {
      status: 1,
      stdout: expect.stringContaining(
        '5 sessions: 2 repaired; 2 with nothing to repair; 1 that DSH 0.2 will still refuse.',
      ),
    },
  ])
  expect((await run('verify')).stdout).toMatch(/opens 4 of 5 sessions\.\nIt refuses 1, of which 0 /)
})

test('a home with many sessions is told in a few lines, by titles, the newest first', async () => {
  for (let index = 0; index < 30; index++) {
    store(sound(`sound-${index}`))
    const { header, events } = harmed(`harmed-${index}`).rename(`Task ${index}`)
    store({ header, events: events.map((event) => ({ ...event, time: event.time + index })) })
  }
  const titles = [
    '  harmed-29  Task 29',
    '  harmed-28  Task 28',
    '  harmed-27  Task 27',
    '  harmed-26  Task 26',
    '  harmed-25  Task 25',
    '  and 25 more',
  ]
  const linesOf = async (command) => (await run(command)).stdout.split('\n')
  expect((await linesOf('verify')).slice(3, -4)).toEqual([
    '',
    'Refused, and a repair helps: 30 sessions. An event holds a value that DSH does not accept.',
    ...titles,
  ])
  expect((await linesOf('verify --verbose')).filter((line) => /^(ok|refused) /.test(line))).toHaveLength(60)

  const dates = async () =>
    jsonLines((await run('list --json')).stdout).map(({ id, updatedAt }) => [id, updatedAt])
  const before = await dates()
  expect((await linesOf(REPAIR)).slice(3)).toEqual([
    '',
    'Repaired: 30 sessions.',
    ...titles,
    '',
    'The fixes:',
    expect.stringMatching(/^ {2}\w+ in 30 sessions, such as: /),
    '',
  ])
  expect(await dates()).toEqual(before)
  expect(await linesOf('verify')).toEqual([
    'DSH 0.2 opens 60 of 60 sessions.',
    expect.stringMatching(/^A note on 60 sessions: the folder "\/project" is gone/),
    '',
  ])
})

test.for(['repair a --write', 'repair --all --write', 'repair --all --write --verbose'])(
  '"%s" does not call its finished work "to repair"',
  async (command) => {
    store(harmed('a'))
    const { stdout } = await run(command)
    expect(stdout).toMatch(/repaired/i)
    expect(stdout).not.toMatch(/to repair/i)
  },
)

test('verify reports the faults behind a row at which DSH stops', async () => {
  const log = sound('a').append({ type: 'mine/own', data: {} }).turn('two')
  const events = structuredClone(log.events)
  events.find(({ type }) => type === 'user/message').data.source = { kind: 'plugin', plugin: 'notes' }
  events.at(-1).data.reason = null
  store({ header: log.header, events })
  const [{ problems }] = jsonLines((await run('verify --json')).stdout)
  expect(problems.map(({ rule }) => rule)).toEqual(expect.arrayContaining(['A8', 'S1', 'H8']))
})

test.for(['repair --all', 'repair --all --write'])(
  '"%s" leaves a v0 log alone, and says how to go on',
  async (command) => {
    const file = store(harmed('a', 0))
    const { status, stdout } = await run(command)
    expect([status, readdirSync(dirname(file))]).toEqual([
      command.endsWith('--write') ? 1 : 0,
      [basename(file)],
    ])
    expect(await follow(stdout)).toMatchObject([{ status: 0 }])
    expect((await run('verify --strict')).status).toBe(0)
  },
)

test('a terminal is asked once whether DSH is stopped, and shows progress', async () => {
  for (const id of ['a', 'b', 'c']) store(harmed(id, 0))
  const { status, stderr } = await run('repair --all --write', { columns: 80, input: 'y\n' })
  expect([status, stderr.match(/Is it stopped/g).length]).toEqual([0, 1])
  expect(stderr).toMatch(/░ 2\/3.*█ 3\/3/s)
  expect((await run('verify', { columns: 80 })).stderr).toContain('█ 3/3')
  expect((await run('verify')).stderr).toBe('')
})

test('subagents are repaired before their parents, who then know them', async () => {
  for (const log of [harmed('a', 0), subagent('b', 'a'), subagent('c', 'b', 2)]) store(log)
  expect(jsonLines((await run(`${REPAIR} --json`)).stdout).map(idOf)).toEqual(['c', 'b', 'a'])
  const { events } = await judgeStored(join(home, 'sessions'), 'a')
  expect(events.filter(({ type }) => type === 'subagent/catalog')).toMatchObject([
    { data: { childId: 'b', mode: 'continuable' } },
  ])
})

test('a parent that DSH upgraded while it refused the subagent gets to know it', async () => {
  for (const log of [sound('a', 0), subagent('b', 'a')]) store(log)
  const listed = async () =>
    (await judgeStored(join(home, 'sessions'), 'a')).events.find(({ type }) => type === 'subagent/catalog')
      .data
  expect(await listed()).toMatchObject({ mode: 'unknown' })
  expect((await run('verify a')).stdout).toContain('fixes H12')
  expect((await run(REPAIR)).status).toBe(0)
  expect(await listed()).toMatchObject({ mode: 'continuable', label: 'Count the files' })
})

test.for([
  ['nothing declares', undefined, 0, undefined],
  ['a patch declares', 'cordis.patch.yml', 0, 'mine'],
  ['only DSH 0.1 would find', '.agent-presets/mine/preset.yml', 1, 'mine'],
])('an agent preset that %s', async ([, path, status, kept]) => {
  const file = store(withHeader(sound('a'), { agentPreset: 'mine' }))
  if (path) write(path, '- id: preset-mine\n  config:\n    id: mine\n')
  expect((await run(REPAIR)).status).toBe(status)
  expect((await readEvents(file)).header.agentPreset).toBe(kept)
})

test('a session from Windows is repaired, and is still not said to open on this system', async () => {
  store(withHeader(harmed('a'), { cwd: 'E:/work' }))
  store(withHeader(harmed('b'), { cwd: 'e:/work/web' }))
  const advice =
    /now:\n  dsh-recall relocate --from E:\/work --to FOLDER --write --dsh-stopped --home .*\n(?! )/
  expect((await run('verify')).stdout).toContain('need a repair too')
  expect(await run(REPAIR)).toMatchObject({ status: 0, stdout: expect.stringMatching(advice) })
  expect(await run('verify')).toMatchObject({ status: 1, stdout: expect.stringMatching(advice) })
})

test('a session that DSH holds does not keep the others from their repair', async () => {
  const lock = await tryLock(dirname(store(harmed('a'))))
  store(harmed('b'))
  const { status, stdout, stderr } = await run(REPAIR)
  await lock.release()
  expect([status, stderr]).toEqual([1, expect.stringContaining('has the session')])
  expect(stdout).toContain('2 sessions: 1 repaired; 1 that could not be read or written.')
})

test.for(['verify', REPAIR])('a named pipe does not stop "%s"', async (command) => {
  const pipe = store(sound('a'))
  renameSync(pipe, `${pipe}.away`)
  expect(spawnSync('mkfifo', [pipe]).status).toBe(0)
  store(sound('b'))
  const { status, stdout } = await run(`${command} --json`)
  expect(status).toBe(1)
  expect(jsonLines(stdout).map((line) => [idOf(line), line.ok])).toEqual([
    ['b', true],
    ['a', false],
  ])
})

test('the sessions folder may be given as the home', async () => {
  store(harmed('a'))
  const record = write('storages/session_projcache/sessions/a.json', '{}')
  const inSessions = (...args) => dshRecall([...args, '--home', join(home, 'sessions')])
  expect((await inSessions('verify')).status).toBe(1)
  expect((await inSessions('repair', '--all', '--write')).status).toBe(0)
  expect(existsSync(record)).toBe(false)
})

test('--home with --root drops the cached state from the home', async () => {
  store(harmed('a'))
  const other = scratchHome()
  const record = other.write('storages/session_projcache/sessions/a.json', '{}')
  const where = ['--home', other.home, '--root', join(home, 'sessions')]
  expect((await dshRecall(['repair', 'a', '--write', ...where])).status).toBe(0)
  expect(existsSync(record)).toBe(false)
})

test('every write is done, and the exit status is true, when nobody reads the output', async () => {
  storeMixed()
  expect((await run(REPAIR, { isUnread: true })).status).toBe(1)
  expect((await run('verify')).stdout).toContain('opens 4 of 5')
})

describe('restore', () => {
  const backupsOf = (file) => readdirSync(dirname(file)).filter((name) => name.endsWith('.bak'))

  async function goOn(file, tell) {
    const { header, events } = await readEvents(file)
    const later = tell(new Story(header, events)).events.slice(events.length)
    writeFileSync(file, encodeBatch(header, later, 'zstd'), { flag: 'a' })
  }

  test('puts back the old bytes, and drops the cached state', async () => {
    const file = store(harmed('a'))
    const old = readFileSync(file)
    await run(REPAIR)
    const record = write('storages/session_projcache/sessions/a.json', '{}')
    expect((await run('restore a --dry-run')).stdout).toMatch(/^Would restore/)
    expect([backupsOf(file).length, existsSync(record)]).toEqual([1, true])

    expect(await run('restore a')).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Restored/) })
    expect([readFileSync(file), backupsOf(file), existsSync(record)]).toEqual([old, [], false])
    expect(await run('restore a')).toMatchObject({ status: 1, stderr: expect.stringContaining('no backup') })
  })

  test('--all takes back every repair that it can, and names the others', async () => {
    const files = [harmed('a'), harmed('b', 0), harmed('c'), sound('d')].map((log) => store(log))
    const old = files.map((file) => readFileSync(file))
    await run(REPAIR)
    await goOn(files[2], (log) => log.turn('two'))
    expect((await run('restore --all --dry-run')).stdout).toMatch(/^Would restore 2 of 3 repaired sessions/)

    const { status, stdout } = await run('restore --all')
    expect([status, stdout]).toEqual([
      1,
      expect.stringMatching(/^Restored 1 of 3 [^]*gone on since its repair.\n {2}c /),
    ])
    await follow(stdout)
    expect(files.map((file, index) => readFileSync(file).equals(old[index]))).toEqual([
      true,
      true,
      false,
      true,
    ])
    expect(jsonLines((await run('restore --all --json')).stdout)).toMatchObject([
      { file: files[2], ok: false, error: { code: 'later-events' } },
    ])
  })

  test('goes back one repair at a time', async () => {
    const file = store(harmed('a'))
    const states = [readFileSync(file)]
    await run(REPAIR)
    writeFileSync(file, Buffer.alloc(64), { flag: 'a' })
    states.unshift(readFileSync(file))
    await run(REPAIR)
    for (const state of states) {
      await run('restore a')
      expect(readFileSync(file)).toEqual(state)
    }
  })

  test('still works after DSH has only opened the session', async () => {
    store(harmed('a').turn('two', { tools: [{}], end: 'open' }))
    await run(REPAIR)
    expect((await judgeStored(join(home, 'sessions'), 'a')).ok).toBe(true)
    expect((await run('restore a')).status).toBe(0)
  })

  test.for([
    ['a turn', (log) => log.turn('two')],
    ['a recall', (log) => log.recall('one')],
    ['a new title', (log) => log.rename('mine')],
  ])('refuses to lose %s', async ([, tell]) => {
    const file = store(harmed('a'))
    await run(REPAIR)
    await goOn(file, tell)
    const kept = readFileSync(file)
    const { status, stdout } = await run('restore a --json')
    expect([status, jsonLines(stdout)]).toMatchObject([1, [{ error: { code: 'later-events' } }]])
    expect(readFileSync(file)).toEqual(kept)
  })

  test('refuses once DSH has upgraded the session', async () => {
    store(harmed('a', 0))
    await run(REPAIR)
    await judgeStored(join(home, 'sessions'), 'a')
    expect(jsonLines((await run('restore a --json')).stdout)).toMatchObject([{ error: { code: 'upgraded' } }])
  })
})
