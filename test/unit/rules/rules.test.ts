import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { checkUpgrade, replaceOp } from '../../../src/log/index.ts'
import { Rule } from '../../../src/log/rules/ids.ts'
import { Fold } from '../../../src/surface-fold/fold.ts'
import { story } from '../../../src/testing/index.ts'
import { recordedLogs, rowsOf, vectors } from '../../support/differential/logs.ts'
import { after, changed, copyOf, event, rulesOf } from './logs.ts'

test('each rule has an id of its own, and the manual names it', () => {
  const ids = Object.values(Rule)
  expect(new Set(ids).size).toBe(ids.length)
  const manual = ['load-rules', 'repair']
    .map((page) => readFileSync(`docs/${page}.md`, 'utf8'))
    .join('')
    .replaceAll('*', '')
  const ranges = [...manual.matchAll(/\b([A-Z])(\d+) to \1(\d+)/g)].flatMap(([, layer, from, to]) =>
    Array.from({ length: to - from + 1 }, (_, index) => `${layer}${Number(from) + index}`),
  )
  const named = new Set([...ranges, ...manual.match(/\w+/g)])
  expect(ids.filter((id) => !named.has(id))).toEqual([])
})

test.for([
  [[], 'turn 3 ends, but no turn is open'],
  [[event('turn/start', { turn: 2 })], 'turn 3 ends, but turn 2 is open with no step'],
] as const)('a misplaced event is told what is open (%#)', ([drafts, message]) => {
  const ending = event('turn/end', { turn: 3, reason: { kind: 'completed' } })
  expect(after(4, ...drafts, ending).problems).toMatchObject([{ rule: 'R12', message }])
})

describe('every problem', () => {
  test('is reported, and none puts the sound events behind it in the wrong', () => {
    const turn = (number) => [
      event('turn/start', { turn: number }),
      event('turn/end', { turn: number, reason: { kind: 'completed' } }),
    ]
    const fold = after(4, event('own/type', {}), ...turn(5), ...turn(6), event('plan/mode', {}), ...turn(6))
    const first = fold.eventCount - 8
    expect(fold.problems.map(({ rule, seq }) => [rule, seq - first])).toEqual([
      ['R11', 1],
      ['R11', 6],
      ['S1', 0],
      ['P1', 5],
    ])
  })

  test('of the upgrade is a warning, behind the errors of the format itself', () => {
    const { problems, upgrades } = after(
      0,
      event('permission/preset', { preset: 'p', origin: 'o' }),
      event('own/type', {}),
    )
    expect(upgrades).toBe(false)
    expect(problems.map(({ rule, severity, stage }) => [rule, severity, stage])).toEqual([
      ['S1', 'error', undefined],
      ['M2', 'warning', 'upgrade'],
      ['M1', 'warning', 'upgrade'],
    ])
  })

  test('is said once, even if both the format and the upgrade have it', () => {
    const fold = after(3, event('own/type', {}))
    expect([rulesOf(fold), fold.upgrades]).toEqual([['S1'], false])
  })

  test('up to a thousand of a layer', () => {
    expect(after(4, ...Array(1001).fill(event('own/type', {}))).problems).toHaveLength(1000)
  })
})

describe("DSH 0.2's state", () => {
  const titled = (title) => event('session/title', { title, messageSeqs: [], source: { kind: 'user' } })
  const todos = event('todo/write', { todos: [{ content: 'c', status: 'done' }] })
  const queued = (start, ...ids) =>
    event('agent/inbox/spliced', {
      target: 'next-step',
      start,
      inserted: ids.map((id) => ({ id, role: 'user', content: [], source: { kind: 'user' } })),
    })

  test.for([
    ['an empty title', [titled('')], ['P1']],
    ['an empty title that a later one replaces', [titled(''), titled('t')], []],
    ['an unknown status of a to-do', [todos], ['P1']],
    ['the same, once a turn has cleared the list', [todos, event('turn/start', { turn: 2 })], []],
    ['a relative working directory', [event('working-directory/change', { cwd: 'a/b' })], ['P1']],
    ['a working directory on Windows', [event('working-directory/change', { cwd: 'C:\\a' })], []],
    ['a splice past the end of its queue', [queued(1, 'a')], ['H6']],
    ['a message that waits twice', [queued(0, 'a'), queued(1, 'b'), queued(0, 'a')], ['H6']],
  ] as const)('%s', ([, drafts, rules]) => {
    expect(rulesOf(after(4, ...drafts))).toEqual(rules)
  })

  test('is only a matter of the upgrade to an older format', () => {
    expect(after(3, titled('')).problems).toMatchObject([
      { rule: 'P1', severity: 'warning', stage: 'upgrade' },
    ])
  })

  test('a price for another range is the fault of the price', () => {
    const { header, events } = copyOf(story(4).turn('one').turn('two').recall('two'))
    const price = events.find(({ type }) => type === 'compaction/prune')
    const { start } = price.data.shadowedRange
    Object.assign(price.data, { shadowedRange: { start, end: start }, shadowedSeqs: [start] })
    const fold = new Fold(header)
    for (const each of events) fold.accept(each, each.seq + 2)
    expect(fold.problems).toMatchObject([{ rule: 'H2', seq: price.seq, line: price.seq + 2 }])
  })
})

