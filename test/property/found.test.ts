/** Stories that a fresh seed found a fault with. Paste the story that a failure prints, and it is checked for good. */
import { expect, test } from 'vitest'
import { assertSurvives, recallLaws, story } from '../../src/testing/index.ts'
import { assertAgreesWithModel } from './agreement.ts'
import { isFiller, sent, transcriptOf } from './transcript.ts'

const FOUND = {
  'a summary that a drop took apart stays away when its turn is put back after a recall': () =>
    story(4)
      .turn('prompt-1', { tools: [{}], steer: 'steer-1' })
      .compact()
      .drop('prompt-1')
      .recall('steer-1')
      .putBack('prompt-1'),
  'the result that closes an unstarted call of a fork is dropped and put back': () => {
    const parent = story(4).turn('prompt-1', { tools: [[{}, {}]] })
    const fork = parent.fork(parent.events.find(({ type }) => type === 'tool/call').seq)
    const { seq } = fork.events.findLast(({ type }) => type === 'tool/result')
    return fork.drop(seq).putBack(seq)
  },
  "a summary that an undo has copied, and that another plugin's recall has left, comes back after a put-back":
    () =>
      story(4)
        .turn('prompt-1')
        .turn('prompt-2')
        .compact({ keep: 2 })
        .recall(17)
        .undo(30)
        .rewind(41)
        .drop(5)
        .putBack(5),
  'a summary that gave way to a longer one comes back when a drop takes that apart': () =>
    story(4)
      .turn('prompt-1', { tools: [{}], compact: {} })
      .drop(12)
      .compact({ keep: 3 })
      .putBack(12)
      .drop(12),
}

test.for(Object.keys(FOUND))('%s', async (name) => {
  const told = FOUND[name]()
  assertAgreesWithModel(told)
  for (const law of Object.values(recallLaws)) law(told)
  await assertSurvives(told)
})

test.for([4, 3])(
  'on v%i, an update of the system prompt that a summary took away comes back in its place',
  (version) => {
    const told = story(version)
      .turn('prompt-1')
      .turn('prompt-2', { promptUpdate: 'append', tools: [{ output: 'bulky' }], reply: 'done' })
    const roles = () => told.messages.filter((message) => !isFiller(message)).map(({ role }) => role)
    const expected = roles()
    told.recall(told.events.findLast(({ type }) => type === 'assistant/message').seq)
    const { seq: boundary } = told.history.visibility.tombstones[0]
    told.turn('prompt-3', { compact: {} }).drop('bulky').undo(boundary)
    expect(roles()).toEqual(expected)
  },
)

test.for([4, 3, 0])(
  'on v%i, a put-back that is torn while it brings a summary back loses nothing',
  (version) => {
    const whole = story(version)
      .turn('prompt-1', { tools: [{ output: 'bulky' }] })
      .turn('prompt-2', { compact: {} })
    const seq = whole.seqOf('bulky')
    const dropped = whole.copy().drop(seq)
    const { events } = dropped.plan({ putBack: [{ seq }] }).value
    for (let crash = 0; crash <= events.findLastIndex(({ surfaceOp }) => surfaceOp); crash++) {
      const finished = dropped.copy().putBack(seq, { crash }).putBack(seq)
      expect(transcriptOf(finished.messages)).toEqual(transcriptOf(whole.messages))
    }
  },
)

test('a line about files that a nested summary covers does not stand beside the summary that comes back', () => {
  const told = story(4)
    .turn('prompt-1', { tools: [{}] })
    .recall('prompt-1')
    .turn('prompt-2', { tools: [{}] })
    .compact({ keep: 1 })
    .compact()
  const expected = told.messages.map(sent)
  expect(told.drop('prompt-2').putBack('prompt-2').messages.map(sent)).toEqual(expected)
})

test('a summary comes back over a call that DSH closed after a torn undo', async () => {
  const told = story(4)
    .turn('prompt-1', { tools: [{}], steer: 'steer-1' })
    .turn('prompt-2', { tools: [[{}, {}]], compact: {} })
    .drop(5)
    .rewind(49)
    .undo(65, { crash: 10 })
  expect(told.messages.at(-1).id).toMatch(/^interrupted-/)
  told.putBack(5)
  expect(JSON.stringify(told.messages)).toContain('prompt-1')
  recallLaws.keepsCallsWhole(told)
  await assertSurvives(told)
})

test('a message that comes back does not part a call from the result that DSH wrote after a torn drop', async () => {
  const told = story(4)
    .turn('prompt-1', { images: 1, tools: [{}, {}], compact: {} })
    .drop(5, { attachment: 0, crash: 13 })
  expect(told.messages.at(-1).id).toMatch(/^interrupted-/)
  told.turn('prompt-2', { tools: [{ output: 'bulky' }] }).drop('bulky')
  expect(JSON.stringify(told.messages)).not.toContain('bulky')
  recallLaws.keepsCallsWhole(told)
  await assertSurvives(told)
})
