import { describe, expect, test } from 'vitest'
import { encodeLog, formatOf, replaceOp } from '../../src/log/index.ts'
import {
  Fold,
  checkLog,
  deriveMessages,
  emptySurface,
  evolve,
  foldSurface,
  loadLog,
  rebuild,
} from '../../src/surface-fold/index.ts'
import { story } from '../../src/testing/index.ts'
import { TURN, event, header, headerLine, lines, read, say } from './log/rows.ts'

const seqsOf = ({ nodes }) => nodes.map(({ seq }) => seq)
const bytesOf = ({ header, events }) => encodeLog(header, events, 'plain')
const over = (row, [start, end], sourceEventSeqs, version = 3) => ({
  ...row,
  surfaceOp: replaceOp(formatOf({ version }), { start, end }),
  sourceEventSeqs,
})
const holding = (type, seq, message) => ({ ...say(seq), type, data: { turn: 1, step: 1, message } })
const system = (seq) => holding('system/message', seq, { ...say(seq).data, role: 'system' })
const result = (seq, block = {}) =>
  holding('tool/result', seq, {
    id: 'result',
    role: 'user',
    source: { kind: 'tool', callId: 'c' },
    content: [{ type: 'tool-result', toolCallId: 'c', content: [], ...block }],
  })
const IMAGE = { type: 'image', attachment: {} }
const offload = (targets) => event(9, 'image/offload', { targets })

describe.each([
  ['evolve', (version, events) => events.reduce(evolve, emptySurface(version))],
  ['foldSurface', foldSurface],
])('%s', (_, fold) => {
  const start = [system(0), say(1), say(2), result(3), say(4)]

  test.for([
    { name: 'a seq that is a node already', row: say(1), rule: 'D5' },
    { name: 'a range that starts at no node', row: over(say(9), [7, 2], [1, 2]), rule: 'B7' },
    { name: 'a range that ends at no node', row: over(say(9), [1, 7], [1, 2]), rule: 'B7' },
    { name: 'a range that runs backwards', row: over(say(9), [2, 1], [1, 2]), rule: 'B7' },
    { name: 'a replaced node that is not cited', row: over(say(9), [1, 2], [1]), rule: 'B8' },
    { name: 'a result over a prompt', row: over(result(9), [2, 2], [2]), rule: 'B9' },
    { name: 'a result over two nodes', row: over(result(9), [3, 4], [3, 4]), rule: 'B9' },
    {
      name: 'a result that turns to an error',
      row: over(result(9, { isError: true }), [3, 3], [3]),
      rule: 'B10',
    },
    { name: 'a prompt over the system prompt', row: over(say(9), [0, 0], [0]), rule: 'B11' },
    { name: 'a system prompt over more than the old one', row: over(system(9), [0, 1], [0, 1]), rule: 'B11' },
  ])('refuses $name', ({ row, rule }) => {
    expect(() => fold(3, [...start, row])).toThrow(expect.objectContaining({ rule }))
  })

  test.for([
    { targets: 'all', rule: 'B13' },
    { targets: [{ seq: 0, imageIndexes: [0], more: 1 }], rule: 'B13' },
    { targets: [{ seq: '0', imageIndexes: [0] }], rule: 'B13' },
    { targets: [{ seq: 0, imageIndexes: '0' }], rule: 'B13' },
    { targets: [{ seq: 0, imageIndexes: [1, 0] }], rule: 'B15' },
    { targets: [{ seq: 0, imageIndexes: [0, 0] }], rule: 'B15' },
    { targets: [{ seq: 0, imageIndexes: ['0'] }], rule: 'B15' },
  ])('refuses to offload $targets', ({ targets, rule }) => {
    const pictures = { ...say(0), data: { ...say(0).data, content: [IMAGE, IMAGE] } }
    expect(() => fold(4, [pictures, offload(targets)])).toThrow(expect.objectContaining({ rule }))
  })

  test('offloads just the image that is named, and takes no other key', () => {
    const pictures = { ...say(0), data: { ...say(0).data, content: [IMAGE, IMAGE] } }
    const second = offload([{ seq: 0, imageIndexes: [1] }])
    expect(fold(4, [pictures, second]).nodes[0].message.content).toEqual([
      IMAGE,
      { ...IMAGE, offloaded: true },
    ])
    expect(() => fold(4, [pictures, { ...second, data: { ...second.data, more: 1 } }])).toThrow(/B13/)
  })

  test('freezes the surface down to its blocks', () => {
    expect(Object.isFrozen(fold(4, [say(0)]).nodes[0].message.content[0])).toBe(true)
  })
})

test('a tool result with no content is still sent', () => {
  const empty = holding('tool/result', 0, { ...result(0).data.message, role: 'tool', content: [] })
  expect(deriveMessages(foldSurface(4, [empty]))).toHaveLength(1)
})

describe('a replacement that does not fit', () => {
  // The surface is 0, 5, 2, 3, 4, so its seqs do not ascend.
  const start = [system(0), say(1), say(2), say(3), say(4), over(say(5), [1, 1], [1])]

  test.for([
    { name: 'whose first node is lost', row: over(say(9), [7, 4], [7, 3, 4]), nodes: [0, 5, 2, 9] },
    { name: 'whose last node is lost', row: over(say(9), [5, 7], [2, 3, 5, 7]), nodes: [0, 9, 4] },
    { name: 'that cites nothing', row: over(say(9), [2, 3]), nodes: [0, 5, 9, 4] },
    { name: 'that covers the system prompt', row: over(say(9), [0, 2], [0, 2, 5]), nodes: [0, 9, 3, 4] },
    { name: 'with none of its nodes left', row: over(say(9), [7, 8], [7, 8]), nodes: [0, 5, 2, 3, 4] },
    { name: 'with no message', row: over({ ...say(9), data: {} }, [2, 3], [2]), nodes: [0, 5, 2, 3, 4] },
  ])('and $name takes the place of what is there', ({ row, nodes }) => {
    const fold = new Fold(header(3), [...start, row])
    expect(seqsOf(fold.surface)).toEqual(nodes)
    expect(fold.problems).toContainEqual(expect.objectContaining({ seq: 9, severity: 'error', lost: true }))
  })
})

