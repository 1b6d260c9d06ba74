import { describe, expect, test } from 'vitest'
import { replaceOp } from '../../../src/log/index.ts'
import { stamp } from '../../../src/log/events.ts'
import { Fold, checkAppend } from '../../../src/surface-fold/index.ts'
import { story } from '../../../src/testing/index.ts'
import { event, say } from './rows.ts'

const drafted = (events) => events.map(({ seq: _seq, time: _time, ...draft }) => draft)
const start = (turn) => ({ type: 'turn/start', data: { turn } })

describe.each([0, 4])('after a turn in format v%i', (version) => {
  const told = () => story(version).turn('one')
  const { header, events } = told()
  const second = told()
    .turn('two', { tools: [[{}, {}]] })
    .events.slice(events.length)
  const check = (drafts, log = events) => checkAppend({ header, events: log }, drafts)

  test('the next turn passes, as drafts or as events', () => {
    expect([check(second), check(drafted(second))]).toEqual([undefined, undefined])
  })

  test('a turn number that is used or skipped is refused', () => {
    expect([1, 2, 3].map((turn) => check([start(turn)])?.rule)).toEqual(['R11', undefined, 'R11'])
  })

  test('a step that ends before a call has its result is refused', () => {
    const result = second.findLastIndex(({ type }) => type === 'tool/result')
    const upToEnd = drafted(second.slice(0, result + 2)).toSpliced(result, 1)
    expect(check(upToEnd)).toMatchObject({ rule: 'R14', seq: events.length + result })
  })

  test('events that were numbered for another log are refused', () => {
    expect(check(stamp([start(2)], events.length + 1, 1))).toMatchObject({ rule: 'D5', seq: events.length })
  })

  test.each([undefined, NaN, -0, new Date(0)])('%s in the data is refused', (value) => {
    expect(check([{ type: 'plan/mode', data: { active: true, value } }])?.rule).toBe('L1')
  })

  test('a replacement sees the events before it in the same draft', () => {
    const seq = events.length
    const fold = new Fold(header, events)
    const over = { ...say(seq + 1), surfaceOp: replaceOp(fold.format, { start: seq, end: seq }) }
    expect(fold.checkAppend([say(seq), { ...over, sourceEventSeqs: [seq] }])).toBeUndefined()
    expect(fold.checkAppend([say(seq), { ...over, sourceEventSeqs: [0] }])).toMatchObject({ seq: seq + 1 })
  })

  test('an unknown type matters in the draft, and not in the log', () => {
    expect(check([{ type: 'newer/thing', data: {} }])?.rule).toBe('S1')
    const log = [...events, event(events.length, 'newer/thing')]
    expect([check([start(2)], log), check([start(1)], log)?.rule]).toEqual([undefined, 'R11'])
  })
})

test('a row that format v4 does not admit is refused', () => {
  const { header, events } = story(4).turn('one')
  const note = {
    type: 'user/message',
    surfaceOp: 'append',
    data: { ...say(0).data, source: { kind: 'plugin' } },
  }
  expect(new Fold(header, events).checkAppend([note])?.rule).toBe('A8')
})
