/** The packed plugin and its command on the Windows builds of Node and DSH 0.2. One DSH serves all tests, in order. */
import { cp, mkdir, readFile, readdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { encodeLog } from '../../src/log/index.ts'
import { logName, sessionPath } from '../../src/log/store/names.ts'
import { story } from '../../src/testing/index.ts'
import { dshRecall, jsonLines } from '../support/cli.ts'
import { Conversation } from '../support/dsh/conversation.ts'
import { Dsh } from '../support/dsh/dsh.ts'
import { dshPlugin, prepare } from '../support/dsh/install.ts'
import { judgeStored } from '../support/dsh/judge.ts'
import { call } from '../support/dsh/mock-model.ts'
import { until } from '../support/dsh/until.ts'
import { SAVED } from '../support/replies.ts'
import { Wine } from '../support/wine/wine.ts'

const SECRET = 'sk-0123456789abcdef0123456789abcdef'
const SET_UP_TIMEOUT = 10 * 60_000

const wine = new Wine()
const dsh = new Dsh({ system: wine, beforeBoot: furnish })

const installed = () => wine.path(join(dsh.home, 'profiles/web/node_modules/dsh-recall-kit'))

/** Runs the installed `dsh-recall` on DSH's home. */
function command(args: string[]) {
  const cli = `${installed()}\\dist\\cli.js`
  return wine.node([cli, ...args], {
    cwd: dsh.project,
    env: { DSH_HOME: wine.path(dsh.home) },
    input: SECRET,
  })
}

async function succeeds(...args: string[]) {
  const { status, stdout, stderr } = await command(args)
  expect(status, `${args.join(' ')}\n${stdout}${stderr}`).toBe(0)
  return stdout
}

async function store({ header, events }) {
  const folder = join(dsh.home, 'sessions', sessionPath(header))
  await mkdir(folder, { recursive: true })
  const bytes = encodeLog(header, events, 'zstd')
  await writeFile(join(folder, logName({ ...header, encoding: 'zstd' })), bytes)
  return new Conversation(dsh, header.id)
}

/** A session that DSH refuses, because a plugin stored a message with no id, and that a repair mends. */
function harmed(id: string) {
  const { header, events } = story(4, { id, cwd: wine.path(dsh.project) })
    .turn('apple')
    .turn('banana')
  const withoutId = (event) => ({ ...event, data: { ...event.data, id: undefined } })
  return { header, events: events.map((event) => (event.type === 'user/message' ? withoutId(event) : event)) }
}

async function furnish() {
  dsh.project = join(dsh.project, '我的 Project')
  await mkdir(dsh.project)
  // A profile is plain files, so DSH on Linux can install into it what pnpm picks for Windows.
  await dshPlugin(dsh.home, ['add', (await prepare()).tarball, '--os=win32', '--cpu=x64'])
  await store(story(4, { id: 'from-linux', cwd: '/home/me/app' }).turn('apple'))
  expect(await succeeds('list', '--json', '--folder', '/home/me')).toContain('from-linux')
  await succeeds('relocate', '--from', '/home/me/app', '--to', '.', '--write')
}

beforeAll(async () => {
  await wine.start()
  await dsh.start()
}, SET_UP_TIMEOUT)
afterAll(async () => {
  await dsh.dispose()
  await wine.dispose()
})

/** Every command that writes, with the arguments for a session that has had the turns "apple" and `SECRET`. */
async function writes(chat: Conversation) {
  const apple = String((await chat.message('apple')).seq)
  return {
    recall: ['--last'],
    undo: [],
    drop: ['--seq', apple],
    'put-back': ['--seq', apple],
    relocate: ['--to', wine.path(dirname(dsh.project))],
    restore: [],
    erase: [],
  }
}

let held: Conversation
let heldWrites: Awaited<ReturnType<typeof writes>>

describe('in a running DSH', () => {
  test('recall, undo, edit and a switch give the model the right history', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    expect((await chat.stored()).header.cwd).toMatch(/^Z:\\.*\\我的 Project$/)
    expect(await chat.recall('banana')).toMatchObject(SAVED)
    expect(await chat.undo()).toMatchObject(SAVED)
    expect(await chat.resend('cherry', 'damson')).toMatchObject(SAVED)
    expect(chat.requests('chat').at(-1).prompts).toEqual(['apple', 'banana', 'damson'])
    expect(await chat.switchTo('cherry')).toMatchObject(SAVED)
    expect((await chat.say('elder')).prompts).toEqual(['apple', 'banana', 'cherry', 'elder'])
    expect(await chat.recall('banana')).toMatchObject(SAVED)
    expect((await chat.say('fig')).prompts).toEqual(['apple', 'fig'])
  })

  test('a file is listed and patched once, however the tools spelled it', async () => {
    const spellings = [
      'sub\\文件.txt',
      'sub/文件.txt',
      `${wine.path(dsh.project).toLowerCase()}\\SUB\\文件.txt`,
    ]
    const calls = spellings.map((path, index) => call('write', { file_path: path, content: `${index}\n` }))
    dsh.model.on('write it', ...calls)
    const chat = await dsh.conversation('write it')
    expect(await readFile(join(dsh.project, 'sub/文件.txt'), 'utf8')).toBe('2\n')
    expect((await chat.preview('write it')).value.stays.files).toEqual(['sub/文件.txt'])
    await chat.recall('write it')
    await chat.stored()
    expect((await succeeds('diff', chat.id)).match(/^\+.*/gm)).toEqual([
      expect.stringContaining('b/sub/'),
      '+2',
    ])
  })

  test('a session from Linux goes on, once it has been relocated', async () => {
    const { text } = await new Conversation(dsh, 'from-linux').say('banana')
    expect(text).toMatch(/apple.*banana/)
    expect(text).toMatch(/Current working directory: \S*我的 Project/)
  })

  test('the plugin repairs a session from inside DSH, and then gives the lock back to it', async () => {
    const chat = await store(harmed('in-the-page'))
    expect(await chat.post('/recall/check')).toMatchObject({ value: { opens: false } })
    expect(await chat.post('/recall/repair')).toMatchObject({ value: { opens: true } })
    expect((await chat.say('cherry')).text).toMatch(/apple.*banana.*cherry/)
  })

  test('no command writes to a session that DSH has open, even if told that DSH is stopped', async () => {
    held = await dsh.conversation('apple', SECRET)
    heldWrites = await writes(held)
    await held.stored()
    // `restore` needs a backup, and `repair` something to mend, before either asks for the lock.
    const file = held.logFile()
    const bytes = await readFile(file)
    await cp(file, `${file}.20260101T000000.000Z-00000000.bak`)
    const torn = await store(story(4, { id: 'torn', cwd: wine.path(dsh.project) }).turn('apple'))
    await torn.say('banana')
    await torn.stored()
    const whole = await readFile(torn.logFile())
    await writeFile(torn.logFile(), Buffer.concat([whole, Buffer.alloc(8)]))

    const lines = Object.entries(heldWrites).map(([name, args]) => [name, held.id, ...args])
    for (const args of [...lines, ['repair', torn.id]]) {
      const { status, stdout, stderr } = await command([...args, '--write', '--dsh-stopped'])
      expect([status, stdout + stderr], args[0]).toEqual([1, expect.stringContaining('from its tray icon')])
    }
    await writeFile(torn.logFile(), whole)
    expect(await readFile(file)).toEqual(bytes)
    expect((await held.say('cherry')).prompts).toEqual(['apple', SECRET, 'cherry'])
    await held.stored()
  })

  test('the lock is seen through another drive letter, and in other letter case', async () => {
    const drive = await wine.mapDrive('Q', dsh.home)
    for (const args of [
      [held.id, '--home', drive],
      [wine.path(held.logFile()).replace('sessions', 'SESSIONS'), '--home', 'C:\\'],
    ])
      expect((await command(['recall', ...args, '--last', '--write'])).stderr).toContain('tray icon')
  })
})

