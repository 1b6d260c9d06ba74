import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { PassThrough } from 'node:stream'
import { zipSync } from 'fflate'
import { describe, expect, test } from 'vitest'
import { run } from '../../../src/cli/run.ts'
import { encodeBatch } from '../../../src/log/codec/encode.ts'
import { encodeLog } from '../../../src/log/index.ts'
import { tryLock } from '../../../src/log/store/lock.ts'
import { backupPath } from '../../../src/log/store/names.ts'
import { verifyLog } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall, jsonLines } from '../../support/cli.ts'
import { plainText, scratchHome } from '../../support/home.ts'
import { madeUp, privateKey } from '../../support/made-up-keys.ts'
import { filesHolding, storedText, textsBelow } from '../../support/stored-text.ts'

const KEY = 'sk-live-4Fq9Zr7Lm2Xc8Vb1Nd6Hs3Tj5Wp0'
const leaky = (version = 4, id = 'leaky') =>
  story(version, { id }).turn(`Please deploy it with ${KEY}`, { reply: KEY })

function setUp() {
  const scratch = scratchHome()
  const env = { DSH_HOME: scratch.home, TMPDIR: join(scratch.home, '.git') }
  const erase = async (args, { input = `${KEY}\n`, ...options } = {}) => {
    const result = await dshRecall(['erase', ...args], { env, input, ...options })
    expect(result.stdout + result.stderr).not.toContain(KEY.slice(0, 12))
    return result
  }
  return { ...scratch, erase }
}

test('a dry run shows what would change, and --write cleans every place of a session and its fork', async () => {
  const { home, store, write, erase } = setUp()
  const file = store(leaky())
  store(leaky(0))
  store(leaky().fork())
  copyFileSync(file, backupPath(file))
  const other = store(leaky(4, 'other'))
  write(
    'storages/session_projcache/sessions/leaky.json',
    JSON.stringify({ title: `Please deploy it with ${KEY.slice(0, 9)}` }),
  )
  const schedule = write('storages/schedule.json', `${JSON.stringify({ prompt: KEY, n: 1 }, null, 2)}\n`)
  write('.git/dsh-spill-abc123/session-1/out.txt', Buffer.concat([Buffer.from([0xff]), Buffer.from(KEY)]))
  const before = textsBelow(home)

  const dry = await erase(['leaky'])
  expect(dry.stdout).toContain('user/message: Please deploy it with [secret]')
  expect(dry.stdout).toContain('Add --write to erase it from 7 files')
  expect(textsBelow(home)).toEqual(before)

  const done = await erase(['leaky', '--write'])
  expect(done).toMatchObject({ status: 0, stdout: expect.stringContaining('Change the key') })
  expect(filesHolding(KEY, home).map((name) => join(home, name))).toEqual([other])
  expect(storedText(schedule)).toBe(`{\n  "prompt": "${'*'.repeat(KEY.length)}",\n  "n": 1\n}\n`)
  expect(await verifyLog(file)).toMatchObject({ ok: true, events: leaky().events.length })

  await erase(['--all', '--write'])
  expect(filesHolding(KEY, home)).toEqual([])
  expect((await erase(['--all'])).stdout).toContain('was not found')
})

test('a log without the secret is not touched', async () => {
  const { store, erase } = setUp()
  store(leaky())
  const file = store(story().turn('keys look like sk-live-'))
  const { ino } = statSync(file)
  await erase(['--all', '--write'])
  expect(statSync(file).ino).toBe(ino)
})

test('what cannot be cleaned is named, and fails the command', async () => {
  const { store, write, erase } = setUp()
  const file = store(leaky())
  const attachment = write(`attachments/v1/files/ab/${KEY}.env`, `KEY=${KEY}`)
  const zip = write('.git/export.zip', zipSync({ 'session.jsonl': Buffer.from(plainText(leaky())) }))
  const { status, stdout } = await erase([file, zip, '--write', '--json'])
  expect(status).toBe(1)
  expect(jsonLines(stdout).map(({ kind, erased, stays }) => [kind, erased, stays])).toEqual([
    ['other', false, expect.stringContaining('delete it yourself')],
    ['log', true, undefined],
    ['log', false, expect.stringContaining('no file of its own')],
  ])
  expect(readFileSync(attachment, 'utf8')).toContain(KEY)
})