describe('what is tried out', () => {
  const isPlain = ({ lines }) =>
    lines.slice(1).every((row, seq) => row.seq === seq && !row.sourceEventSeqs?.some?.(Array.isArray))
  const logs = [
    ...vectors.filter(
      (vector) =>
        ((vector.ok && vector.keptEvents === undefined) || /^[RPH]/.test(vector.rule)) && isPlain(vector),
    ),
    ...[4, 3]
      .flatMap(recordedLogs)
      .map(({ name, text }) => ({ name, lines: rowsOf(text) }))
      .filter(isPlain),
  ]

  test('gets the verdict that it would get in the log, wherever the log is split, and leaves no trace', () => {
    expect(logs.length).toBeGreaterThan(100)
    for (const { name, lines } of logs) {
      const [{ type: _, ...header }, ...events] = lines
      const [first] = new Fold(header, events).problems
      const fold = new Fold(header)
      for (const next of events.slice(0, (first?.seq ?? events.length) + 1)) {
        const found = fold.checkAppend(events.slice(next.seq))
        expect([found?.rule, found?.seq], `${name} from seq ${next.seq}`).toEqual([first?.rule, first?.seq])
        fold.accept(next)
      }
    }
  })

  test('is not blamed for the log before it', () => {
    expect(
      after(4, event('own/type', {}), event('plan/mode', {})).checkAppend([event('turn/start', { turn: 2 })]),
    ).toBeUndefined()
  })

  test('must not cite a stream chunk of the log before it', () => {
    const { header, events } = story(0).turn('one')
    const { seq } = events.find(({ type }) => type === 'assistant/chunk')
    const data = { id: 'u', role: 'user', content: [], source: { kind: 'user' } }
    const cites = (cited) => [{ type: 'user/message', data, surfaceOp: 'append', sourceEventSeqs: [cited] }]
    const fold = new Fold(header, events)
    expect([seq - 1, seq].map((cited) => fold.checkAppend(cites(cited))?.rule)).toEqual([undefined, 'M6'])
  })
})

describe('the upgrade', () => {
  const start = (turn) => event('turn/start', { turn })
  const data = { id: 'q', role: 'user', content: [], source: { kind: 'user' } }
  const queued = (target) => event('agent/inbox/spliced', { target, start: 0, inserted: [data] })
  const prompt = (system) =>
    event('request/header', { header: { config: { provider: 'p', model: 'm' }, system }, reason: 'change' })
  const step = event('step/start', { turn: 2, step: 1 })

  test.for([
    ['ends a turn that was left open before a queued prompt', [start(2), queued('next-turn'), start(3)], []],
    ['but not before a steering message', [start(2), queued('next-step'), start(3)], ['M10']],
    ['nor one with an open step', [start(2), step, queued('next-turn'), start(3)], ['M10']],
    ['nor if a number is skipped', [start(2), queued('next-turn'), start(4)], ['M10']],
    ['takes a new system prompt in a step', [start(2), step, prompt('new')], []],
    ['but not outside one', [start(2), prompt('new')], ['M7']],
  ] as const)('%s', ([, drafts, rules]) => {
    expect(rulesOf(after(0, ...drafts))).toEqual(rules)
  })

  test.for([0, 3])('of v%i wants a reply to agree with its stream', (version) => {
    const rulesWith = (change) => rulesOf(changed(version, 'assistant/message', change).fold)
    expect(rulesWith(() => {})).toEqual([])
    expect(rulesWith(({ message }) => message.content.push({ type: 'text', text: '!' }))).toEqual(['M12'])
    expect(rulesWith((reply) => (reply.usage = { inputTokens: 12_345, outputTokens: 1 }))).toEqual(['M12'])
    expect(rulesWith(({ message }) => (message.source.replayState = {}))).toEqual(['M12'])
  })

  test.for([
    [0, { isSeeded: false }, 'M2'],
    [0, { id: '' }, 'M11'],
    [3, { id: '' }, 'M11'],
  ])('of v%i refuses a header with %j', ([version, keys, rule]) => {
    expect(new Fold({ ...story(version).header, ...keys }).problems).toMatchObject([{ rule, line: 1 }])
  })

  test('can be asked about with no fold', () => {
    const { header, events } = copyOf(story(0).turn('one'))
    events[0].data.own = 1
    expect(checkUpgrade(header, events)).toMatchObject([{ rule: 'M2', seq: 0, stage: 'upgrade' }])
  })

  test('wants a fork to hold all that it inherited', () => {
    const { header, events } = story(0).turn('one')
    const problemsAt = (seedLength) => new Fold({ ...header, seedLength }, events).problems
    expect(problemsAt(events.length)).toEqual([])
    expect(problemsAt(events.length + 1)).toMatchObject([
      { rule: 'D7', line: 1, path: ['seedLength'], fallback: events.length },
    ])
  })
})

describe('the DSH of an older format refuses', () => {
  const data = { id: 'u', role: 'user', content: [], source: { kind: 'user' } }
  const errorsOf = ({ problems }) =>
    rulesOf({ problems: problems.filter(({ severity }) => severity === 'error') })

  test.for([0, 3])('a replacement that does not fit, in v%i', (version) => {
    const { nodes, format, eventCount } = after(version)
    const { seq } = nodes.toArray().at(-1)
    const replacing = (end, cited) => ({
      surfaceOp: replaceOp(format, { start: seq, end }),
      sourceEventSeqs: [cited],
    })
    const first = (keys) => errorsOf(after(version, { ...event('user/message', data), ...keys }))[0]
    expect(first(replacing(seq, seq))).toBeUndefined()
    expect(first({})).toBe('S5')
    expect(first(replacing(eventCount, seq))).toBe('S7')
    expect(first(replacing(seq + 1, seq))).toBe('B7')
    expect(first(replacing(seq, 0))).toBe('B8')
  })

  test.for([
    ['request/header', (request) => (request.reason = 'whim'), 'B4'],
    ['assistant/message', (reply) => (reply.turn = '1'), 'B5'],
    ['system/message', ({ message }) => (message.own = 1), 'A12'],
  ])('a malformed %s in v3', ([type, change, rule]) => {
    expect(errorsOf(changed(3, type, change).fold)).toEqual([rule])
  })
})
