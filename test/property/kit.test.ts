/** The test kit as a plugin's author uses it. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { textOf } from '../../src/log/index.ts'
import {
  assertEventsSurvive,
  assertInvariant,
  assertSurvives,
  cut,
  edit,
  installedDsh,
  note,
  recallLaws,
  story,
} from '../../src/testing/index.ts'
import { dsh02, opened } from '../support/dsh/judge.ts'
import { scratchHome } from '../support/home.ts'
import { runs } from '../support/property.ts'

const plugin = 'mine'
const BUILDERS = {
  note: (told) => note(told, { plugin, text: 'A note.' }),
  cut: (told) => told.prompts.slice(-1).flatMap((from) => cut(told, { plugin, from, text: 'Cut.' })),
  edit: (told) => told.prompts.slice(0, 1).flatMap((prompt) => edit(told, { prompt, text: 'Edited.' })),
}
const failureOf = (promise) => promise.then(expect.unreachable, (error) => error)
const lastTexts = ({ messages }) => messages.slice(-3).map(({ content }) => textOf(content))

describe.for([4, 3, 0] as const)('on v%i', (version) => {
  test.for(Object.keys(BUILDERS))('the %s survives, by our rules and in DSH 0.2', async (name) => {
    await assertEventsSurvive(BUILDERS[name], { versions: [version], ...runs(10) })
    await assertEventsSurvive(BUILDERS[name], { versions: [version], dsh: dsh02, ...runs(4) })
  })

  test('DSH gives the model what the builders say', async () => {
    const told = story(version).turn('one').turn('two').turn('three', { images: 1, reply: 'done' })
    const [, two, three] = told.prompts
    const to = told.nodes[told.nodes.indexOf(three) - 1]
    told.append(...cut(told, { plugin, from: two, to, text: 'Cut.' }))
    told.append(...edit(told, { prompt: three, text: 'Edited.' }))
    expect(lastTexts(await opened(told))).toEqual(['Cut.', 'Edited.', 'done'])
    expect(told.prompts[1].message.content.map(({ type }) => type)).toEqual(['text', 'image'])
    expect(lastTexts(await opened(told.append(...BUILDERS.note(told))))).toEqual([
      'Edited.',
      'done',
      'A note.',
    ])
    expect(() => cut(told, { plugin, from: two, text: 'Again.' })).toThrow('no stretch')
  })

  test('an installed DSH refuses in its own words', async () => {
    const told = story(version).turn('one').append({ type: 'mine/event', data: {} })
    const extraKey = story(version).turn('one')
    const [draft] = BUILDERS.note(extraKey)
    extraKey.append({ ...draft, data: { ...draft.data, extra: 1 } })
    const [harmed, stage] = version === 0 ? [extraKey, 'the upgrade'] : [told, 'a restart']
    const error = await failureOf(assertSurvives(harmed, { dsh: dsh02 }))
    expect(error).toMatchObject({ name: 'BrokenLaw', stage, rule: version === 3 ? 'S1' : 'DSH' })
    expect(error.message).toMatch(version === 0 ? /DSH says: .*extra/ : /mine\/event/)
  })
})

test('a folder with no DSH, or with an older one, is named', async () => {
  const { home } = scratchHome()
  await expect(installedDsh(home)).rejects.toThrow("Cannot find module '@deepseek-ai/dsh/package.json'")
  const folder = join(home, 'old/node_modules/@deepseek-ai/dsh')
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'package.json'), '{"version":"0.1.5"}')
  await expect(installedDsh(join(home, 'old'))).rejects.toThrow('holds DSH 0.1.5')
})

describe('an invariant', () => {
  test('is shown the story after every move', async () => {
    const kinds = new Set()
    await assertInvariant((_, { kind }) => void kinds.add(kind), { plugin: BUILDERS.note, numRuns: 20 })
    expect([...kinds]).toEqual(
      expect.arrayContaining(['turn', 'plugin', 'recall', 'undo', 'compact', 'fork']),
    )
  })

  test('that fails is shrunk to the moves that break it', async () => {
    const keepsNote = async ({ events, messages }) =>
      !JSON.stringify(events).includes('A note.') || JSON.stringify(messages).includes('A note.')
    const error = await failureOf(assertInvariant(keepsNote, { plugin: BUILDERS.note }))
    expect(error).toMatchObject({
      name: 'BrokenInvariant',
      message: expect.stringContaining('returned false'),
    })
    expect(error.story.match(/(?<=\n {2}\.)\w+/g)).toEqual(['turn', 'append', error.move.kind])
  })

  test('keeps what it threw', async () => {
    const cause = new RangeError('too long')
    const error = await failureOf(assertInvariant(() => Promise.reject(cause)))
    expect(error).toMatchObject({ cause, story: 'story(4)\n  .turn("prompt-1")' })
  })
})

describe('the recall laws', () => {
  test.for(Object.keys(recallLaws))('%s holds after every move', async (name) => {
    await assertInvariant(recallLaws[name], { otherPlugins: true, ...runs(60) })
    const anyBuilder = (told) => Object.values(BUILDERS)[told.events.length % 3](told)
    await assertInvariant(recallLaws[name], { plugin: anyBuilder, ...runs(40) })
  })

  test('leavesNoTrace catches a note that quotes a message from before a recall', async () => {
    const quote = (told) =>
      note(told, { plugin, text: textOf(told.events[told.seqOf('prompt-1')].data.content) })
    const told = story().turn('prompt-1').recall('prompt-1')
    expect(() => recallLaws.leavesNoTrace(told.append(...quote(told)))).toThrow('still has prompt-1')
  })

  test('showsWhatModelHas catches a cut whose text poses as a prompt', () => {
    const told = story().turn('one').turn('two')
    const [price, marker] = cut(told, { plugin, from: told.prompts[0], text: 'prompt-9' })
    told.append(price, { ...marker, data: { ...marker.data, source: { kind: 'user' } } })
    expect(() => recallLaws.showsWhatModelHas(told)).toThrow('The model has prompt-9')
  })

  test('keepsCallsWhole catches a cut that begins at a result', () => {
    const told = story().turn('one', { tools: [{}] })
    const from = told.nodes.find(({ type }) => type === 'tool/result')
    told.append(...cut(told, { plugin, from, text: 'Cut.' }))
    expect(() => recallLaws.keepsCallsWhole(told)).toThrow('parted from its result')
  })
})
