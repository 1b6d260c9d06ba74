import { describe, expect, test } from 'vitest'
import { messageOf } from '../../../src/log/index.ts'
import { History, planRecall, previewRecall } from '../../../src/recall/index.ts'
import { story } from '../../../src/testing/index.ts'

const rejected = (reason, more = {}) => ({ code: 'recall-rejected', details: { reason, ...more } })
const OPTIONS = { id: 'x', time: 0 }

describe.for([4, 3, 0] as const)('on v%i', (version) => {
  const twoTurns = () =>
    story(version)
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

  test('with no turn of its own, a request that needs copies is refused, and any other is not', () => {
    const told = twoTurns().turn('three').compact({ keep: 2 })
    expect(refusal(told, 'two', {}, { turn: undefined })).toMatchObject(rejected('needs-turn'))
    expect(refusal(told, 'three', {}, { turn: undefined })).toBeUndefined()
    expect(told.recall('three').plan({ undo: true }, { turn: undefined }).error).toMatchObject(
      rejected('needs-turn'),
    )
  })

  test('a plan for an open turn needs one in which nothing has happened', () => {
    const busy = { code: 'agent-busy', details: { reason: 'running' } }
    const opened = () => twoTurns().append({ type: 'turn/start', data: { turn: 3 } })
    const note = {
      id: 'note',
      role: 'user',
      content: [{ type: 'text', text: 'a' }],
      source: { kind: 'user' },
    }
    const inOpenTurn = (told) => refusal(told, 'two', {}, { turn: 'open' })
    expect(inOpenTurn(opened())).toBeUndefined()
    expect(inOpenTurn(twoTurns())).toMatchObject(busy)
    expect(inOpenTurn(opened().append({ type: 'step/start', data: { turn: 3, step: 1 } }))).toMatchObject(
      busy,
    )
    expect(
      inOpenTurn(opened().append({ type: 'user/message', data: note, surfaceOp: 'append' })),
    ).toMatchObject(busy)
    expect(
      inOpenTurn(opened().append({ type: 'compaction/start', data: { compactionId: 'c', turn: 3 } })),
    ).toMatchObject(busy)
  })

  test('a switch needs an attempt that is not the current one', () => {
    const told = twoTurns().recall('two').turn('three', { reply: 'hello' })
    const switchTo = (text) =>
      told.plan({ switch: true, messageId: messageOf(told.events[told.seqOf(text)]).id }).error
    expect(switchTo('two')).toBeUndefined()
    expect(switchTo('three')).toMatchObject(rejected('already-current'))
    expect(switchTo('hello')).toMatchObject({ code: 'message-not-found' })
  })

  test('a request that names a copy means its original', () => {
    const told = twoTurns().recall('two').undo()
    const copy = told.nodes.findLast(({ type }) => type === 'user/message')
    const targets = [{ boundary: copy.seq }, { messageId: copy.message.id }].map(
      (request) => told.plan(request).value.boundary,
    )
    expect(copy.seq).toBeGreaterThan(told.seqOf('two'))
    expect(targets).toEqual([told.seqOf('two'), told.seqOf('two')])
  })

  test('a request that has not seen the recall of a reply is stale too', () => {
    const told = twoTurns().turn('three', { reply: 'hello' })
    const lastNow = () => previewRecall(told.history, { boundary: told.seqOf('one') }).value.last
    const expectLast = lastNow()
    expect(refusal(told.recall('hello'), 'one', { expectLast })).toMatchObject({
      details: { last: lastNow() },
    })
    expect(refusal(told, 'one', { expectLast: lastNow() })).toBeUndefined()
    expect(refusal(told.undo().turn('four').recall('four'), 'one', { expectLast })).toBeUndefined()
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

test.for([1, 2])('format v%i is not written', (version) => {
  const history = new History({ version, id: 's', createdAt: 0 })
  expect(planRecall(history, { boundary: 0 }, OPTIONS).error).toMatchObject(rejected('unsupported-format'))
})
