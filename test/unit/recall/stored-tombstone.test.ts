/** Users' logs hold these rows for good. A release may write other ones, but has to go on reading these. */
import { describe, expect, test } from 'vitest'
import { textOf } from '../../../src/log/index.ts'
import { viewOf } from '../../../src/conversation/view.ts'
import { deriveMessages } from '../../../src/surface-fold/index.ts'
import { Story } from '../../../src/testing/index.ts'
import { storedStory } from '../../support/fixtures.ts'
import { opened } from '../../support/dsh/judge.ts'

const prompts = ({ events, history }) =>
  history.visibility.prompts.map(({ seq }) => textOf(events[seq].data.content))
const tombstonesOf = ({ history }) =>
  history.visibility.allReplacements.filter(({ kind }) => kind !== 'summary')
const humanIn = (messages) =>
  messages.filter(({ source }) => source.kind === 'user').map(({ content }) => textOf(content))
/** Before v4 a copied call has a new id, which release 0.2.0 made in another way. */
const sameCalls = (list) => JSON.parse(JSON.stringify(list).replaceAll(/(call_\d+_\d)(?:__\w+|\d{6})/g, '$1'))
const hasTranscript = (messages) => JSON.stringify(messages).includes('<quoted-transcript>')

describe.for([4, 0])('what release 0.1.0 stored on v%i', (version) => {
  const stored = () => storedStory(`recalled.v${version}`)

  test('shows its prompts, its attempts and a notice', async () => {
    const told = await stored()
    expect(tombstonesOf(told).map(({ kind }) => kind)).toEqual(['recall', 'undo', 'recall', 'recall'])
    expect(prompts(told)).toEqual(['one', 'two'])
    expect(told.history.visibility.allAttempts.map(({ current }) => current)).toEqual([
      true,
      true,
      false,
      false,
    ])
    expect(viewOf(told.history).notices).toHaveLength(1)
  })

  test('can be recalled into, which gives the messages of its quoted transcript back as they were', async () => {
    const told = await stored()
    expect(hasTranscript(deriveMessages(told))).toBe(true)
    const { messages } = await opened(told.recall('two'))
    expect([humanIn(messages), hasTranscript(messages)]).toEqual([['one'], false])
  })

  test('can be undone, back to what the model had before each tombstone', async () => {
    const said = (messages) =>
      messages
        .filter(({ role }) => role !== 'system')
        .map(({ content }) => content)
        .filter((content) => !textOf(content).match(/nothing to act on|^<system-reminder>Files/))
    const { header, events } = await stored()
    for (const { seq } of tombstonesOf(await stored())) {
      const undone = new Story(header, events.slice(0, seq + 1)).undo(seq)
      const before = new Story(header, events.slice(0, seq))
      expect(sameCalls(said((await opened(undone)).messages))).toEqual(said((await opened(before)).messages))
      expect(prompts(undone)).toEqual(prompts(before))
    }
  })

  test('is what a plain recall with no turn still writes', async () => {
    const { header, events, history } = await stored()
    const [{ seq, target, time }] = tombstonesOf({ history })
    const plan = new Story(header, events.slice(0, seq - 1)).plan(
      { boundary: target },
      { time, turn: undefined },
    )
    expect(plan.value.events).toEqual(events.slice(seq - 1, seq + 1))
  })
})

test.for([4, 3, 0])('on v%i, format 2 is stored as exactly the rows of the fixture', async (version) => {
  const told = await storedStory(`format-2.v${version}`)
  const tombstones = tombstonesOf(told)
  expect(tombstones.map(({ kind }) => kind)).toEqual(['recall', 'undo'])
  expect(prompts(told)).toEqual(['one', 'two'])
  for (const { kind, seq, target, time } of tombstones) {
    const start = told.history.visibility.momentOf(seq)
    const before = new Story(told.header, told.events.slice(0, start))
    const { events } = before.plan({ undo: kind === 'undo', boundary: target }, { time }).value
    expect(sameCalls(events)).toEqual(sameCalls(told.events.slice(start, start + events.length)))
  }
})
