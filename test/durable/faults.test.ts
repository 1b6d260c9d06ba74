/**
 * Offline recall, undo, drop, repair and restore over storage that fails. Whatever happens, the conversation is the old one,
 * the new one or a start of it, what was acknowledged is there, and damage is reported.
 */
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { LogError, WriteError, encodeLog } from '../../src/log/index.ts'
import { encodeBatch } from '../../src/log/codec/encode.ts'
import { stamp } from '../../src/log/events.ts'
import { projectionRecord } from '../../src/log/store/home.ts'
import { tryLock } from '../../src/log/store/lock.ts'
import { readLog } from '../../src/log/codec/read.ts'
import { historyOf, recallInLog, repairHome, repairLog, restoreLog } from '../../src/offline/index.ts'
import { deriveMessages, loadLog } from '../../src/surface-fold/index.ts'
import { histories } from '../../src/testing/index.ts'
import { SEED } from '../support/property.ts'
import { seededRandom } from '../support/random.ts'
import { FailingDisk } from './failing-disk.ts'
import { store } from './offline-session.ts'

const NO_FAULT = { kind: 'none' }
const WRITE = { write: true, dshStopped: true, discardQueued: true, foreignTypes: ['other/note'] }
const NO_TIME_LIMIT = 0
/** For all tests together, each of which takes its share. */
const HISTORIES = Number(process.env.HISTORIES ?? 400)

const OPERATIONS = {
  recall: {
    prepare: (story) => story.turn('the last'),
    run: async (file, options) => (await recallInLog(file, { last: true }, options)).value.saved,
  },
  undo: {
    prepare: (story) => story.turn('the last').recall('the last'),
    run: async (file, options) => (await recallInLog(file, { undo: true }, options)).value.saved,
  },
  drop: {
    prepare: (story) => story.turn('the first', { tools: [{}] }).turn('the last'),
    async run(file, options) {
      const { entries } = await historyOf(file)
      const { seq } = entries.findLast(({ text }) => text === 'the first')
      return (await recallInLog(file, { drop: [{ seq }] }, options)).value.saved
    },
  },
  repair: {
    prepare: (story) => story.turn('the last').append({ type: 'other/note', data: {} }),
    run: async (file, options) => (await repairLog(file, options)).written === file,
  },
}

const scenarios = (encodings = ['zstd', 'plain']) =>
  fc.record({
    script: histories({ maxMoves: 4 }),
    operation: fc.constantFrom(...Object.keys(OPERATIONS)),
    encoding: fc.constantFrom(...encodings),
    isTorn: fc.boolean(),
    seed: fc.nat(),
  })

const conversationIn = (file) => conversationOf(readFileSync(file))

async function conversationOf(bytes) {
  const { ok, surface } = await loadLog(bytes)
  return JSON.stringify([ok, deriveMessages(surface).map(({ role, content }) => [role, content])])
}

/** The conversation after each event of a log, from the seq `from` on. */
async function conversationsAfter(from, bytes) {
  const events = []
  const { header } = await readLog(bytes, () => (event) => void events.push(event), { unpack: true })
  const logs = events.slice(from).map(({ seq }) => encodeLog(header, events.slice(0, seq + 1), 'plain'))
  return Promise.all(logs.map(conversationOf))
}

