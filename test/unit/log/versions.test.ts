import { describe, expect, test } from 'vitest'
import { checkLog, deriveMessages, loadLog } from '../../../src/surface-fold/index.ts'
import { event, headerLine, lines, read } from './rows.ts'

const rulesOf = async (version, ...rows) => (await read(headerLine(version) + lines(...rows))).rules

test.for([
  ['agent/retry', 4],
  ['team/mode', 4],
  ['workspace-root/change', 4],
  ['deliverables/presented', 3],
])('%s is known from format v%i', async ([type, version]) => {
  expect(await rulesOf(version, event(0, type))).toEqual([])
  expect(await rulesOf(version - 1, event(0, type))).toEqual(['S1'])
})

test('only format v4 has side sessions', async () => {
  expect((await read(headerLine(4, { origin: 'side' }))).ok).toBe(true)
  await expect(read(headerLine(3, { origin: 'side' }))).rejects.toMatchObject({ rule: 'F7' })
})

test("an inbox event's messages are looked for only in object data", async () => {
  expect(await rulesOf(4, event(0, 'agent/inbox/spliced', null))).toEqual(['P1'])
  expect(await rulesOf(4, event(0, 'agent/inbox/spliced', {}))).toEqual(['R1'])
})

describe('subagent entries of version 3', () => {
  const child = { version: 3, childId: 'c', childCreatedAt: 1, mode: 'continuable', label: 'l', name: 'n' }
  const name = { version: 3, childId: 'c', kind: 'name', name: 'n' }
  test.for([
    ['a named child', [child], []],
    ['a named external child', [{ ...child, mode: 'external', label: undefined }], []],
    ['a bare name', [name], []],
    ['a child with no name', [{ ...child, name: undefined }], ['R3']],
    ['a one-shot child', [{ ...child, mode: 'one-shot' }], ['R3']],
    ['a bare name of another version', [{ ...name, version: 2 }], ['R3']],
    ['a bare name for a listed child', [{ ...child, version: 0, name: undefined }, name], ['R3']],
  ])('%s', async ([, entries, rules]) => {
    const rows = entries.map((entry, seq) => event(seq, 'subagent/catalog', entry))
    expect(await rulesOf(4, ...rows)).toEqual(rules)
  })
})

describe('the turn events that DSH 0.1 converts as it loads', () => {
  const failure = { message: 'm', code: 'c' }
  test.for([
    { kind: 'completed' },
    { kind: 'disposed' },
    { kind: 'aborted' },
    { kind: 'aborted', reason: { kind: 'user' } },
    { kind: 'error', error: failure },
    { kind: 'error', step: 0, failure },
    { kind: 'error', step: 1, message: 'm' },
    { kind: 'of-a-plugin', more: 1 },
  ])('a turn may end with %j', async (reason) => {
    expect(await rulesOf(0, event(0, 'turn/end', { turn: 1, reason }))).toEqual([])
  })

  test.for([
    { turn: 1 },
    { turn: 1, reason: 'completed' },
    { turn: 1, reason: { kind: 'completed' }, by: 'a plugin' },
    { turn: 1, reason: { kind: 'completed', by: 'a plugin' } },
    { turn: 1, reason: { kind: 'aborted', by: 'a plugin' } },
    { turn: 1, reason: { kind: 'error', message: 'm' } },
    { turn: 1, reason: { kind: 'error', step: 1, failure: {} } },
  ])('v0 refuses a turn/end of %j, and v4 opens it', async (data) => {
    const rows = [event(0, 'turn/start', { turn: 1 }), event(1, 'turn/end', data)]
    expect([await rulesOf(0, ...rows), await rulesOf(4, ...rows)]).toEqual([['S13'], []])
  })

  test('a trigger needs a kind', async () => {
    expect(await rulesOf(0, event(0, 'turn/start', { turn: 1, trigger: { kind: 'message' } }))).toEqual([])
    expect(await rulesOf(0, event(0, 'turn/start', { turn: 1, trigger: {} }))).toEqual(['S13'])
  })
})

test("format v3 offloads the images inside a tool result's wrapper", async () => {
  const image = (attachmentId) => ({ type: 'image', attachment: { attachmentId } })
  const result = (...content) => ({
    id: 'r',
    role: 'user',
    source: { kind: 'tool', callId: 'c' },
    content: [{ type: 'tool-result', toolCallId: 'c', content }],
  })
  const offload = (seq) => event(seq, 'image/offload', { targets: [{ seq: 0, imageIndexes: [1] }] })
  const stored = {
    ...event(0, 'tool/result', { message: result(image('a'), image('b')) }),
    surfaceOp: 'append',
  }
  const file = (...rows) => Buffer.from(headerLine(3) + lines(stored, ...rows))

  const { surface } = await loadLog(file(offload(1)))
  expect(deriveMessages(surface)).toEqual([result(image('a'), { ...image('b'), offloaded: true })])
  expect((await checkLog(file(offload(1)))).problems).toEqual([])
  expect((await checkLog(file(offload(1), offload(2)))).problems).toMatchObject([{ rule: 'B15', seq: 2 }])
})
