/** What a fork takes over from a parent that has recalled since the cut. */
import { expect, test } from 'vitest'
import { missedDiscards, missedRecall } from '../../../src/recall/plan/fork.ts'
import { story } from '../../../src/testing/index.ts'

const endOfTurn = ({ events }, turn) =>
  events.findIndex((event) => event.type === 'turn/end' && event.data.turn === turn)

test('a recall that the parent made after the fork was created stays with the parent', () => {
  const parent = story().turn('one').turn('two').recall('one')
  const seedLength = endOfTurn(parent, 1) + 1
  const { time } = parent.history.visibility.tombstones[0]
  const missed = (createdAt) =>
    missedRecall(
      parent.fork(seedLength - 1).history,
      { seedLength, createdAt },
      parent.events.slice(seedLength),
    )
  expect([missed(time - 1), missed(time)]).toEqual([undefined, { before: parent.seqOf('one') }])
})

/** The ids to discard in a fork that is cut just after the second prompt was queued. */
function discards(parent, createdAt = Infinity, tails = (tail) => [tail]) {
  const { id } = parent.events[parent.seqOf('two')].data
  const seedLength = parent.events.findIndex(({ data }) => data.inserted?.[0]?.id === id) + 1
  const header = { ...parent.header, createdAt }
  const ids = missedDiscards(header, parent.events.slice(0, seedLength), () =>
    tails(parent.events.slice(seedLength)),
  )
  return ids.map((other) => (other === id ? 'two' : other))
}

test('a prompt that waits at the cut is discarded only if the parent has recalled it', () => {
  const told = () => story().turn('one').turn('two').turn('three')
  expect(discards(told())).toEqual([])
  expect(discards(told().recall('three'))).toEqual([])
  expect(discards(told().recall('two'))).toEqual(['two'])
  expect(discards(told().recall('two'), 0)).toEqual([])
  expect(discards(told().recall('two'), Infinity, (tail) => [[], tail])).toEqual(['two'])
})

test('a prompt that waits at the cut is discarded if the parent has dropped it, or one of its attachments', () => {
  const told = () => story().turn('one').turn('two', { images: 1 }).turn('three')
  expect(discards(told().drop('two'))).toEqual(['two'])
  expect(discards(told().drop('two', { attachment: 0 }))).toEqual(['two'])
  expect(discards(told().drop('two'), 0)).toEqual([])
  expect(discards(told().drop('two').putBack('two'))).toEqual([])
  expect(discards(told().drop('three'))).toEqual([])
})

test("a prompt that waited before a tombstone of the seed is discarded, and a job's report is not", () => {
  const waiting = (id, kind) => ({
    id,
    role: 'user',
    content: [{ type: 'text', text: id }],
    source: { kind },
  })
  const inserted = [waiting('prompt', 'user'), waiting('report', 'tool-jobs')]
  const told = story()
    .turn('one')
    .append({ type: 'agent/inbox/spliced', data: { target: 'next-turn', start: 0, inserted } })
  const missed = () => missedDiscards(told.header, told.events, () => [])
  expect(missed()).toEqual([])
  told.recall('one')
  expect(missed()).toEqual(['prompt'])
})
