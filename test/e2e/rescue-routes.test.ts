/** The plugin repairs stored logs while DSH runs: under DSH's lock, against rivals, and through a crash. */
import { globSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { encodeBatch, encodeLog } from '../../src/log/codec/encode.ts'
import { tryLock } from '../../src/log/store/lock.ts'
import { verifyLog } from '../../src/offline/index.ts'
import { story } from '../../src/testing/index.ts'
import { dshRecall } from '../support/cli.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { until } from '../support/dsh/until.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { readEvents } from '../support/harms.ts'
import { storeRefused, storeSession } from '../support/refused.ts'

const dsh = useDsh()

const verify = (chat) => verifyLog(chat.id, { home: dsh.home })
const backupsOf = (chat) => globSync(join(dirname(chat.logFile()), '*.bak'))
const refusal = (reason) => ({ status: 409, error: { code: 'repair-refused', details: { reason } } })

test.for([0, 3, 4])(
  'a refused log of v%i is explained and repaired, and goes on with no restart',
  async (version) => {
    const chat = storeRefused(dsh, { version })
    const stored = readFileSync(chat.logFile())
    await expect(chat.events()).rejects.toThrow('failed')
    expect((await dsh.post('/recall/sessions', {})).value.sessionIds).toContain(chat.id)
    expect((await chat.post('/recall/check')).value).toMatchObject({
      title: 'apple',
      opens: false,
      troubles: expect.arrayContaining(['calls']),
      fixes: [{ kind: 'missing-result', count: 1 }],
    })

    const repaired = { opens: true, troubles: [], canRestore: true, needsRestart: false }
    expect((await chat.post('/recall/repair')).value).toMatchObject(repaired)
    expect(backupsOf(chat).map((file) => readFileSync(file))).toEqual([stored])
    expect((await chat.post('/recall/restore')).value).toMatchObject({ opens: false, canRestore: false })
    expect(readFileSync(chat.logFile())).toEqual(stored)

    await chat.post('/recall/repair')
    expect((await chat.say('cherry')).text).toMatch(/apple.*banana.*cherry/)
    await expectSound(chat)
    expect(await chat.post('/recall/restore')).toMatchObject(refusal('session-open'))
  },
)

test('DSH forgets what it has cached of the old log, but the session keeps its title and date', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.stored()
  await dsh.stop()
  // The repair counts these turns from 1 again, so DSH must not go on showing a turn 7 from its cache.
  const { header, events } = await readEvents(chat.logFile())
  const renumber = (json) => json.replace(/"(turn|lastTurn)": ?2\b/g, '"$1":7')
  writeFileSync(chat.logFile(), encodeLog(header, JSON.parse(renumber(JSON.stringify(events))), 'zstd'))
  const record = join(dsh.home, 'storages/session_projcache/sessions', `${chat.id}.json`)
  const cached = readFileSync(record, 'utf8')
  expect(renumber(cached)).not.toBe(cached)
  writeFileSync(record, renumber(cached))
  await dsh.start()

  const listed = async () => {
    const { updatedAt, projections } = (await dsh.call('session/list', {})).items.find(
      ({ sessionId }) => sessionId === chat.id,
    )
    return [updatedAt, projections.values.title]
  }
  const before = await listed()
  expect((await chat.post('/recall/repair')).value).toMatchObject({ opens: true })
  expect(await listed()).toEqual(before)
  expect(JSON.stringify(await chat.projections()).match(/"turn":\d+/g)).toEqual(['"turn":1', '"turn":2'])
  await chat.say('cherry')
  await expectSound(chat)
})

test('an unknown event type is repaired, since this very DSH refuses it', async () => {
  const chat = storeSession(dsh, story(4).turn('apple').append({ type: 'plugin/own', data: {} }))
  expect((await verify(chat)).repairable).toBe(false)
  expect((await chat.post('/recall/check')).value.fixes).toEqual([{ kind: 'foreign-type', count: 1 }])
  await chat.post('/recall/repair')
  expect((await chat.say('banana')).text).toContain('apple')
})

test('a log that no repair opens can be read and downloaded', async () => {
  const chat = storeRefused(dsh, { isLost: true })
  expect((await chat.post('/recall/check')).value).toMatchObject({ opens: false, fixes: [] })
  expect(await chat.post('/recall/repair')).toMatchObject(refusal('nothing-to-repair'))
  expect(await chat.post('/recall/view')).toMatchObject({ status: 422, error: { code: 'log-unreadable' } })
  expect(JSON.stringify((await chat.post('/recall/salvage')).value)).toMatch(/apple.*banana/)
  expect((await chat.post('/recall/export')).text).toMatch(/^<!doctype html>[^]*banana/i)
})

