import { expect, test } from 'vitest'
import { mayChangeFiles, sideEffectsOf } from '../../../src/recall/plan/side-effects.ts'

const called = (name, input) => ({
  type: 'tool/call',
  data: { callId: 'c', name, arguments: JSON.stringify(input) },
})
const result = (isError, rest = {}) => ({
  type: 'tool/result',
  surfaceOp: 'append',
  data: { message: { role: 'tool', content: [], isError, source: { kind: 'tool', callId: 'c' } }, ...rest },
})
const asked = { type: 'approval/asked', data: { id: 'a', callId: 'c' } }
const decided = (outcome) => ({ type: 'approval/decided', data: { id: 'a', outcome } })
const failure = (code) => result(true, { error: { code } })

test.each([
  ['still runs', [], true],
  ['has ended', [result(false)], true],
  ['was stopped', [failure('ABORTED')], true],
  ['ran out of time', [failure('TOOL_TIMEOUT')], true],
  ['was cut off by a crash', [failure('TOOL_OUTCOME_UNKNOWN')], true],
  ['was approved', [asked, decided('allowed-once')], true],
  ['was refused', [result(true)], false],
  ['was stopped before its start', [failure('ABORTED_BEFORE_DISPATCH')], false],
  ['waits for approval', [asked], false],
  ['was stopped while it waited for approval', [asked, decided('cancelled'), failure('ABORTED')], false],
])('a command that %s', (_, after, ran) => {
  const events = [called('bash', { command: 'make' }), ...after]
  expect(sideEffectsOf(events).commands).toEqual(ran ? ['make'] : [])
  expect(mayChangeFiles(events)).toBe(ran)
})

test.each([
  ['/home/app/src/a.ts', 'src/a.ts'],
  ['/home/apple/a.ts', '/home/apple/a.ts'],
])('a file written at %s is named from the session’s folder', (path, shown) => {
  const events = [called('write', { file_path: 'a.ts' }), result(false, { meta: { path } })]
  expect(sideEffectsOf(events, '/home/app').files).toEqual([shown])
})

test.each([
  ['write', { file_path: 'a' }, true],
  ['subagent_fork', {}, true],
  ['workflow', {}, true],
  ['run_code', {}, true],
  ['spawn_teammate', {}, true],
  ['mcp__files__write_file', { path: 'a' }, true],
  ['mcp__editor__run', { command: 'view' }, true],
  ['grep', {}, false],
  ['read', { file_path: 'a' }, false],
  ['str_replace_editor', { command: 'view', path: 'a' }, false],
  ['todo_write', {}, false],
])('whether %s %j may change files', (name, input, expected) => {
  expect(mayChangeFiles([called(name, input), result(false)])).toBe(expected)
})

test.each([
  ['has failed, perhaps halfway', [result(true)], true],
  ['does not exist', [failure('UNKNOWN_TOOL')], false],
  ['was not approved', [asked, decided('rejected'), result(true)], false],
])('whether a tool that we do not know may have changed files if it %s', (_, after, expected) => {
  expect(mayChangeFiles([called('mcp__files__move', {}), ...after])).toBe(expected)
})
