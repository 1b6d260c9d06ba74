import { existsSync } from 'node:fs'
import { readFile, readdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { encodeLog } from '../../../src/log/index.ts'
import { tryLock } from '../../../src/log/store/lock.ts'
import { parseLogName, sessionPath } from '../../../src/log/store/names.ts'
import { repairLog } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall, jsonLines } from '../../support/cli.ts'
import { disguise, shapesFor } from '../../support/harms.ts'
import { plainText, scratchHome } from '../../support/home.ts'

let home, write, store
beforeEach(() => void ({ home, write, store } = scratchHome()))

const run = (args: string, options = {}) => dshRecall([...args.split(' '), '--home', home], options)

function harmed(version, id = 'harmed') {
  const log = story(version, { id }).turn('one').turn('two').rewind('two')
  return disguise(log, log.events.length - 1, shapesFor(version)[0])
}

test('without --write it shows the plan and changes nothing', async () => {
  const file = store(harmed(4))
  const { status, stdout } = await run('repair harmed')
  expect(status).toBe(0)
  expect(stdout).toMatch(
    /fix: tombstone at seq \d+: rewrite the recall by dsh-recall .*\nNothing was written/,
  )
  expect(await readdir(dirname(file))).toEqual(['session.v4.jsonl.zstd'])
})

test('--write fixes what verify said it would, and keeps a backup that DSH ignores', async () => {
  const old = await readFile(store(harmed(4)))
  expect(await run('verify harmed')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('"dsh-recall repair" fixes R5'),
  })

  const [{ ok, backup }] = jsonLines((await run('repair harmed --write --json')).stdout)
  expect(ok).toBe(true)
  expect(await readFile(backup)).toEqual(old)
  expect(parseLogName(backup.split(/[\\/]/).at(-1))).toBeUndefined()
  expect((await run('verify --strict')).status).toBe(0)
  expect((await run('repair harmed --write')).stdout).toMatch(/^nothing to repair/)
})

test("--write drops DSH's cached projections of that session, and of no other", async () => {
  store(harmed(4))
  const cached = (id) => write(`storages/session_projcache/sessions/${id}.json`, '{}')
  const records = [cached('harmed'), cached('other')]
  await run('repair harmed')
  expect(records.map(existsSync)).toEqual([true, true])
  await run('repair harmed --write')
  expect(records.map(existsSync)).toEqual([false, true])
})

test('the cached projections are dropped from the home when the root lies elsewhere', async () => {
  const { header, events } = harmed(4)
  const root = join(home, 'elsewhere', 'logs')
  write(
    join('elsewhere/logs', sessionPath(header), 'session.v4.jsonl.zstd'),
    encodeLog(header, events, 'zstd'),
  )
  const record = write('storages/session_projcache/sessions/harmed.json', '{}')
  await repairLog('harmed', { home, root, write: true })
  expect(existsSync(record)).toBe(false)
})

test('on v0 the plan comes before the question whether DSH is stopped', async () => {
  const file = store(harmed(0))
  const old = await readFile(file)
  expect(await run('repair harmed --write')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('fix: tombstone'),
    stderr: expect.stringContaining('--dsh-stopped'),
  })
  expect((await run('repair harmed --write', { columns: 80, input: 'n\n' })).status).toBe(1)
  expect(await readFile(file)).toEqual(old)
  expect((await run('repair harmed --write', { columns: 80, input: 'y\n' })).stdout).toContain('Repaired.')
})

test('a log that DSH holds is refused, and the next one is still repaired', async () => {
  const lock = await tryLock(dirname(store(harmed(4, 'held'))))
  store(harmed(4, 'free'))
  const { status, stdout } = await run('repair held free --write --json')
  await lock.release()
  expect(status).toBe(1)
  expect(jsonLines(stdout)).toMatchObject([
    { error: { code: 'writer-held' } },
    { ok: true, backup: expect.any(String) },
  ])
})

test('a log that grows after the plan was made is not replaced', async () => {
  const file = store(harmed(4))
  const onPlan = () => writeFile(file, 'more', { flag: 'a' })
  await expect(repairLog(file, { write: true, onPlan })).rejects.toMatchObject({ code: 'file-changed' })
  expect((await readFile(file)).toString('latin1')).toMatch(/more$/)
})

test.each(['plain', 'zstd'])('--out writes a %s copy, and never over a file', async (encoding) => {
  const { header, events } = harmed(0)
  const old = encodeLog(header, events, encoding)
  const [file, out] = [write('in', old), join(home, 'out')]

  expect((await dshRecall(['repair', file, '--out', out])).status).toBe(0)
  expect((await readFile(out))[0]).toBe(old[0])
  expect((await dshRecall(['verify', '--strict', out])).status).toBe(0)
  expect(await dshRecall(['repair', file, '--out', file])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('exists'),
  })
  expect(await readFile(file)).toEqual(old)
})

test('what cannot be repaired is explained, and no copy is made', async () => {
  const { header, events } = story(4).turn('one')
  store({ header, events: events.slice(1) })
  const { status, stdout } = await dshRecall(['repair', 'story', '--home', home, '--out', join(home, 'out')])
  expect(status).toBe(1)
  expect(stdout).toMatch(
    /^cannot repair .*\n {2}stays: D5 .*\n {2}left untouched: .*are missing\n {2}to save what can be read: dsh-recall export /,
  )
  expect(existsSync(join(home, 'out'))).toBe(false)
  expect((await run('verify')).stdout).not.toContain('dsh-recall repair')
})

test('a log that was decompressed under its old name is compressed again', async () => {
  const log = story(4).turn('one')
  const file = store(log, { bytes: plainText(log) })
  await run('repair story --write')
  expect(await readFile(file)).toEqual(encodeLog(log.header, log.events, 'zstd'))
})

test('a file that is no log fails with its name and the cause', async () => {
  const { status, stderr } = await dshRecall(['repair', write('notes.txt', 'Dear diary\n')])
  expect(status).toBe(1)
  expect(stderr).toMatch(/notes\.txt: F7.*no DSH session log/)
})

test.each(['repair', 'repair a b --out c', 'repair a --out c --write'])(
  '"%s" is wrong usage',
  async (args) => {
    for (const id of ['a', 'b']) store(harmed(4, id))
    expect((await run(args)).status).toBe(2)
  },
)
