/** The judge has to be able to say no. */
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { judge, opened } from '../support/dsh/judge.ts'

const fixture = (version: number) =>
  readFileSync(new URL(`../fixtures/recalled.v${version}.jsonl`, import.meta.url), 'utf8')

function withEvent(log: string, event: object) {
  const { seq, time } = JSON.parse(log.trimEnd().split('\n').at(-1))
  return `${log}${JSON.stringify({ seq: seq + 1, time, ...event })}\n`
}

test.each([0, 4])('a v%i log opens as v4, and so does what DSH leaves of it', async (version) => {
  const first = await opened(fixture(version))
  expect(first.header.version).toBe(4)
  expect(first.messages.length).toBeGreaterThan(0)
  expect((await opened(first.bytes)).messages).toEqual(first.messages)
})

test.each([0, 4])('the store refuses a v%i log that ends a turn twice', async (version) => {
  const log = withEvent(fixture(version), {
    type: 'turn/end',
    data: { turn: 1, reason: { kind: 'completed' } },
  })
  expect(await judge(log)).toMatchObject({ ok: false, stage: 'store' })
})

test('a projection that DSH defines inline is shown, and can refuse a log', async () => {
  const moved = (cwd: string) => withEvent(fixture(4), { type: 'working-directory/change', data: { cwd } })
  expect((await opened(moved('/elsewhere'))).projections.workingDirectory).toBe('/elsewhere')
  expect(await judge(moved('not/absolute'))).toMatchObject({ ok: false, stage: 'state' })
})
