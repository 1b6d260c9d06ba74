import { expect, test } from 'vitest'
import { replayLog, verifyLog } from '../../../src/offline/index.ts'
import { opens } from '../../../src/offline/verify/verdict.ts'
import { dshRecall, follow } from '../../support/cli.ts'
import { judge, opened, place } from '../../support/dsh/judge.ts'
import { FIELD_LOGS, HARMED } from '../../support/field.ts'
import { plainText, scratchHome } from '../../support/home.ts'
import { repaired } from '../../support/repair.ts'

const file = (text) => scratchHome().write('log', text)

/** What verify finds, and the kinds of fix that repair it. */
const EXPECTED = {
  'bare-plugin-source-v4': ['A8', 'shape'],
  'before-first-step-v0': ['M7', 'head'],
  'before-head-v4': ['R7', 'head'],
  'checkpoint-no-id-v0': [],
  'dangling-call-v4': ['R14', 'missing-result'],
  'descriptor-2-v0': ['M4', 'descriptor'],
  'duplicate-call-id-v4': ['R15', 'call-id'],
  'empty-call-id-v0': ['S12', 'call-id'],
  'empty-reasoning-v4': ['H9', 'empty-reasoning'],
  'error-no-message-v0': ['M11', 'shape'],
  'every-turn-400-v4': ['H10'],
  'headless-before-first-turn-v4': ['H7', 'head'],
  'idle-prune-v4': ['R19', 'idle-prune'],
  'inbox-splice-v4': ['H6', 'inbox'],
  'newer-event-on-old-dsh-v0': [],
  'no-id-v4': ['S10', 'shape'],
  'no-stream-v4': ['B5', 'shape'],
  'no-turn-end-v4': ['R11', 'open-turn'],
  'null-reason-v4': ['H8', 'turn-frame'],
  'open-tool-call-v4': [],
  'plugin-event-v0': ['S1', 'foreign-type'],
  'preset-origin-v0': ['M2', 'shape'],
  'price-mismatch-v4': ['H2', 'price'],
  'prune-no-count-v4': ['P1', 'price'],
  'reply-differs-from-chunks-v0': ['M12', 'stream'],
  'source-kind-v0': ['M8', 'shape'],
  'surface-op-no-op-v0': ['S6', 'range'],
  'title-empty-v4': ['P1', 'bookkeeping'],
  'todo-status-v4': ['P1', 'shape'],
  'two-writers-recall-v0': ['D5'],
  // Only a home can show that the preset is lost.
  'unknown-preset-v4': ['H11'],
  'user-text-null-v4': ['P1', 'shape'],
}

test.for(Object.entries(FIELD_LOGS))(
  '%s gets the verdict of DSH 0.2, and its remedy',
  async ([name, text]) => {
    const [rule, ...kinds] = EXPECTED[name]
    expect(opens(await verifyLog(file(text)))).toBe((await judge(text)).ok)
    const result = await repaired(Buffer.from(text))
    expect([result.found[0], [...new Set(result.kinds)]]).toEqual([rule, kinds])
    expect(result.left).toEqual(kinds.length === 0 && rule ? [rule] : [])
  },
)

const messagesIn = ({ events }) => events.filter(({ surfaceOp }) => surfaceOp)
const wordsOf = ({ data }) =>
  JSON.stringify((data.message ?? data).content).match(/(?<="text":")[^"]+/g) ?? []

test.for(HARMED)('$name is repaired, and no message is lost', async ({ log, moves }) => {
  expect(opens(await verifyLog(file(plainText(log))))).toBe((await judge(log)).ok)
  const result = await repaired(log)
  expect(result.found).not.toEqual([])
  expect(result).toMatchObject({ left: [], dsh: { ok: true } })
  expect(messagesIn(result).flatMap(wordsOf)).toEqual(
    expect.arrayContaining(messagesIn(log).flatMap(wordsOf)),
  )
  const places = (log) =>
    `${log.events.length}: ${messagesIn(log)
      .map(({ seq }) => seq)
      .join()}`
  expect(places(result) !== places(log)).toBe(moves)
})

const { 'two-writers-recall-v0': left, ...mendable } = FIELD_LOGS

test('the advice on a log that no repair opens saves what can be read', async () => {
  const [saved] = await follow((await dshRecall(['verify', file(left)])).stdout)
  expect(saved.stdout).toContain('# first')
})

test.for(Object.entries(mendable))('the advice on %s can be followed to its end', async ([name, text]) => {
  const { home } = scratchHome()
  const id = place(text, `${home}/sessions`)
  const { stdout } = await dshRecall(['verify', id, '--home', home])
  const followed = await follow(stdout)
  expect(followed).toHaveLength(EXPECTED[name].length > 0 ? 1 : 0)
  for (const { status, stderr } of followed) expect([status, stderr]).toEqual([0, ''])
  expect(await dshRecall(['verify', '--strict', '--home', home])).toMatchObject({ status: 0 })
})

test('a recall in a log that DSH refuses points the way to a repair, and works after it', async () => {
  const log = file(FIELD_LOGS['dangling-call-v4'])
  const recall = () => dshRecall(['recall', log, '--last', '--write'])
  expect(await recall()).toMatchObject({ status: 1, stderr: expect.stringContaining('dsh-recall verify') })
  await follow((await dshRecall(['verify', log])).stdout)
  expect(await recall()).toMatchObject({ status: 0, stderr: '' })
})

test('an event that older releases refuse is a note, and no warning', async () => {
  const { problems, notes } = await verifyLog(file(FIELD_LOGS['newer-event-on-old-dsh-v0']))
  expect([problems, notes]).toEqual([[], [expect.stringContaining('model/selection')]])
})

test('a log that only DSH 0.2 opens passes', async () => {
  expect(await dshRecall(['verify', file(FIELD_LOGS['surface-op-no-op-v0'])])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('only DSH 0.2 opens it'),
  })
})

test('a prompt whose text is null gets it back from the input queue', async () => {
  const { log } = HARMED.find(({ name }) => name === 'a prompt whose text is null in v4')
  expect((await repaired(log)).dsh.messages.at(-2).content).toEqual([{ type: 'text', text: 'three' }])
})

test('a minted call id goes into the stream chunks too', async () => {
  const { events } = await repaired(Buffer.from(FIELD_LOGS['empty-call-id-v0']))
  const { callId } = events.find(({ type }) => type === 'tool/call').data
  const deltas = events.filter(({ data }) => data.chunk?.type === 'tool-call-delta')
  expect(new Set(deltas.map(({ data }) => data.chunk.id))).toEqual(new Set([callId]))
})

test('the replay of a log that ends inside a tool call is what DSH derives', async () => {
  const text = FIELD_LOGS['open-tool-call-v4']
  expect((await replayLog(file(text))).messages).toEqual((await opened(text)).messages)
})