/** Stores the scenario's log, and runs its operation once with no fault to learn what should come of it. */
async function rehearse({ script, operation, encoding, isTorn, seed }) {
  const { prepare, run } = OPERATIONS[operation]
  const story = prepare(script.play())
  const { header, events } = story
  const random = seededRandom(seed)
  const title = { type: 'session/title', data: { title: 'late', messageSeqs: [], source: { kind: 'user' } } }
  const later = encodeBatch(header, stamp([title, title], events.length, 1), encoding)
  const tail = later.subarray(0, isTorn ? random(later.length) : 0)
  const { home, folder, file, bytes } = store(
    story,
    encoding,
    Buffer.concat([encodeLog(header, events, encoding), tail]),
  )

  const attempt = async (fault, onCall) => {
    const disk = Object.assign(new FailingDisk(file, fault, random), onCall && { onCall })
    const outcome = await run(file, { ...WRITE, storage: disk }).catch((error) => error)
    return { disk, outcome }
  }
  const besides = (suffix) =>
    readdirSync(folder)
      .filter((name) => name.endsWith(suffix))
      .map((name) => join(folder, name))
  const reset = () => {
    for (const leftover of [...besides('.bak'), ...besides('.tmp')]) rmSync(leftover)
    writeFileSync(file, bytes)
  }

  const before = await conversationIn(file)
  const { disk, outcome } = await attempt(NO_FAULT)
  expect(outcome).toBe(true)
  disk.losePower()
  const after = await conversationIn(file)
  expect(after).not.toBe(before)
  const written = readFileSync(file)
  const { calls } = disk
  return {
    story,
    home,
    folder,
    file,
    bytes,
    written,
    later,
    before,
    after,
    // A drop changes the surface in several steps. `test/property/drop.test.ts` shows that each of them is harmless.
    steps: operation === 'drop' ? await conversationsAfter(events.length, written) : [],
    calls,
    random,
    attempt,
    besides,
    reset,
  }
}

const forEachScenario = (arbitrary, share, check) =>
  fc.assert(
    fc.asyncProperty(arbitrary, async (scenario) => {
      const stage = await rehearse(scenario)
      await check(stage)
      rmSync(stage.home, { recursive: true })
    }),
    { seed: SEED, numRuns: Math.ceil(share * HISTORIES) },
  )

async function expectOldOrNew(stage, fault) {
  const { file, bytes, before, after, attempt, besides, reset } = stage
  reset()
  const { disk, outcome } = await attempt(fault)
  const says = `after ${JSON.stringify(fault)} in ${disk.calls.join(', ')}`
  // A failure says either that the file is unchanged, and it is, or that this is not known.
  const isUnchanged = readFileSync(file).equals(bytes)
  const truthful = [true, 'write-unconfirmed', ...(isUnchanged ? ['write-failed'] : [])]
  expect(truthful, says).toContain(outcome instanceof WriteError ? outcome.code : outcome)

  disk.losePower()
  for (const backup of besides('.bak')) expect(readFileSync(backup).equals(bytes), says).toBe(true)
  const isAppended = readFileSync(file).subarray(0, bytes.length).equals(bytes)
  expect(isAppended || besides('.bak').length === 1, says).toBe(true)

  // Zeros in the place of an unsynced frame make DSH refuse the log. That is reported, and a repair mends it.
  const { problems } = await loadLog(readFileSync(file))
  if (outcome !== true && problems.some(({ message }) => message.includes('zero bytes'))) {
    await repairLog(file, {
      ...WRITE,
      storage: new FailingDisk(file, NO_FAULT, stage.random),
    })
  }
  // An append that is cut short may lack its last copies. Only a swap is whole or nothing.
  const [ok, messages] = JSON.parse(after)
  const starts = stage.calls.includes('rename')
    ? []
    : messages.map((_, end) => JSON.stringify([ok, messages.slice(0, end)]))
  expect(outcome === true ? [after] : [before, after, ...starts, ...stage.steps], says).toContain(
    await conversationIn(file),
  )
}

test('a crash at every boundary', { timeout: NO_TIME_LIMIT }, () =>
  forEachScenario(scenarios(), 0.05, async (stage) => {
    for (const call of stage.calls.keys()) await expectOldOrNew(stage, { kind: 'crash', call })
  }),
)

test('a failed write, sync or rename, or a full disk', { timeout: NO_TIME_LIMIT }, () =>
  forEachScenario(scenarios(), 0.35, async (stage) => {
    const { calls, random, bytes, written } = stage
    const needed = calls.includes('rename') ? bytes.length + written.length : written.length - bytes.length
    const error = { kind: 'error', call: random(calls.length), forGood: random(2) === 0 }
    await expectOldOrNew(stage, random(3) === 0 ? { kind: 'full', freeBytes: random(needed) } : error)
  }),
)