describe('once DSH has gone', () => {
  beforeAll(() => dsh.stop('SIGKILL'))

  test('the tests know every command that writes', async () => {
    const names = [...(await dshRecall(['--help'])).stdout.matchAll(/^ {2}([\w-]+) \[options]/gm)]
    const writing = []
    for (const [, name] of names)
      if ((await dshRecall(['help', name])).stdout.includes('--dsh-stopped')) writing.push(name)
    expect(writing.toSorted()).toEqual([...Object.keys(heldWrites), 'repair'].toSorted())
  })

  test('each command writes, with no word that DSH is stopped but for the list of workspaces', async () => {
    for (const [name, args] of Object.entries(heldWrites)) {
      const before = await readFile(held.logFile())
      const isMove = name === 'relocate' || name === 'restore'
      await succeeds(name, held.id, ...args, '--write', ...(isMove ? ['--dsh-stopped'] : []))
      expect(await readFile(held.logFile()), name).not.toEqual(before)
    }
    const replayed = await succeeds('replay', held.id, '--json')
    expect(replayed).toMatch(/apple.*cherry/s)
    expect(replayed).not.toContain(SECRET)
  })

  test('a log that a scanner keeps open is not repaired, and nothing is lost; once it is closed, it is', async () => {
    const chat = await store(harmed('harmed'))
    const file = chat.logFile()
    const bytes = await readFile(file)
    const signal = join(dsh.project, 'scanning')
    const scan = `const fs = require('node:fs'), [file, signal] = process.argv.slice(2)
      fs.openSync(file), fs.mkdirSync(signal)
      setInterval(() => fs.readdirSync(signal).length > 0 && process.exit(), 50)`
    await writeFile(`${signal}.cjs`, scan)
    const scanner = wine.node([`${signal}.cjs`, file, signal].map((path) => wine.path(path)))
    await until('the scanner', () => readdir(signal).catch(() => false))
    expect((await command(['repair', chat.id, '--write'])).stderr).toContain('Nothing was lost')
    expect([await readFile(file), await readdir(dirname(file))]).toEqual([bytes, ['session.v4.jsonl.zstd']])
    await writeFile(join(signal, 'done'), '')
    await scanner

    await succeeds('repair', '--all', '--write')
    expect(await succeeds('verify', '--strict')).toMatch(/opens (\d+) of \1 /)
    await succeeds('export', chat.id, '--out', '对话.html')
    expect(await readFile(join(dsh.project, '对话.html'), 'utf8')).toContain('banana')
    await command(['restore', '--all'])
    expect(await readFile(file)).toEqual(bytes)
    await succeeds('repair', chat.id, '--write')
  })

  test('the smoke test for other systems passes', async () => {
    const script = join(import.meta.dirname, 'smoke.mjs')
    const { stdout, stderr } = await wine.node([wine.path(script), installed()])
    expect(stdout, stderr).toContain('works on win32')
  })

  test('on Linux, verify and DSH both refuse the home, and both take it once it is relocated', async () => {
    const onLinux = (...args) => dshRecall([...args, '--home', dsh.home])
    const ids = jsonLines((await onLinux('list', '--json')).stdout).map(({ id }) => id)
    const judged = async () => {
      const verdicts = []
      for (const id of ids) verdicts.push((await judgeStored(join(dsh.home, 'sessions'), id)).ok)
      return verdicts
    }
    expect((await onLinux('verify')).stdout).toContain(`opens 0 of ${ids.length} sessions`)
    expect(await judged()).toEqual(ids.map(() => false))

    await onLinux('relocate', '--from', 'Z:/', '--to', '/', '--write', '--dsh-stopped')
    expect((await onLinux('verify')).stdout).toContain(`opens ${ids.length} of ${ids.length} sessions`)
    expect(await judged()).toEqual(ids.map(() => true))
  })
})
