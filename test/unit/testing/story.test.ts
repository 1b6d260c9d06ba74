import { expect, test } from 'vitest'
import { assertSurvives, story } from '../../../src/testing/index.ts'

const types = ({ events }) => events.map(({ type }) => type).join(' ')

test("a first turn has the events of DSH's loop, in its order", () => {
  expect(types(story(4).turn('hi', { tools: [{}] }))).toBe(
    'agent/inbox/spliced turn/start agent/inbox/spliced ' +
      'step/start system/message user/message user/message session/title request/header request/context ' +
      'assistant/message tool/call tool/result step/end step/start assistant/message step/end turn/end',
  )
})

test('on v0 a reply cites its chunks, which spell its text', () => {
  const told = story(0).turn('hi', { reply: 'Hello there.' })
  const chunks = told.events[told.seqOf('Hello there.')].sourceEventSeqs.map(
    (seq) => told.events[seq].data.chunk,
  )
  expect(chunks.filter(({ type }) => type === 'text-delta').map(({ text }) => text)).toEqual([
    'Hell',
    'o th',
    'ere.',
  ])
})

test('a fork leaves its parent as it was', () => {
  const parent = story().turn('one')
  const before = types(parent)
  expect(parent.fork().turn('two').header).toMatchObject({ parentSession: 'story', isSeeded: true })
  expect(types(parent)).toBe(before)
})

test.for([
  ['a text that nobody said', () => story().turn('one').recall('two'), 'No message has the text "two"'],
  ['a refused recall', () => story().turn('one').recall('one').recall('one'), 'already removed'],
  ['a turn inside a turn', () => story().turn('one', { end: 'open' }).turn('two'), 'Call restart() first'],
  ['a v0 fork inside a turn', () => story(0).turn('one').fork(4), 'cannot fork inside a turn'],
  [
    'an edit inside a summary',
    () => story().turn('one').compact().edit('one', 'x'),
    'no prompt on the surface',
  ],
])('%s throws', ([, tell, message]) => {
  expect(tell).toThrow(message)
})

test('a copy goes on as its story would', () => {
  const told = story().turn('one', { tools: [{}] })
  const copy = told.copy().turn('two', { prune: true })
  expect(copy.events).toEqual(told.turn('two', { prune: true }).events)
})

const start = { type: 'turn/start', data: { turn: 2 } }
const end = { type: 'turn/end', data: { turn: 2, reason: { kind: 'completed' } } }

test.for([
  ['that a plugin numbered, in a copy', () => story().turn('one').append(start, end).copy()],
  ['that a plugin left open', () => story().turn('one').append(start)],
])('a turn %s breaks the next one', async ([, tell]) => {
  await expect(assertSurvives(tell())).rejects.toMatchObject({ stage: 'the next turn', rule: 'R11' })
})

test('another plugin can change a prompt that an undo gave back', () => {
  const told = story().turn('one').turn('two').recall('two').undo().edit('two', 'three')
  expect(told.prompts.map(({ message }) => message.content[0].text)).toEqual(['one', 'three'])
})