test('a second writer', { timeout: NO_TIME_LIMIT }, () =>
  forEachScenario(
    scenarios(),
    0.15,
    async ({ folder, file, bytes, later, calls, random, attempt, reset }) => {
      reset()
      const lockStates = new Set()
      await attempt(NO_FAULT, async () => void lockStates.add((await tryLock(folder)).state))
      expect([...lockStates]).toEqual(['busy'])

      // DSH 0.1 knows no lock. What it writes up to our last look at the file is noticed, and stays.
      const early = calls.includes('rename') ? ['open', 'write', 'sync', 'syncFolder'] : ['open']
      let moment = early[random(early.length)]
      reset()
      const { outcome } = await attempt(NO_FAULT, async (name) => {
        if (name !== moment) return
        appendFileSync(file, later)
        moment = undefined
      })
      expect(outcome).toMatchObject({ code: 'file-changed' })
      expect(readFileSync(file).equals(Buffer.concat([bytes, later]))).toBe(true)
    },
  ),
)

test('a repair of the home, and its restore', { timeout: NO_TIME_LIMIT }, () =>
  forEachScenario(
    scenarios().map((scenario) => ({ ...scenario, operation: 'repair' })),
    0.15,
    async ({ home, folder, file, bytes, written, random, besides, reset }) => {
      const record = projectionRecord(home, folder)
      mkdirSync(dirname(record), { recursive: true })
      const repair = async (storage) => {
        const [{ error }] = await Array.fromAsync(repairHome({ ...WRITE, home, storage }))
        if (error) throw error
      }
      const restore = async (storage) => (await restoreLog(file, { ...WRITE, home, storage })).value.backup

      for (const [job, from, to] of [
        [repair, bytes, written],
        [restore, written, bytes],
      ]) {
        const attempt = async (fault) => {
          reset()
          if (job === restore) await repair(new FailingDisk(file, NO_FAULT, random))
          writeFileSync(record, '{}')
          const disk = new FailingDisk([file, record, ...besides('.bak')], fault, random)
          const code = await job(disk).then(
            () => 'done',
            (error) => error.code,
          )
          disk.losePower()
          const says = `after ${JSON.stringify(fault)} in ${disk.calls.join(', ')}`
          const now = readFileSync(file)
          const allowed = { done: [to], 'write-failed': [from], 'write-unconfirmed': [from, to] }[code]
          expect(
            allowed?.some((content) => content.equals(now)),
            says,
          ).toBe(true)
          // DSH must never resume the changed log from the state of the old one.
          expect(now.equals(to) && existsSync(record), says).toBe(false)
          // Whatever has happened, the bytes from before the repair can be had.
          if (now.equals(written))
            await restore(new FailingDisk([file, ...besides('.bak')], NO_FAULT, random))
          expect(readFileSync(file).equals(bytes), says).toBe(true)
          return disk.calls
        }
        const { length } = await attempt(NO_FAULT)
        await attempt({ kind: 'crash', call: random(length) })
        await attempt({ kind: 'error', call: random(length), forGood: random(2) === 0 })
      }
    },
  ),
)

test('a flipped bit', { timeout: NO_TIME_LIMIT }, () =>
  forEachScenario(scenarios(['zstd']), 0.3, async ({ file, written, random, attempt, besides, reset }) => {
    const read = async (bytes) => {
      const events = new Map()
      const observe = () => (event) => events.set(event.seq, JSON.stringify(event))
      return { events, ...(await loadLog(bytes, { salvage: true, observe })) }
    }
    const damaged = Buffer.from(written)
    // The small frames at both ends hold most of the headers and checksums.
    const offset = [random(written.length), random(150), written.length - 1 - random(400)][random(3)]
    damaged[offset] ^= 1 << random(8)

    const sound = await read(written)
    const { events, problems } = await read(damaged).catch((error) => {
      if (!(error instanceof LogError)) throw error
      return { events: new Map(), problems: [error] }
    })
    for (const [seq, event] of events) expect(event).toBe(sound.events.get(seq))
    expect(problems.length > 0 || events.size === sound.events.size).toBe(true)
    if (problems.length === 0) return

    reset()
    writeFileSync(file, damaged)
    await attempt(NO_FAULT)
    expect([file, ...besides('.bak')].some((kept) => readFileSync(kept).equals(damaged))).toBe(true)
  }),
)
