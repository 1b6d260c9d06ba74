import { expect, test } from 'vitest'
import { story } from '../../../src/testing/index.ts'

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
