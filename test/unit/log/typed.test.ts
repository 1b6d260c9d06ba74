import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { typed } from '../../../src/log/index.ts'
import { histories } from '../../../src/testing/index.ts'
import { oddValues, withOddValues } from '../../support/odd-values.ts'
import { runs } from '../../support/property.ts'
import { event, say } from './rows.ts'

const stories = histories({ maxMoves: 6, otherPlugins: true })
const withContent = (content) => ({ ...say(0), data: { ...say(0).data, content } })

test('a well-formed event, and one of an unlisted type, is itself', () => {
  for (const given of [say(0), event(0, 'turn/start', { turn: 1 }), event(0, 'mine/note', 5)])
    expect(typed(given)).toBe(given)
  expect(typed(withContent([{ type: 'video' }])).data.content).toEqual([{ type: 'video' }])
})

test.each([
  ['turn/start', { turn: '1' }],
  ['turn/start', null],
  ['plan/mode', {}],
  ['user/message', { id: 'a', content: 'text', source: {} }],
  ['todo/write', { todos: [null] }],
])('%s with %j cannot be mistaken for its type', (type, data) => {
  expect(typed(event(0, type, data))).toEqual(event(0, `malformed:${type}`, data))
})

test('a message stays a message, whatever DSH lets through inside it', () => {
  const { data } = typed(withContent([null, { type: 'text', text: 5 }, { type: 'text', text: 'a' }]))
  expect(data.content.map(({ type }) => type)).toEqual(['malformed:block', 'malformed:block', 'text'])
  const reply = typed(event(0, 'assistant/message', { message: say(0).data, usage: 'much' }))
  expect(reply.data).toEqual({ turn: 0, step: 0, message: say(0).data })
})

test('typing changes nothing that is stored, and a second time nothing at all', async () => {
  const property = fc.property(stories, oddValues(8), (script, edits) => {
    for (const line of withOddValues(script.play(), edits).toString().split('\n').slice(1, -1)) {
      if (!line.startsWith('{')) continue
      const once = typed(JSON.parse(line))
      expect(JSON.stringify(once)).toBe(line)
      expect(typed(once)).toBe(once)
    }
  })
  await fc.assert(property, runs(100))
})
