/** A log that a later DSH wrote is healthy, and a repair must not take it for a harmed one. */
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { encodeLog } from '../../../src/log/index.ts'
import { repairLog, verifyLog } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall, follow } from '../../support/cli.ts'
import { opened } from '../../support/dsh/judge.ts'

async function stored({ header, events }) {
  const folder = await mkdtemp(join(tmpdir(), 'dsh-recall-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  const file = join(folder, 'log')
  const bytes = encodeLog(header, events, 'zstd')
  await writeFile(file, bytes)
  return { file, isUnchanged: async () => (await readFile(file)).equals(bytes) }
}

describe('a fork that names no parent', () => {
  const receipt = (sessionFormatVersion) => ({
    type: 'session-log-deepseek/delivery-accepted',
    data: { sessionId: 'story', sessionFormatVersion, throughSeq: 0 },
  })
  const orphan = ({ header: { parentSession: _parent, ...header }, events }) => ({ header, events })

  test('may have inherited an upload receipt, and verify says which DSH opens it', async () => {
    const { file, isUnchanged } = await stored(
      orphan(story().turn('one').append(receipt(4)).fork().turn('two')),
    )

    expect(await verifyLog(file)).toMatchObject({
      ok: true,
      problems: [],
      notes: [expect.stringContaining('0.2.1-rc.3 and older refuse this branch')],
    })
    expect((await repairLog(file, { write: true })).fixes).toEqual([])
    expect(await isUnchanged()).toBe(true)
  })

  test.for([
    ['after its seed', story().turn('one').fork().append(receipt(4))],
    ['in format v3', story(3).turn('one').append(receipt(3)).fork()],
  ])('may hold no receipt of another session %s', async ([, fork]) => {
    const { problems } = await verifyLog((await stored(orphan(fork))).file)
    expect(problems).toMatchObject([{ rule: 'R2' }])
  })
})

describe('a v4 log with types of event that we do not know', () => {
  const log = () =>
    story()
      .turn('one')
      .append({ type: 'notes/pinned', data: {} }, { type: 'forge/linked', data: {} })
      .turn('two')

  test('is left alone, even where it has another problem or one of its types is named', async () => {
    const { file, isUnchanged } = await stored(log().append({ type: 'session/title', data: { title: '' } }))

    expect(await verifyLog(file)).toMatchObject({
      ok: false,
      repairable: false,
      unknownTypes: ['notes/pinned', 'forge/linked'],
    })
    for (const foreignTypes of [undefined, ['notes/pinned']])
      expect(await repairLog(file, { write: true, foreignTypes })).toMatchObject({ ok: false, fixes: [] })
    expect(await isUnchanged()).toBe(true)
  })

  test('is repaired once the user’s own DSH has refused it', async () => {
    const { file } = await stored(log())
    const { ok, fixes, unknownTypes } = await repairLog(file, { write: true, dshRefused: true })

    expect([ok, unknownTypes]).toEqual([true, undefined])
    expect(fixes).toMatchObject([{ kind: 'foreign-type' }, { kind: 'foreign-type' }])
    expect(JSON.stringify((await opened(await readFile(file))).messages)).toContain('"two"')
  })

  test.for(['verify', 'repair'])(
    '%s says so, and gives the command that names the types',
    async (command) => {
      const { file } = await stored(log())
      const { status, stdout } = await dshRecall([command, file])

      expect([status, stdout]).toEqual([1, expect.stringContaining('a later DSH may have written this log')])
      expect((await follow(stdout))[0]).toMatchObject({ status: 0 })
      expect(await verifyLog(file)).toMatchObject({ ok: true, problems: [] })
    },
  )
})
