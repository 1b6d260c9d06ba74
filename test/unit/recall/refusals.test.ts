import { describe, expect, test } from 'vitest'
import { History, planRecall, previewRecall } from '../../../src/recall/index.ts'
import { story } from '../../../src/testing/index.ts'

const rejected = (reason, more = {}) => ({ code: 'recall-rejected', details: { reason, ...more } })
const OPTIONS = { id: 'x', time: 0 }

describe.for([4, 0] as const)('on v%i', (version) => {
  const twoTurns = (options?) =>
    story(version, options)
      .turn('one', { tools: [{}] })
      .turn('two')
  const refusal = (told, target, more = {}, options = {}) =>
    told.plan({ boundary: told.seqOf(target), ...more }, options).error

  test('only a human message or a reply can be recalled', () => {
    const told = twoTurns().compact().turn('three').recall('three')
    const found = told.events.filter(({ seq }) => refusal(told, seq)?.code !== 'message-not-found')
    expect(found.map(({ data }) => (data.message ?? data).source.kind)).toEqual([
      'user',
      'model',
      'model',
      'user',
      'model',
      'user',
      'model',
    ])
    expect(refusal(told, 9999)).toMatchObject({ code: 'message-not-found' })
    expect(told.plan({ messageId: 'nobody' }).error).toMatchObject({ code: 'message-not-found' })
  })

  test('a message that is gone names who removed it', () => {
    expect(refusal(twoTurns().recall('one'), 'two')).toMatchObject({
      ...rejected('already-recalled'),
      message: expect.stringContaining('dsh-recall-kit'),
    })
    expect(refusal(twoTurns().rewind('two'), 'two').message).toContain('dsh-rewind')
    expect(refusal(twoTurns().deleteTurn('one'), 'one').message).toContain('dsh-delete-turn')
  })

  test('an undo needs a visible tombstone, and by default a recall', () => {
    const undo = (told, boundary?) => told.plan({ undo: true, boundary }).error
    expect(undo(twoTurns())).toMatchObject(rejected('nothing-to-undo'))
    expect(undo(twoTurns().recall('two').undo())).toMatchObject(rejected('nothing-to-undo'))
    const told = twoTurns().recall('two')
    const inner = told.nodes.at(-1).seq
    expect(undo(told, told.seqOf('one'))).toMatchObject(rejected('nothing-to-undo'))
    expect(undo(told, inner)).toBeUndefined()
    expect(undo(told.recall('one'), inner)).toMatchObject(rejected('nothing-to-undo'))
  })

  test('a request that has not seen the newest prompt is stale', () => {
    const told = twoTurns()
    const last = told.history.visibility.lastPrompt.id
    expect(refusal(told, 'one', { expectLast: last })).toBeUndefined()
    expect(refusal(told, 'one', { expectLast: null })).toMatchObject({
      code: 'history-changed',
      details: { last },
    })
    expect(refusal(told.turn('three'), 'one', { expectLast: last })).toMatchObject({
      code: 'history-changed',
    })
  })

  test('an open turn is busy until a restart closes it', () => {
    const told = twoTurns().turn('three', { tools: [{}], end: 'open' })
    expect(refusal(told, 'two')).toMatchObject({ code: 'agent-busy', details: { reason: 'running' } })
    expect(previewRecall(told.history, { boundary: told.seqOf('two') }).ok).toBe(true)
    expect(refusal(told.restart(), 'two')).toBeUndefined()
  })

  test('so is an open compaction', () => {
    const told = twoTurns().append({ type: 'compaction/start', data: { compactionId: 'c', turn: null } })
    expect(refusal(told, 'two')).toMatchObject({ code: 'agent-busy', details: { reason: 'compacting' } })
    expect(refusal(told.restart(), 'two')).toBeUndefined()
  })

  test('a message between a tool call and its result cannot be recalled', () => {
    const data = {
      id: 'between',
      role: 'user',
      content: [{ type: 'text', text: 'between' }],
      source: { kind: 'user' },
    }
    const told = twoTurns()
      .turn('three', { tools: [{}], end: 'open' })
      .append({ type: 'user/message', data, surfaceOp: 'append' })
      .restart()
    expect(refusal(told, 'between')).toMatchObject(rejected('splits-tool-call'))
    expect(refusal(told, 'three')).toBeUndefined()
  })

  test("a carry past DSH's compaction threshold is too large, and a recall with no carry never is", () => {
    const told = story(version, { contextWindow: 1000 }).turn('long '.repeat(700)).turn('two')
    expect(refusal(told, 'two')).toBeUndefined()
    expect(refusal(told.compact(), 'two')).toMatchObject(rejected('too-large', { limit: 800 }))
    expect(refusal(told, 'two', {}, { tokenLimit: 2000 })).toBeUndefined()
    expect(refusal(told, 'two', {}, { tokenLimit: 2000, measuredTokens: 1500 })).toMatchObject(
      rejected('too-large'),
    )
  })

  test('events that would break a load rule are not handed out', () => {
    expect(refusal(twoTurns(), 'two', {}, { time: 0.5 })).toMatchObject(
      rejected('breaks-load-rule', { rule: 'D3' }),
    )
  })

  test('an event type that we do not know blocks nothing', () => {
    expect(refusal(twoTurns().append({ type: 'future/event', data: {} }), 'two')).toBeUndefined()
  })
})

test.for([1, 2, 3])('format v%i is not written', (version) => {
  const history = new History({ version, id: 's', createdAt: 0 })
  expect(planRecall(history, { boundary: 0 }, OPTIONS).error).toMatchObject(rejected('unsupported-format'))
})