test.for([
  [['--all'], 'sk-1', 'too short'],
  [['--all'], '', 'is empty'],
  [['--all'], 'x'.repeat(50_000), 'over the limit'],
  [['--all'], Buffer.from(KEY, 'utf16le'), 'not UTF-8'],
  [[], KEY, '--all'],
  [['--all', KEY], KEY, 'never an argument'],
  [['leaky', KEY], KEY, 'never an argument'],
  [['leaky', `--secret=${KEY}`], KEY, 'never an argument'],
])('wrong usage %# changes nothing, and repeats no argument', async ([args, input, words]) => {
  const { home, store, erase } = setUp()
  store(leaky())
  const before = textsBelow(home)
  expect(await erase(args.concat('--write'), { input })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(words),
  })
  expect(textsBelow(home)).toEqual(before)
})

test('the secret may come from a file of Windows', async () => {
  const { home, store, erase } = setUp()
  store(leaky())
  await erase(['--all', '--write'], { input: `\uFEFF${KEY}\r\n` })
  expect(filesHolding(KEY, home)).toEqual([])
})

test('a file of settings whose token is nowhere is not found, whatever lines it shares with the logs', async () => {
  const { home, store, erase } = setUp()
  const settings = (token) => `{\n  "type": "module",\n  "token": "${token}"\n}\n`
  store(story().turn('read it', { reply: settings(madeUp(32, 'other')) }))
  const before = textsBelow(home)
  const { status, stdout } = await erase(['--all', '--write'], { input: settings(madeUp(32)) })
  expect([status, stdout]).toEqual([0, expect.stringContaining('was not found')])
  expect(textsBelow(home)).toEqual(before)
})

describe('at a terminal', () => {
  /** Starts `erase --all --write`, and gives a way to type once the screen shows some words. */
  function start(secret) {
    const { home, store } = setUp()
    const file = store(story().turn(`use ${secret} now`))
    const [stdin, screen] = [0, 1].map(() => Object.assign(new PassThrough(), { isTTY: true, columns: 80 }))
    let shown = ''
    screen.on('data', (text) => (shown += text))
    const env = { DSH_HOME: home, TMPDIR: join(home, '.git'), NO_COLOR: '1' }
    const status = run(['erase', '--all', '--write'], { stdin, stdout: screen, stderr: screen, env })
    const type = async (after, keys) => {
      await expect.poll(() => shown, { interval: 10 }).toContain(after)
      stdin.write(keys)
    }
    return {
      type,
      status,
      isErased: () => !storedText(file).includes(secret.slice(-50, -40)),
      shown: () => shown,
    }
  }
  const pem = privateKey('a')
  const pasted = `${pem.replaceAll('\n', '\r')}\r`

  test.for([
    ['marks it', `\u001B[200~${pasted}\u001B[201~`],
    ['does not mark it', pasted],
    ['sends CRLF', pasted.replaceAll('\r', '\r\n')],
  ])('a paste of several lines waits for Enter, where the terminal %s', async ([, paste]) => {
    const { type, status, isErased, shown } = start(pem)
    await type('it is not shown', paste)
    await type('[7 lines; press Enter]', '\r')
    await type('Erase it from 1 file?', '')
    expect([isErased(), shown()]).toEqual([false, expect.stringContaining('use [secret] now')])
    await type('', 'y\n')
    expect([await status, isErased()]).toEqual([0, true])
    expect(shown()).not.toContain(pem.slice(-50, -40))
  })

  test('typing can be corrected, and anything but a yes changes nothing', async () => {
    const secret = madeUp(50)
    const { type, status, isErased } = start(secret)
    await type('it is not shown', `wrong\u0015${secret}x\u007F\r`)
    await type('Erase it from 1 file?', '\n')
    expect([await status, isErased()]).toEqual([1, false])
  })

  test('Ctrl-C gives up', async () => {
    const { type, status, isErased } = start(pem)
    await type('it is not shown', `${pasted}\u0003`)
    expect([await status, isErased()]).toEqual([2, false])
  })
})