test('a session that DSH cannot list, since its header is lost, is found and repaired', async () => {
  const log = story(4).turn('apple')
  const chat = storeSession(dsh, log)
  writeFileSync(chat.logFile(), encodeBatch(log.header, log.events, 'zstd'))
  expect((await dsh.post('/recall/sessions', {})).value.sessionIds).toContain(chat.id)
  expect((await chat.post('/recall/repair')).value).toMatchObject({ opens: true, title: 'apple' })
  expect((await chat.say('banana')).text).toContain('apple')
})

test('a session is named by its whole id, and never by a path or the start of an id', async () => {
  const chat = storeRefused(dsh)
  for (const sessionId of [chat.logFile(), dirname(chat.logFile()), chat.id.slice(0, -1), '..'])
    expect(await dsh.post('/recall/repair', { sessionId })).toMatchObject({ status: 404 })
})

test('a session that this DSH or another process has open is left alone', async () => {
  const calls = story(4).turn('apple', { tools: [{}, {}] })
  const events = JSON.parse(JSON.stringify(calls.events).replace(/call_\d+_0/g, 'call_0'))
  const open = storeSession(dsh, { header: calls.header, events })
  await open.say('banana')
  expect((await open.post('/recall/check')).value).toMatchObject({ opens: true, blocked: 'session-open' })
  expect(await open.post('/recall/repair')).toMatchObject(refusal('session-open'))

  const held = storeRefused(dsh, { version: 0 })
  const lock = await tryLock(dirname(held.logFile()))
  expect(await held.post('/recall/repair')).toMatchObject(refusal('session-open'))
  await lock.release()
  expect([backupsOf(open), backupsOf(held)]).toEqual([[], []])
  expect(await held.post('/recall/repair')).toMatchObject({ status: 200 })
})

test.for([0, 4])(
  'a repair of v%i races a second one, the command, and DSH opening the session',
  async (version) => {
    for (let round = 0; round < 6; round++) {
      const chat = storeRefused(dsh, { version })
      const stored = readFileSync(chat.logFile())
      const byCommand = () => dshRecall(['repair', chat.id, '--write', '--dsh-stopped', '--home', dsh.home])
      // DSH tries to open it again and again, so some try falls into the repair.
      const prompting = until('DSH to take the prompt', () =>
        chat.send('cherry').then(
          () => true,
          () => false,
        ),
      )
      const [first, second] = await Promise.all([
        chat.post('/recall/repair'),
        chat.post('/recall/repair'),
        round % 2 && byCommand(),
      ])
      expect([first.status, second.status].filter((status) => status !== 200 && status !== 409)).toEqual([])
      // Each rival may have found the lock taken by DSH's own try.
      await until(
        'the repair',
        async () => backupsOf(chat).length > 0 || (await chat.post('/recall/repair')).ok,
      )
      await prompting
      await chat.idle()
      expect(backupsOf(chat).map((file) => readFileSync(file))).toEqual([stored])
      expect(chat.requests('chat').at(-1).text).toMatch(/apple.*banana.*cherry/)
      await expectSound(chat)
    }
  },
)

test('DSH answers while a long log is repaired, and a crash in the write leaves the old log or the new', async () => {
  const chat = storeRefused(dsh, { moreTurns: 3000 })
  const [file, folder] = [chat.logFile(), dirname(chat.logFile())]
  const stored = readFileSync(file)
  let isOver = false
  const repairing = chat
    .post('/recall/repair')
    .catch(() => undefined)
    .finally(() => (isOver = true))
  let answers = 0
  const isWriting = () => readdirSync(folder).some((name) => /\.(?:tmp|bak)$/.test(name))
  const asking = (async () => {
    while (!isOver && (await dsh.post('/recall/status', {}).catch(() => undefined))) answers++
  })()
  while (!isOver && !isWriting()) await new Promise(setImmediate)
  await dsh.stop('SIGKILL')
  await Promise.all([repairing, asking])
  expect(answers).toBeGreaterThan(20)
  expect(readFileSync(file).equals(stored) || (await verify(chat)).ok).toBe(true)

  await dsh.start()
  await chat.post('/recall/repair')
  expect(await verify(chat)).toMatchObject({ ok: true, problems: [] })
  expect(readdirSync(folder).filter((name) => name.endsWith('.tmp'))).toEqual([])
  expect(backupsOf(chat).every((backup) => readFileSync(backup).equals(stored))).toBe(true)
})
