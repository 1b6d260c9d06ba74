/** What each replacement in a log is taken for, and what then outlasts going back. */
import { describe, expect, test } from 'vitest'
import { textOf } from '../../../src/log/index.ts'
import { previewRecall } from '../../../src/recall/index.ts'
import { cut, edit, story } from '../../../src/testing/index.ts'

const kinds = ({ history }) =>
  history.visibility.allReplacements.map(({ kind, writer }) => `${kind} ${writer}`)
const title = ({ events }) => events.findLast(({ type }) => type === 'session/title').data.title
const said = ({ messages }) => messages.map(({ content }) => textOf(content)).join('\n')

test("DSH's own replacements are rewrites and summaries", () => {
  const told = story()
    .turn('one', { tools: [{}], prune: true })
    .turn('two', { promptUpdate: 'replace' })
    .compact()
  expect(kinds(told)).toEqual(['rewrite tool', 'rewrite system-prompt', 'summary compact-checkpoint'])
})

test("one message in the place of another is an edit if it poses as the user's, and else a cut", () => {
  const told = story().turn('one').turn('two')
  const [prompt, from] = told.prompts
  told.append(...edit(told, { prompt, text: 'first' }))
  told.append(...cut(told, { plugin: 'mine', from, to: from, text: 'gone' }))
  expect(kinds(told.edit('one', 'again'))).toEqual(['edit user', 'cut mine', 'edit dsh-edit-turn'])
})

test.for([
  ['__DSH_REWIND__: 3', 'recall dsh-rewind'],
  ['[rewind] 2 earlier turns hidden', 'recall dsh-rewind-pro'],
  ['What is __DSH_REWIND__: for?', 'cut user'],
  ['It said [rewind] 2 earlier turns hidden', 'cut user'],
])('a user message "%s" over the last turn is a %s', ([text, kind]) => {
  const told = story().turn('one').turn('two')
  const [prune, marker] = cut(told, { plugin: 'mine', from: told.prompts[1], text })
  expect(
    kinds(told.append(prune, { ...marker, data: { ...marker.data, source: { kind: 'user' } } })),
  ).toEqual([kind])
})

test('a cut of a summary takes all that the summary stands for, also in a recall past it', () => {
  const told = story().turn('one').compact().turn('two').compact({ summary: 'both' }).turn('three')
  const before = told.seqOf('three')
  const from = told.nodes.find(({ message }) => textOf(message.content) === 'both')
  told.append(...cut(told, { plugin: 'mine', from, to: from, text: 'gone' }))
  expect(told.history.visibility.prompts.map(({ seq }) => seq)).toEqual([before])
  expect(said(told.recall('three').undo())).toMatch(/gone\nthree/)
  expect(said(told)).not.toMatch(/^(one|two|both)$/m)
})

describe('an edit by another plugin', () => {
  test('is what a preview quotes', () => {
    const told = story().turn('one').edit('one', 'first')
    expect(textOf(previewRecall(told.history, { boundary: told.seqOf('one') }).value.prompt)).toBe('first')
  })

  test('gives the title its words, without the space around them', () => {
    const told = story()
      .turn('one')
      .turn('two')
      .edit('one', `\n ${'x'.repeat(39)} y`)
    expect(title(told.recall('two'))).toBe('x'.repeat(39))
  })
})

test('on v0 a copy of a copy has one suffix on its call id, and its result the same id', () => {
  const told = story(0)
    .turn('one', { tools: [{}] })
    .recall('one')
    .undo()
    .recall('one')
    .undo()
  const [call, result] = told.messages.flatMap(({ content }) =>
    content.filter(({ type }) => type.startsWith('tool-')),
  )
  expect([call.id, result.toolCallId]).toEqual([expect.stringMatching(/^call_\d+_0\d{6}$/), call.id])
})

test('an undo that was torn is what a plain undo mends', () => {
  const told = story().turn('one').turn('two').recall('one').undo(undefined, { crash: 6 })
  expect(told.prompts).toHaveLength(1)
  expect(told.undo().prompts).toHaveLength(2)
})
