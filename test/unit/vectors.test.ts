import { expect, test } from 'vitest'
import { LogError } from '../../src/log/index.ts'
import { checkLog, deriveMessages, loadLog } from '../../src/surface-fold/index.ts'
import { textOf, vectors } from '../support/differential/logs.ts'

function load({ lines }, using = loadLog) {
  // DSH gave its verdicts on these lines as the content of a file named session.v4.jsonl.
  return using(Buffer.from(textOf(lines)), { version: 4 })
}

test('all vectors are there', () => {
  expect(vectors).toHaveLength(285)
})

test.for(vectors.filter(({ ok }) => ok))('opens $name', async (vector) => {
  const log = await load(vector)
  expect(log.problems.filter(({ severity }) => severity === 'error')).toEqual([])
  expect(log.eventCount).toBe(vector.keptEvents ?? vector.lines.length - 1)
  expect(log.surface.nodes.map(({ seq }) => seq)).toEqual(vector.nodes)
  expect(deriveMessages(log.surface).map(({ id }) => id)).toEqual(vector.messageIds)
})

test.for(vectors.filter(({ ok }) => !ok))('refuses $name by rule $rule', async (vector) => {
  const refusal = await load(vector).then(
    (log) => (log.ok ? undefined : log.problems[0]),
    (error) => (error instanceof LogError ? error : Promise.reject(error)),
  )
  expect(refusal?.rule).toBe(vector.rule)
})

test('a check that keeps no text finds the same problems', async () => {
  const problemsBy = (using) =>
    Promise.all(vectors.map((vector) => load(vector, using).then(({ problems }) => problems, String)))
  expect(await problemsBy(checkLog)).toEqual(await problemsBy(loadLog))
})
