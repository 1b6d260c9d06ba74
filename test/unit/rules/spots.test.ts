/** A repair mends what a problem points at, so each has to name the right value. */
import { expect, test } from 'vitest'
import { formatOf } from '../../../src/log/index.ts'
import { problemOf } from '../../../src/log/rules/problem-of.ts'
import { recordedLogs, rowsOf } from '../../support/differential/logs.ts'
import { changed } from './logs.ts'

/** Sets one value in an event's data. The fold and `problemOf` must find the same problem. */
function problemWith(version, type, path, value) {
  const keys = path.split('.')
  const { fold, target } = changed(version, type, (data) => {
    const holder = keys.slice(0, -1).reduce((outer, key) => outer[key], data)
    if (value === undefined) delete holder[keys.at(-1)]
    else holder[keys.at(-1)] = value
  })
  const { severity: _, ...problem } = problemOf(target, fold.format)
  expect(fold.problems.find(({ seq }) => seq === target.seq)).toMatchObject(problem)
  return problem
}

test.for([
  [0, 'tool/call', 'origin', 1, 'M2', 'extra'],
  [0, 'request/context', 'model', undefined, 'M2', 'missing', 'unknown'],
  [0, 'request/context', 'contextWindow', 0, 'M11', 'extra', 1],
  [0, 'user/message', 'source.kind', 'own', 'M8', 'value'],
  [3, 'tool/result', 'message.content.0.content.0.text', null, 'M11', 'value', ''],
  [4, 'user/message', 'content.0.text', null, 'P1', 'value', ''],
  [4, 'user/message', 'id', undefined, 'S10', 'missing'],
  [4, 'assistant/message', 'message.id', '', 'S10', 'value'],
  [4, 'assistant/message', 'stream', undefined, 'B5', 'missing', []],
  [4, 'assistant/message', 'stream', [{ type: 'chunk', time0: 1, texts: [] }], 'P1', 'value', []],
  [4, 'request/context', 'contextWindow', 0, 'P1', 'extra', 1],
] as const)(
  'in v%i, %s with its %s as %j breaks %s there',
  ([version, type, path, value, rule, fault, fallback]) => {
    const problem = problemWith(version, type, path, value)
    expect([problem.rule, problem.fault, problem.fallback]).toEqual([rule, fault, fallback])
    expect(problem.path.join('.')).toBe(`data.${path}`)
  },
)

test.for([
  ['origin', 1, 'request/context has the extra key data.origin'],
  ['a\nb', 1, 'request/context has the extra key data."a\\nb"'],
  ['model', undefined, 'request/context lacks data.model'],
  ['contextWindow', 0, 'in request/context, data.contextWindow must be a whole number from 1, but is 0'],
])('the message for %j says what is wrong', ([path, value, message]) => {
  expect(problemWith(0, 'request/context', path, value).message).toBe(message)
})

test("a plugin's own key in its source breaks M3", () => {
  expect(problemWith(0, 'user/message', 'source', { kind: 'plugin', plugin: 'p', own: 1 })).toMatchObject({
    rule: 'M3',
    path: ['data', 'source', 'own'],
    fault: 'extra',
  })
})

test('the result of a call that never started is offered an id that the upgrade takes', () => {
  const withId = (id) =>
    changed(0, 'tool/result', (data) => {
      data.error = { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' }
      data.message.content[0].isError = true
      data.message.id = id
    }).fold.problems
  const problems = withId('own')
  expect(problems).toMatchObject([{ rule: 'M11', path: ['data', 'message', 'id'] }])
  expect(withId(problems[0].fallback)).toEqual([])
})

test.for([4, 3])('no recorded event of format v%i has a fault of its own', (version) => {
  const events = recordedLogs(version).flatMap(({ text }) => rowsOf(text).slice(1))
  expect(events.flatMap((each) => problemOf(each, formatOf({ version })) ?? [])).toEqual([])
})