describe('links', () => {
  /** Moves a folder out of the home, and leaves a link in its place. */
  function moveAway(folder) {
    const target = join(scratchHome().home, 'elsewhere')
    renameSync(folder, target)
    symlinkSync(target, folder, 'junction')
    return target
  }

  test.for([
    ['storages', (home) => join(home, 'storages')],
    ['sessions', (home) => join(home, 'sessions')],
    ["a project's folder", (_, file) => dirname(dirname(file))],
    ["a session's folder", (_, file) => dirname(file)],
  ])('%s may be a link, however the session is named', async ([, folderOf]) => {
    for (const nameOf of [() => '--all', () => 'leaky', (file) => file]) {
      const { home, store, write, erase } = setUp()
      const file = store(leaky())
      const record = write('storages/session_projcache/sessions/leaky.json', '{}')
      const schedule = write('storages/schedule.json', JSON.stringify({ prompt: KEY }))
      symlinkSync(home, join(home, 'storages', 'loop'), 'junction')
      moveAway(folderOf(home, file))
      const { status, stdout } = await erase([nameOf(file), '--write', '--json'])
      expect([status, jsonLines(stdout).map(({ file }) => basename(file))]).toEqual([
        0,
        ['schedule.json', basename(file)],
      ])
      expect(storedText(file) + storedText(schedule)).not.toContain(KEY.slice(8, 16))
      expect(existsSync(record)).toBe(false)
    }
  })

  test('a key in linked attachments is named, and so is a link that leads nowhere', async () => {
    const { home, store, write, erase } = setUp()
    store(story().turn('hello'))
    write('attachments/v1/files/ab/notes.txt', KEY)
    const target = moveAway(join(home, 'attachments'))
    expect(await erase(['--all', '--write'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('It stays in 1 file'),
    })
    renameSync(target, `${target}-unmounted`)
    expect(await erase(['--all', '--write'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('could not be searched'),
    })
  })

  test('list names a session whose link leads nowhere', async () => {
    const { home, store } = setUp()
    const target = moveAway(dirname(store(leaky())))
    renameSync(target, `${target}-unmounted`)
    expect((await dshRecall(['list', '--home', home])).stderr).toContain('leaky is not listed')
  })

  test('repair --all and verify see a linked session, and a second name for a project is no second session', async () => {
    const { home, store } = setUp()
    const file = store(leaky(), { encoding: 'plain' })
    writeFileSync(file, `\uFEFF${readFileSync(file, 'utf8')}`)
    moveAway(dirname(file))
    symlinkSync(dirname(dirname(file)), join(home, 'sessions', '--old-name--'), 'junction')
    const command = (...args) => dshRecall([...args, '--home', home, '--json'])
    expect(jsonLines((await command('verify')).stdout)).toMatchObject([{ file, ok: false }])
    await command('repair', '--all', '--write')
    expect(jsonLines((await command('verify')).stdout)).toMatchObject([{ file, ok: true }])
  })
})

test('a folder whose lock cannot be made is named, and the other sessions are cleaned', async () => {
  const { store, erase } = setUp()
  const [first, stuck, last] = ['a', 'b', 'c'].map((id) => store(leaky(4, id)))
  // Rights would not stop the root user, as whom the tests may run.
  mkdirSync(join(dirname(stuck), 'session.lock'))
  const { status, stdout } = await erase(['--all', '--write', '--json'])
  expect(status).toBe(1)
  expect(jsonLines(stdout)).toMatchObject([
    { file: first, erased: true },
    { file: stuck, erased: false, stays: expect.stringContaining('its folder cannot be written to') },
    { file: last, erased: true },
  ])
})

test.for([0, 4])('a key that is left only in the deltas of a v%i reply is found', async (version) => {
  const { write, erase } = setUp()
  const text = plainText(story(version, { deltaLength: 3 }).turn('hello', { reply: `It is ${KEY}.` }))
  const file = write('log.jsonl', text.replaceAll(KEY, 'taken out by hand'))
  await erase([file, '--write'])
  expect(storedText(file)).toContain('"***","***"')
})

test('a file in UTF-16 is searched, and a database of sessions is never taken for clean', async () => {
  const { home, write, erase } = setUp()
  write('attachments/v1/files/ab/.env', Buffer.from(`\uFEFFKEY=${KEY}`, 'utf16le'))
  write('sessions/.segments/sessions.sqlite', 'rows')
  const { status, stdout } = await erase(['--all', '--write', '--json'])
  expect(status).toBe(1)
  expect(jsonLines(stdout)).toMatchObject([
    { stays: expect.any(String) },
    { unread: expect.stringContaining('database') },
  ])
  expect((await dshRecall(['scan', '--home', home])).stderr).toContain(
    'sessions.sqlite was not searched in full',
  )
})

test('an accent is found however it is stored', async () => {
  const { store, erase } = setUp()
  const file = store(story().turn('Caf\u00e9-4Fq9-Zr7L or Cafe\u0301-4Fq9-Zr7L'))
  await erase(['--all', '--write'], { input: 'Caf\u00e9-4Fq9-Zr7L' })
  expect(storedText(file)).not.toContain('Caf')
})

test('nothing changes while DSH has one of the sessions open, or may have', async () => {
  const { home, store, erase } = setUp()
  store(leaky(0, 'a'))
  const lock = await tryLock(dirname(store(leaky(4, 'b'))))
  const before = textsBelow(home)
  expect(await erase(['--all', '--write', '--dsh-stopped'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('stop it'),
  })
  await lock.release()
  expect(await erase(['--all', '--write'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--dsh-stopped'),
  })
  expect(textsBelow(home)).toEqual(before)
})

test('a torn tail and a damaged backup are cleaned, but a damaged log loses nothing', async () => {
  const { store, erase } = setUp()
  const { header, events } = leaky()
  const torn = store(leaky())
  appendFileSync(torn, encodeBatch(header, events, 'zstd').subarray(0, -9))
  const cutOff = store(leaky(4, 'plain'), { encoding: 'plain' })
  appendFileSync(cutOff, `{"texts":["${KEY.slice(0, 5)}","${KEY.slice(5, 14)}`)
  const bytes = Buffer.concat([
    encodeLog({ ...header, id: 'damaged' }, events, 'zstd'),
    Buffer.from('garbage'),
  ])
  const damaged = store(leaky(4, 'damaged'), { bytes })
  const backup = backupPath(torn)
  writeFileSync(backup, bytes)

  const { status, stdout } = await erase(['--all', '--write'])
  expect([status, stdout]).toEqual([1, expect.stringContaining('run "dsh-recall repair" first')])
  expect(readFileSync(damaged)).toEqual(bytes)
  for (const file of [torn, cutOff, backup]) expect(storedText(file)).not.toMatch(/sk-li|4Fq9/)
  expect(storedText(cutOff)).toMatch(/\["\*+","\*+$/)
})

test('a word of the log itself is not erased from its structure', async () => {
  const { store, erase } = setUp()
  const file = store(story().turn('what is assistant/message?'))
  const { status, stdout } = await erase(['--all', '--write'], { input: 'assistant/message' })
  expect([status, stdout]).toEqual([1, expect.stringContaining('a name that DSH goes by')])
  expect(await verifyLog(file)).toMatchObject({ ok: true })
})
