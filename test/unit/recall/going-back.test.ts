/** What goes back with the conversation, besides its messages. */
import { describe, expect, test } from 'vitest'
import { textOf } from '../../../src/log/index.ts'
import { viewOf } from '../../../src/conversation/view.ts'
import { deriveMessages } from '../../../src/surface-fold/index.ts'
import { Story, story } from '../../../src/testing/index.ts'
import { opened } from '../../support/dsh/judge.ts'

const shown = async (told) => (await opened(told)).projections
const set = (type, data) => ({ type, data })
const todos = (content) => ({ todos: [{ content, status: 'pending' }] })

describe.for([4, 3, 0] as const)('on v%i', (version) => {
  const withLists = () =>
    story(version)
      .turn('one')
      .append(set('todo/write', todos('first')))
      .turn('two')
      .append(set('todo/write', todos('second')))

  test('the to-do list is the one that the last kept turn ended with', async () => {
    const told = withLists().recall('two')
    expect(await shown(told)).toMatchObject(todos('first'))
    expect(await shown(told.turn('three').undo())).toMatchObject(todos('second'))
    expect(await shown(told.recall('one'))).toMatchObject({ todos: [] })
    expect(await shown(withLists().recall('two', { betweenTurns: true }))).toMatchObject(todos('first'))
  })

  test("a list that another plugin's cut left showing is marked, and never comes back", async () => {
    expect(viewOf(withLists().history).todosRecalled).toBe(false)
    const told = withLists().rewind('two')
    expect(viewOf(told.history).todosRecalled).toBe(true)
    expect(await shown(told.turn('three').recall('three'))).toMatchObject(todos('first'))
  })

  test.for([
    [true, false, true],
    [false, true, true],
    [false, false, false],
  ])('plan mode that was %s and is %s becomes %s', async ([then, now, active]) => {
    const told = story(version)
      .turn('one')
      .append(set('plan/mode', { active: then }))
    told.turn('two').append(set('plan/mode', { active: now }))
    expect(await shown(told.recall('two'))).toMatchObject({ plan: { active } })
  })

  test('one line about files follows if the turns that go ran a command, however often', () => {
    const lines = (told) =>
      deriveMessages(told)
        .map(({ content }) => textOf(content))
        .filter((text) => text.includes('<system-reminder>'))
    const told = story(version).turn('one', { tools: [{}] })
    for (const text of 'abc') told.turn(text, { tools: [{ name: 'read' }] }).recall(text)
    const filler = expect.stringContaining('nothing to act on')
    expect(lines(told)).toEqual(version === 4 ? [] : [filler])
    for (const text of 'def') told.turn(text, { tools: [{}] }).recall(text)
    expect(lines(told)).toEqual([expect.stringContaining('Files may have changed')])
  })

  test('the line about files also follows if the turn that ran the command went earlier', () => {
    const hasLine = ({ messages }) => JSON.stringify(messages).includes('Files may have changed')
    const told = () =>
      story(version)
        .turn('one')
        .turn('two')
        .turn('three', { tools: [{}] })
        .recall('three')
    expect(hasLine(told().recall('two'))).toBe(true)
    expect(hasLine(told().recall('two', { betweenTurns: true }))).toBe(true)
    expect(hasLine(told().undo())).toBe(false)

    const attempts = story(version)
      .turn('a')
      .recall('a')
      .turn('b', { tools: [{}] })
      .recall('b')
      .turn('c')
    expect(hasLine(attempts.switchTo('a'))).toBe(true)
  })
})

test('the working directory is the one of then', async () => {
  const told = story()
    .turn('one')
    .turn('two')
    .append(set('working-directory/change', { cwd: '/elsewhere' }))
  expect(await shown(told.recall('two'))).toMatchObject({ workingDirectory: '/project' })
  expect(await shown(told.undo())).toMatchObject({ workingDirectory: '/elsewhere' })
})

describe('the title', () => {
  const titleOf = ({ events }) => events.findLast(({ type }) => type === 'session/title').data.title
  const afterRetry = (text) => story().turn('first').recall('first').turn(text).turn('next').recall('next')

  test.for([
    ['Use sk-0123456789abcdef0123456789abcdef here', 'Use'],
    ['Clone https://me:hunter2@example.org/repo', 'Clone'],
    ['Key: -----BEGIN PRIVATE KEY-----', 'Key:'],
    ['ghp_0123456789abcdefghij', 'New session'],
    ['Explain internationalisation in five short words', 'Explain internationalisation in five sho'],
  ])('of %j is %j', ([text, title]) => {
    expect(titleOf(afterRetry(text))).toBe(title)
  })

  test('of a branch goes with the prompt that it was made from, and returns with it', () => {
    const branch = story().turn('Secret plan').fork().rename('Secret plan (1)')
    expect(titleOf(branch.recall('Secret plan'))).toBe('New session')
    expect(titleOf(branch.undo())).toBe('Secret plan (1)')
  })

  test('that the user typed stays, whatever it ends in', () => {
    expect(titleOf(story().turn('Secret plan').rename('Mine (1)').recall('Secret plan'))).toBe('Mine (1)')
  })
})

test.for([
  ['goal', { kind: 'goal', goalId: 'g', revision: 1, round: 1 }],
  ['schedule', { kind: 'schedule' }],
])('a turn that a %s began can be recalled, and its copy does not carry its source', ([kind, source]) => {
  const data = { id: 'round', role: 'user', content: [{ type: 'text', text: 'Go on.' }], source }
  const told = story()
    .turn('one')
    .append({ type: 'user/message', data, surfaceOp: 'append' })
    .recall('Go on.')
  expect(told.history.visibility.allAttempts.at(-1)).toMatchObject({
    id: 'round',
    source: kind,
    current: false,
  })
  expect(told.undo().nodes.at(-1).message).toMatchObject({
    content: data.content,
    source: { kind: 'plugin:dsh-recall-kit' },
  })
})

test('a cut of a reply also takes the result that DSH gave its call after a torn write', () => {
  const told = story()
    .turn('one', { tools: [[{}, {}]] })
    .turn('two')
    .recall('one')
    .switchTo('two', { crash: 7 })
    .switchTo('two')
  const mending = told.history.visibility.tombstones.at(-1).seq
  told.deleteTurn(told.prompts[0].origin).undo(mending)
  expect(told.messages.filter(({ role }) => role === 'tool' || role === 'assistant')).toEqual([])
})

test.each([
  ['Mistral', 'aB3dE6g02', /^[\da-z]{9}$/i],
  ['OpenAI', `call_${'Zx9'.repeat(11)}ab`, /^call_\w{35}$/],
  ['OpenAI’s Responses', 'call_Zx9Zx9Zx9Zx9|fc_0123abcd', /^call_\w{12}\|fc_0123abcd$/],
  ['Kimi', 'functions.bash:0', /^functions\.bash:\d{1,7}$/],
])('on v3, copied calls get new ids in the shape that %s gave them', (_, id, shape) => {
  const { header, events } = story(3).turn('one', { tools: [{}, {}] })
  const told = new Story(header, JSON.parse(JSON.stringify(events).replace(/call_\d+_0/g, id)))
  told.recall('one').undo().recall('one').undo()
  const copied = told.events.flatMap(({ type, data }) => (type === 'tool/call' ? data.callId : [])).slice(2)
  expect(new Set([id, ...copied]).size).toBe(5)
  for (const newId of copied) expect(newId).toMatch(shape)
})
