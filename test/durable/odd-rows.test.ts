/** On format v0, DSH's own loader judges rows that no DSH of today writes. */
import { readFileSync, writeFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { verifyLog } from '../../src/offline/index.ts'
import { histories } from '../../src/testing/index.ts'
import { judge } from '../support/dsh/judge.ts'
import { loadPublished } from '../support/dsh/published.ts'
import { oddValues, withOddValues } from '../support/odd-values.ts'
import { runs } from '../support/property.ts'
import { TURN, event, header, headerLine, lines, say } from '../unit/log/rows.ts'
import { StoredLog } from './stored-log.ts'

async function verdictsOn(stored, text) {
  const { root, path } = new StoredLog(stored, 'plain')
  writeFileSync(path, text)
  const { ok, problems } = await verifyLog(path, { root })
  const ours = ok || problems[0].message
  const theirs = await loadPublished(root, stored.id, { compression: 'none' }).then(
    () => true,
    (error) => error.message,
  )
  return { ours, theirs }
}

const { content, source } = say(4).data
const steering = (data) => ({ ...event(4, 'steering/message', data), surfaceOp: 'append' })
const failedTurn = (failure) => event(4, 'turn/end', { turn: 2, reason: { kind: 'error', step: 1, failure } })

test.for([
  ['a last line that is a number', true, '7\n'],
  ['a last line that is null', false, 'null\n'],
  ['null behind a torn line', false, '{"ty\n null\r\n'],
  ['null with no line end', true, 'null'],
  ['a bare steering message', true, steering({ turn: 1, content, source })],
  ['a wrapped steering message', true, steering({ turn: 1, message: say(4).data })],
  ['a steering message with no turn', false, steering({ content, source })],
  ['a steering message with an extra key', false, steering({ turn: 1, content, source, by: 'me' })],
  ['a wrapped steering message with an extra key', false, steering({ turn: 1, message: say(4).data, by: 1 })],
  [
    'an ignorable steering event with no data',
    false,
    { ...event(4, 'steering/message', 0), ignorable: true },
  ],
  ['an ignorable mode/set', false, { ...event(4, 'mode/set'), ignorable: true }],
  ['an ignorable request/header-delta', false, { ...event(4, 'request/header-delta'), ignorable: true }],
  ['an early failure with a status', true, failedTurn({ message: 'm', code: 'c', status: 500 })],
  ['an early failure with a status in words', false, failedTurn({ message: 'm', code: 'c', status: 'bad' })],
  ['an early failure with an extra key', false, failedTurn({ message: 'm', code: 'c', by: 'me' })],
])('%s gets the same verdict from us and from DSH', async ([, opens, row]) => {
  const { ours, theirs } = await verdictsOn(header(0), headerLine(0) + lines(...TURN, row))
  expect([ours === true, theirs === true]).toEqual([opens, opens])
})

test('with any value in any place, we open exactly the logs that DSH does', async () => {
  const scripts = histories({ versions: [0], maxMoves: 3 })
  const property = fc.asyncProperty(scripts, oddValues(1), async (script, edits) => {
    const story = script.play()
    const { ours, theirs } = await verdictsOn(story.header, withOddValues(story, edits))
    expect(ours === true, `${ours}; ${theirs}`).toBe(theirs === true)
  })
  await fc.assert(property, runs(200))
})

const splice = (more) => ({ target: 'next-turn', start: 0, inserted: [], ...more })
const queued = splice({ inserted: [say(0).data] })

test.for([
  ['a prompt that is queued, claimed and queued again', true, [queued, splice({ removedCount: 1 }), queued]],
  ['a prompt that is edited in its place', true, [queued, { ...queued, removedCount: 1 }]],
  ['a claim on an empty queue', false, [splice({ removedCount: 1 })]],
  ["a fork's claim on its parent's prompt", true, [queued, splice({ removedCount: 1 })], { seedLength: 1 }],
  ["a fault in a fork's seed", false, [splice({ removedCount: 1 })], { seedLength: 1 }],
  ['a start past the end', false, [{ ...queued, start: 1 }]],
  ['a negative start', false, [{ ...queued, start: -1 }]],
  ['one id twice in a queue', false, [queued, queued]],
  ['one id in both queues', false, [queued, { ...queued, target: 'next-step' }]],
  ['an unknown queue', false, [splice({ target: 'later' })]],
  ['no list of messages', false, [splice({ inserted: undefined })]],
])('%s gets the same verdict from us and from DSH 0.2', async ([, opens, splices, fork]) => {
  const file = new StoredLog(header(0, fork), 'plain')
  file.append(splices.map((data, seq) => event(seq, 'agent/inbox/spliced', data)))
  const { ok, upgrades } = await verifyLog(file.path)
  const theirs = await judge(readFileSync(file.path))
  expect({ ok, ours: upgrades, theirs: theirs.ok }).toEqual({ ok: true, ours: opens, theirs: opens })
})
