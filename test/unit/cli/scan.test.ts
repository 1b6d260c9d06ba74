import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { backupPath } from '../../../src/log/store/names.ts'
import { scanLogs } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall, jsonLines } from '../../support/cli.ts'
import { scratchHome } from '../../support/home.ts'
import { madeUp, privateKey } from '../../support/made-up-keys.ts'
import { filesHolding, storedText, textsBelow } from '../../support/stored-text.ts'

const KEY = `sk-${madeUp(48, 'key')}`
const TOKEN = `ghp_${madeUp(36, 'token')}`
const PEM = privateKey('pem')

function setUp() {
  const scratch = scratchHome()
  const env = { DSH_HOME: scratch.home, TMPDIR: join(scratch.home, '.git') }
  const command = async (...args) => {
    const result = await dshRecall(args, { env })
    for (const secret of [KEY, TOKEN, PEM.slice(110)])
      expect(result.stdout + result.stderr).not.toContain(secret.slice(5, 13))
    return result
  }
  const scan = async (...args) => jsonLines((await command('scan', '--json', ...args)).stdout)
  return { ...scratch, command, scan }
}

test.for([0, 4])(
  'each credential of a v%i log is listed once, and its id erases it alone',
  async (version) => {
    const { home, store, command, scan } = setUp()
    const tools = [{ input: { command: `echo "${PEM}"` }, output: `${PEM}\n${TOKEN}` }]
    const session = story(version, { id: 'leaky' }).turn(`${KEY} is it`, { reply: `Using ${KEY}.`, tools })
    const file = store(session)
    copyFileSync(file, backupPath(file))
    store(session.fork())

    const found = await scan()
    expect(found.map(({ kind, masked }) => [kind, masked])).toEqual([
      ['api-key', `${KEY.slice(0, 8)}[secret]`],
      ['private-key', '[secret]'],
      ['github', `${TOKEN.slice(0, 8)}[secret]`],
    ])
    const { seq } = session.events.find(({ type }) => type === 'tool/result')
    expect(await scan('leaky')).toMatchObject([
      { id: found[0].id },
      {},
      { places: [{ file, sessionId: 'leaky', seq }] },
    ])
    expect(found[2].places).toHaveLength(3)
    expect((await command('scan')).stdout).toContain(`leaky seq ${seq}`)

    const erase = (...ids) =>
      command('erase', ...ids.flatMap((id) => ['--id', id]), '--write', '--dsh-stopped')
    expect(await erase(found[0].id)).toMatchObject({ status: 0 })
    expect(filesHolding(KEY, home)).toEqual([])
    expect(await scan()).toEqual(found.slice(1))
    expect(await erase(found[1].id, found[2].id)).toMatchObject({ status: 0 })
    expect([...filesHolding(TOKEN, home), ...filesHolding(PEM.slice(110, -35), home)]).toEqual([])
    expect(await command('scan')).toMatchObject({
      status: 0,
      stdout: '',
      stderr: 'No credential was found.\n',
    })
  },
)

test('recalled and queued text is scanned, also on several threads', async () => {
  const { home, store } = setUp()
  store(story(4, { id: 'a' }).turn('hello').turn(`use ${KEY}`).recall(`use ${KEY}`))
  const queued = { id: 'q', role: 'user', content: [{ type: 'text', text: TOKEN }], source: { kind: 'user' } }
  const queueing = {
    type: 'agent/inbox/spliced',
    data: { target: 'next-turn', start: 0, inserted: [queued] },
  }
  store(story(4, { id: 'b' }).turn('hello').append(queueing))
  const { secrets } = await scanLogs({ home, threads: 2 })
  expect(secrets.map(({ kind, places }) => [kind, places[0].sessionId])).toEqual([
    ['api-key', 'a'],
    ['github', 'b'],
  ])
})

test('a password that is a common word is erased in its address, and nowhere else', async () => {
  const { store, command, scan } = setUp()
  const text = (password) =>
    `we run postgres at postgres://postgres:${password}@db/shop, not mysql://root:postgres@db`
  const file = store(story().turn('hello').turn(text('postgres')))
  const [{ id, masked }] = await scan()
  expect(masked).toBe('postgres:[secret]@db')
  await command('erase', '--id', id, '--write')
  expect(storedText(file)).toContain(text('********'))
})

test('a token that stands as the name before a password is not shown with it', async () => {
  const { home, store } = setUp()
  store(story().turn(`git clone https://${TOKEN}:x-oauth-basic@github.com/a/b`))
  const { secrets } = await scanLogs({ home })
  expect(secrets.map(({ masked }) => masked.slice(4))).toEqual([
    `${TOKEN.slice(4, 8)}[secret]`,
    `${TOKEN.slice(4, 8)}[secret]:[secret]@github.com`,
  ])
})

test('an id that nothing has changes nothing, and is not repeated', async () => {
  const { home, store, command, scan } = setUp()
  store(story().turn(`use ${KEY}`))
  const before = textsBelow(home)
  expect(await command('erase', '--id', (await scan())[0].id, '--id', KEY, '--write')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('id number 2'),
  })
  expect(textsBelow(home)).toEqual(before)
})
