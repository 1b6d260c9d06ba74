import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { LogError } from '../../src/log/index.ts'
import { checkLog, deriveMessages, loadLog } from '../../src/surface-fold/index.ts'

const vectors = readFileSync(new URL('../fixtures/v4-vectors.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))

const RULES_OF_LAYER = {
  header: /^F/,
  admission: /^A/,
  framing: /^D/,
  relationships: /^R/,
  stored: /^S/,
  session: /^(B|D5$)/,
}

function load({ lines }, using = loadLog) {
  const text = lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`).join('')
  // DSH gave its verdicts on these lines as the content of a file named session.v4.jsonl.
  return using(Buffer.from(text), { version: 4 })
}

test('all vectors are there', () => {
  expect(vectors).toHaveLength(277)
})

test.for(vectors.filter(({ ok }) => ok))('opens $name', async (vector) => {
  const log = await load(vector)
  expect(log.problems.filter(({ severity }) => severity === 'error')).toEqual([])
  expect(log.eventCount).toBe(vector.keptEvents ?? vector.lines.length - 1)
  expect(log.surface.nodes.map(({ seq }) => seq)).toEqual(vector.nodes)
  expect(deriveMessages(log.surface).map(({ id }) => id)).toEqual(vector.messageIds)
})

test.for(vectors.filter(({ ok }) => !ok))("refuses $name in DSH's layer", async (vector) => {
  const refusal = await load(vector).then(
    (log) => (log.ok ? undefined : log.problems[0]),
    (error) => (error instanceof LogError ? error : Promise.reject(error)),
  )
  expect(refusal?.rule).toMatch(RULES_OF_LAYER[vector.layer])
})

test('a check that keeps no text finds the same problems', async () => {
  const problemsBy = (using) =>
    Promise.all(vectors.map((vector) => load(vector, using).then(({ problems }) => problems, String)))
  expect(await problemsBy(checkLog)).toEqual(await problemsBy(loadLog))
})
