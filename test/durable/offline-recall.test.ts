import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { zipSync } from 'fflate'
import { describe, expect, test } from 'vitest'
import { scanFrame } from '../../src/log/codec/frames.ts'
import { encodeBatch } from '../../src/log/codec/encode.ts'
import { encodeLog } from '../../src/log/index.ts'
import { recallInLog } from '../../src/offline/index.ts'
import { loadLog } from '../../src/surface-fold/index.ts'
import { story } from '../../src/testing/index.ts'
import { dshRecall } from '../support/cli.ts'
import { seededRandom } from '../support/random.ts'
import { FailingDisk } from './failing-disk.ts'
import { promptsIn, store } from './offline-session.ts'

const threeTurns = (version = 4) => story(version).turn('one').turn('two').turn('three')
const WRITE = { write: true, dshStopped: true }

describe.for([4, 3, 0])('on v%i', (version) => {
  test('a dry run says what would happen, and touches nothing', async () => {
    const { home, folder, file, bytes } = store(threeTurns(version))
    const { status, stdout } = await dshRecall(['recall', 'story', '--last', '--home', home])
    expect(status).toBe(0)
    expect(stdout).toMatch(/Would recall[^]*three[^]*1 turn[^]*Add --write/)
    expect(readFileSync(file)).toEqual(bytes)
    expect(readdirSync(folder)).toHaveLength(1)
  })

  test('a recall is one checksummed frame behind the old bytes, and an undo takes it back', async () => {
    const session = threeTurns(version)
    const { file, bytes } = store(session)
    const boundary = session.seqOf('two')
    const recall = await dshRecall([
      'recall',
      file,
      '--seq',
      `${boundary}`,
      '--write',
      '--dsh-stopped',
      '--json',
    ])
    expect(JSON.parse(recall.stdout)).toEqual({ boundary, seq: session.events.length + 3, saved: true })

    const after = readFileSync(file)
    expect(after.subarray(0, bytes.length)).toEqual(bytes)
    expect(scanFrame(after, bytes.length)).toEqual({ state: 'whole', end: after.length })
    expect(after[bytes.length + 4] & 0x04).toBe(0x04)
    expect(await promptsIn(file)).toEqual(['one'])

    expect((await dshRecall(['undo', file, '--write', '--dsh-stopped'])).stdout).toMatch(/Restores +2 turns/)
    expect(JSON.stringify((await loadLog(file)).surface)).toContain('three')
  })

  test.for(['plain', 'zstd'])(
    'a torn %s tail is cut off at any byte, and its whole rows are kept',
    async (encoding) => {
      const session = story(version).turn('one').turn('two')
      const whole = encodeLog(session.header, session.events, encoding)
      const tail = encodeBatch(session.header, session.rename('A').rename('B').events.slice(-2), encoding)
      for (let cut = 1; cut < tail.length; cut++) {
        const { file, bytes } = store(session, encoding, Buffer.concat([whole, tail.subarray(0, cut)]))
        const { eventCount, tornTail } = await loadLog(file)
        const storage = new FailingDisk(file, { kind: 'none' }, seededRandom(cut))
        const { value } = await recallInLog(file, { last: true }, { ...WRITE, storage })
        expect(value.seq).toBe(eventCount + 3)
        expect(await promptsIn(file)).toEqual(['one'])
        expect(value.backup && readFileSync(value.backup).equals(bytes)).toBe(tornTail && true)
      }
    },
  )

  test('a dry run names the settings that stay', async () => {
    const mode = { type: 'sandbox/mode', data: { mode: 'danger-full-access' } }
    const { file } = store(threeTurns(version).append(mode))
    const { stdout } = await dshRecall(['recall', file, '--last'])
    expect(stdout).toMatch(/Still on +the access mode danger-full-access/)
  })

  test('undo can name any attempt', async () => {
    const session = threeTurns(version).recall('two').turn('four').recall('one').turn('five')
    const { file } = store(session)
    const { id } = session.events[session.seqOf('two')].data
    const { stdout } = await dshRecall(['undo', file, '--message', id, '--write', '--dsh-stopped'])
    expect(stdout).toMatch(/Went back to the attempt[^]*one[^]*Removes +1 turn[^]*Restores +3 turns/)
    expect(await promptsIn(file)).toEqual(['one', 'two', 'three'])
  })

  test('queued messages are refused, or discarded when asked', async () => {
    const queued = (id, kind) => ({
      id,
      role: 'user',
      content: [{ type: 'text', text: id }],
      source: { kind },
    })
    const inserted = [queued('first', 'user'), queued('report', 'subagent-report'), queued('second', 'user')]
    const data = { target: 'next-turn', start: 0, inserted }
    const { file } = store(threeTurns(version).append({ type: 'agent/inbox/spliced', data }))

    expect((await recallInLog(file, { last: true }, WRITE)).error.details).toEqual({ reason: 'queued' })
    const { value } = await recallInLog(file, { last: true }, { ...WRITE, discardQueued: true })
    expect(value.discarded).toEqual(['first', 'second'])
    const splices = []
    await loadLog(file, {
      observe: () => (event) => event.seq > value.seq && event.data.inserted && splices.push(event.data),
    })
    expect(splices.map(({ start, removedCount }) => [start, removedCount])).toEqual([
      [0, 1],
      [1, 1],
    ])
    expect((await recallInLog(file, { last: true }, WRITE)).ok).toBe(true)
  })
})

