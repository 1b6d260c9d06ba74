import { describe, expect, test } from 'vitest'
import { decodeHeader, encodeHeader } from '../../../src/log/codec/header.ts'
import { decodeSeqs, encodeSeqs } from '../../../src/log/codec/seq-ranges.ts'
import { encodeLog, formatOf } from '../../../src/log/index.ts'
import { encodeRows } from '../../../src/log/codec/rows.ts'
import { compressFrame } from '../../../src/log/codec/zstd.ts'
import { deriveMessages, loadLog, rebuild } from '../../../src/surface-fold/index.ts'
import { story } from '../../../src/testing/index.ts'
import { seededRandom } from '../../support/random.ts'
import { TURN, event, header, headerLine, lines, read, say } from './rows.ts'

async function eventsOf(bytes) {
  const events = []
  await loadLog(bytes, { unpack: true, observe: () => (each) => events.push(each) })
  return events
}

describe('seq ranges', () => {
  test.for([
    { seqs: [3, 4, 5, 6, 9, 10, 12], stored: [[3, 6], 9, 10, 12] },
    { seqs: [40, 12, 13, 14], stored: [40, 12, 13, 14] },
  ])('$seqs is stored as $stored', ({ seqs, stored }) => {
    expect(encodeSeqs(seqs)).toEqual(stored)
    expect(decodeSeqs(stored, 41)).toEqual(seqs)
  })

  test('are never written to v0, which DSH 0.1 could not read', () => {
    const cited = { ...say(9), sourceEventSeqs: [1, 2, 3] }
    const stored = (version) => JSON.parse(encodeRows([cited], formatOf({ version }))[0]).sourceEventSeqs
    expect(stored(0)).toEqual([1, 2, 3])
    expect(stored(4)).toEqual([[1, 3]])
  })
})

describe('packed rows', () => {
  const deltas = (chunkOf) =>
    ['a', 'b', 'c'].map((text, seq) => ({
      ...event(seq, 'assistant/chunk', { turn: 1, step: 1, chunk: chunkOf(text) }),
      time: [10, 25, 20][seq],
    }))

  test.for([
    ['text-chunks', (text) => ({ type: 'text-delta', index: 0, text })],
    ['reasoning-chunks', (text) => ({ type: 'reasoning-delta', index: 0, text })],
    ['tool-call-chunks', (text) => ({ type: 'tool-call-delta', index: 0, id: 'c', argumentsDelta: text })],
  ])('three deltas share one %s row and come back', async ([type, chunkOf]) => {
    const events = deltas(chunkOf)
    expect(encodeRows(events, formatOf({ version: 0 })).map((row) => JSON.parse(row).type)).toEqual([type])
    expect(await eventsOf(encodeLog(header(0), events, 'plain'))).toEqual(events)
  })

  test('deltas with a key that a packed row cannot hold stay events', async () => {
    const events = deltas((text) => ({ type: 'text-delta', index: 0, text, extra: text }))
    expect(await eventsOf(encodeLog(header(0), events, 'plain'))).toEqual(events)
  })

  test('a malformed one is a torn tail', async () => {
    const row = {
      type: 'text-chunks',
      seq0: 4,
      time0: 1,
      data: { turn: 1, step: 1, index: 0, dt: [], texts: ['a', 'b'] },
    }
    expect(await read(headerLine(0) + lines(...TURN, row))).toMatchObject({ ok: true, rules: ['D1'] })
  })
})

describe('headers', () => {
  test('a newer format is unsupported, not corrupt, whatever its keys', () => {
    expect(() => decodeHeader(headerLine(5, { novel: 1 }))).toThrow(
      expect.objectContaining({ rule: 'F1', kind: 'unsupported' }),
    )
  })

  test.for([{ cwd: 'C:\\src' }, { cwd: '\\\\server\\share' }, { cwd: '/src' }, { origin: 'side' }])(
    '%j is read',
    (more) => {
      expect(decodeHeader(headerLine(4, more))).toEqual(header(4, more))
    },
  )
})

test.for([0, 4])('v%i keeps fields and ignorable events that it does not know', async (version) => {
  const message = say(0)
  message.data = { ...message.data, novel: [1], content: [{ type: 'hologram', depth: 3 }] }
  const events = [message, { ...event(1, 'plugin:note', 7), ignorable: true }]
  expect(await eventsOf(encodeLog(header(version), events, 'zstd'))).toEqual(events)
})

test('v4 takes what DSH added to it later', () => {
  const child = { childId: 'c', childCreatedAt: 1 }
  const events = [
    event(0, 'job/registered'),
    event(1, 'subagent/catalog', { ...child, version: 2, mode: 'external' }),
    event(2, 'subagent/catalog', { version: 3, kind: 'name', name: 'scout', childId: 'descendant' }),
    say(3),
  ]
  expect(rebuild(header(4), events).nodes).toHaveLength(1)
})

test("the first releases' messages get the ids that DSH gives them", async () => {
  const content = [{ type: 'text', text: 'hi' }]
  const surface = (seq, type, data, more = { surfaceOp: 'append' }) => ({
    ...event(seq, type, data),
    ...more,
  })
  const result = { callId: 'c', content, isError: false }
  const rows = [
    surface(0, 'user/message', { content, source: { kind: 'user' } }),
    surface(1, 'steering/message', { turn: 1, content, source: { kind: 'user' } }),
    surface(2, 'assistant/message', { content, provenance: { provider: 'p', model: 'm' } }),
    surface(3, 'tool/result', result),
    surface(4, 'tool/result', result, {
      surfaceOp: { op: 'replace', start: 3, end: 3 },
      sourceEventSeqs: [3],
    }),
  ]
  const log = await loadLog(Buffer.from(headerLine(0) + lines(...rows)))
  expect(log.problems).toEqual([])
  expect(deriveMessages(log.surface).map(({ id }) => id)).toEqual(
    [0, 1, 2, 3].map((seq) => `legacy-message:s1:${seq}`),
  )
})

test('a refusal names its rule, line and seq', async () => {
  const log = await loadLog(Buffer.from(headerLine(4) + lines(...TURN, event(4, 'turn/start', { turn: 1 }))))
  expect(log.problems).toEqual([
    { rule: 'R11', severity: 'error', line: 6, seq: 4, message: 'turn 1 starts where turn 2 should' },
  ])
})

test('a row that is spread over many frames is read whole', async () => {
  const random = seededRandom('frames')
  // Random text hardly compresses, so the frames are too many to be decompressed at once.
  const text = Array.from({ length: 2 ** 18 }, () => random(2 ** 30).toString(36)).join(' ')
  const { header, events } = story(4).turn(text)
  const rows = Buffer.from(encodeRows(events, formatOf(header)).join(''))
  const frames = [compressFrame(encodeHeader(header))]
  for (let at = 0; at < rows.length; at += 50_000) frames.push(compressFrame(rows.subarray(at, at + 50_000)))
  expect(await eventsOf(Buffer.concat(frames))).toEqual(events)
})