test('an event that had no effect on the surface is handed on without its surfaceOp', () => {
  const fold = new Fold(header(4))
  const rows = [
    over(say(0), [7, 7], [7]),
    { ...event(1, 'plan/mode', { active: true }), surfaceOp: 'append' },
  ]
  const folded = rows.map((row) => fold.accept(row).event)
  expect(folded.map(({ type, surfaceOp }) => [type, surfaceOp])).toEqual([
    ['malformed:user/message', undefined],
    ['plan/mode', undefined],
  ])
})

test('`at` gives the surface just after that seq', async () => {
  const log = headerLine(4) + lines(...TURN)
  const surfaces = await Promise.all([0, 1, 2, 3].map(async (at) => (await read(log, { at })).nodes))
  expect(surfaces).toEqual([[], [1], [1, 2], [1, 2]])
})

test('a resumed log has its closers only past its last stored event', async () => {
  const told = story(4).turn('Look', { tools: [{}], end: 'open' })
  const events = told.events.slice(0, told.events.findLastIndex(({ type }) => type === 'tool/call') + 1)
  const lastOf = async (at) =>
    (await loadLog(bytesOf({ header: told.header, events }), { at, resume: true })).nodes.at(-1).type
  expect([await lastOf(events.length - 1), await lastOf(events.length)]).toEqual([
    'assistant/message',
    'tool/result',
  ])
})

test('packed chunks leave the fold where the chunks themselves would', async () => {
  const { header, events } = story(0, { deltaLength: 1 }).turn('Say something')
  const end = events.findLastIndex(({ data }) => data.chunk?.type === 'text-delta') + 1
  let fold
  const observe = (_, loading) => ((fold = loading), () => {})
  await loadLog(bytesOf({ header, events: events.slice(0, end) }), { observe })
  expect(fold.closers()).toEqual(new Fold(header, events.slice(0, end)).closers())
  expect(fold.closers()[0]).toMatchObject({ seq: end, time: events[end - 1].time })
})

describe('the verdict on the upgrade', () => {
  const text = (version) => bytesOf(story(version, { deltaLength: 1 }).turn('one')).toString()
  const upgradesOf = async (log, upgrade = true) => (await checkLog(Buffer.from(log), { upgrade })).upgrades

  test('is given only on request, and only for an older format', async () => {
    const verdicts = [upgradesOf(text(0)), upgradesOf(text(0), false), upgradesOf(text(4))]
    expect(await Promise.all(verdicts)).toEqual([true, undefined, undefined])
  })

  test('is no if packed chunks stand outside their step', async () => {
    expect(await upgradesOf(text(0).replace('"step":1,"index"', '"step":2,"index"'))).toBe(false)
  })

  test('is no if the bytes are at fault', async () => {
    expect(await upgradesOf(`\uFEFF${text(0)}\n`)).toBe(false)
  })

  test('does not repeat an error', () => {
    const { problems } = new Fold(header(3), [{ ...say(0), surfaceOp: 'append', sourceEventSeqs: [] }])
    expect(new Set(problems.map(({ rule }) => rule)).size).toBe(problems.length)
    expect(problems[0].severity).toBe('error')
  })
})

test('checkAppend lets a log repeat what stops only its upgrade, but not an error', () => {
  const odd = (seq) => ({ ...say(seq), data: { ...say(seq).data, more: 1 } })
  const unknown = (seq) => event(seq, 'newer/thing')
  const { header, events } = story(0).turn('one')
  const [next, after] = [events.length, events.length + 1]
  const check = (before, row) => new Fold(header, [...events, before]).checkAppend([row])?.severity
  expect([
    check(say(next), odd(after)),
    check(odd(next), odd(after)),
    check(unknown(next), unknown(after)),
  ]).toEqual(['warning', undefined, 'error'])
})

test('the error that DSH reports comes before the warning of a torn tail', async () => {
  const log = headerLine(4) + lines(event(0, 'turn/start', { turn: 2 }), '{"type":')
  expect(await read(log)).toMatchObject({ ok: false, rules: ['R11', 'F10'] })
})

test.for([
  { events: [event(0, 'turn/start', { turn: 2 })], rule: 'R11' },
  { events: [say(1)], rule: 'D5' },
])('rebuild throws $rule, with its line', ({ events, rule }) => {
  const thrown = expect.objectContaining({
    rule,
    place: { line: 2, seq: events[0].seq },
    message: expect.not.stringContaining('drops'),
  })
  expect(() => rebuild(header(4), events)).toThrow(thrown)
})

test('checkLog keeps no text', async () => {
  const shadowed = []
  const observe = () => (_, change) => shadowed.push(...(change?.shadowed ?? []))
  await checkLog(
    bytesOf(
      story(4)
        .turn('secret', { tools: [{ output: 'secret' }] })
        .recall('secret'),
    ),
    { observe },
  )
  expect(shadowed.length).toBeGreaterThan(2)
  expect(JSON.stringify(shadowed)).not.toContain('secret')
})