describe('nothing is written', () => {
  async function refusal({ file, bytes }, args = ['--last'], name = file) {
    const { status, stderr } = await dshRecall(['recall', name, '--write', ...args])
    expect(readFileSync(file)).toEqual(bytes)
    return `${status} ${stderr}`
  }

  test('into an open turn', async () => {
    expect(await refusal(store(threeTurns().turn('four', { end: 'open' })))).toMatch(
      /^1 .*turn is still open/,
    )
  })

  test("to a subagent's log", async () => {
    const { header, events } = threeTurns()
    const subagent = {
      header: { ...header, origin: 'subagent', parentSession: 'parent', delegationDepth: 1 },
      events,
    }
    expect(await refusal(store(subagent))).toMatch(/^1 .*subagent/)
  })

  test('to a log that DSH refuses', async () => {
    const harmed = threeTurns().append({ type: 'turn/start', data: { turn: 1 } })
    expect(await refusal(store(harmed))).toMatch(/^1 .*R11/)
  })

  test('behind a frame whose damaged length hides whole frames', async () => {
    const session = threeTurns()
    const whole = encodeLog(session.header, session.events, 'zstd')
    const [damaged, next] = session
      .rename('A')
      .rename('B')
      .events.slice(-2)
      .map((event) => encodeBatch(session.header, [event], 'zstd'))
    damaged[8] ^= 1
    expect(await refusal(store(session, 'zstd', Buffer.concat([whole, damaged, next])))).toMatch(
      /^1 .*wrong length/,
    )
  })

  test('to v0 unless DSH is known to be stopped', async () => {
    expect(await refusal(store(threeTurns(0)))).toMatch(/^1 .*no lock.*--dsh-stopped/)
  })

  test('to a stale generation', async () => {
    const stored = store(threeTurns(0))
    writeFileSync(join(stored.folder, 'session.v4.jsonl.zstd'), '')
    expect(await refusal(stored, ['--last', '--dsh-stopped'])).toMatch(/^1 .*old generation/)
  })

  test('to a generation that goes stale while the user is asked', async () => {
    const { folder, file } = store(threeTurns(0))
    const dshStopped = async () => (writeFileSync(join(folder, 'session.v4.jsonl.zstd'), ''), true)
    await expect(recallInLog(file, { last: true }, { write: true, dshStopped })).rejects.toMatchObject({
      code: 'stale-generation',
    })
  })

  test('beside a SQLite store', async () => {
    const stored = store(threeTurns())
    mkdirSync(join(stored.home, 'sessions/.segments'))
    writeFileSync(join(stored.home, 'sessions/.segments/sessions.sqlite'), '')
    expect(await refusal(stored)).toMatch(/^1 .*SQLite/)
  })

  test('into a zip', async () => {
    const { home, bytes } = store(threeTurns(), 'plain')
    const zip = { file: join(home, 'export.zip'), bytes: Buffer.from(zipSync({ 'session.jsonl': bytes })) }
    writeFileSync(zip.file, zip.bytes)
    expect(await refusal(zip)).toMatch(/^1 .*cannot be changed in place/)
  })

  test('for a message that is not there', async () => {
    expect(await refusal(store(threeTurns()), ['--message', 'nobody'])).toMatch(/^1 .*no prompt or reply/)
  })

  test.for([[[]], [['--last', '--seq', '3']]])('with the target given as %j', async ([args]) => {
    expect(await refusal(store(threeTurns()), args)).toMatch(/^2 /)
  })
})

test("DSH's cache of the session, which holds its title, is dropped", async () => {
  const { home, file } = store(threeTurns())
  const cache = join(home, 'storages/session_projcache/sessions/story.json')
  mkdirSync(dirname(cache), { recursive: true })
  writeFileSync(cache, '{"title":"one"}')
  await recallInLog(file, { last: true }, WRITE)
  expect(existsSync(cache)).toBe(false)
})

test.for([
  ['y\n', ['one', 'two']],
  ['\n', ['one', 'two', 'three']],
  ['', ['one', 'two', 'three']],
])('at a terminal, the answer %j settles whether DSH is stopped', async ([input, prompts]) => {
  const { file } = store(threeTurns(0))
  const { stderr } = await dshRecall(['recall', file, '--last', '--write'], { columns: 80, input })
  expect(stderr).toContain('Is it stopped? [y/N]')
  expect(await promptsIn(file)).toEqual(prompts)
})

test("a swap goes through a link to the log, and keeps the log's mode", async () => {
  const session = threeTurns()
  const { home, file } = store(
    session,
    'plain',
    Buffer.from(`${encodeLog(session.header, session.events, 'plain').toString()}{"ty`),
  )
  const link = join(home, 'link')
  symlinkSync(file, link)
  chmodSync(file, 0o640)
  await recallInLog(link, { last: true }, WRITE)
  expect(lstatSync(link).isSymbolicLink()).toBe(true)
  expect(statSync(file).mode & 0o777).toBe(0o640)
  expect(await promptsIn(file)).toEqual(['one', 'two'])
})
