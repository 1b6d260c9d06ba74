import { describe, expect, test } from 'vitest'
import { previewRecall } from '../../../src/recall/index.ts'
import { story } from '../../../src/testing/index.ts'

const preview = (told, target) => previewRecall(told.history, { boundary: told.seqOf(target) }).value
const write = (file_path, more = {}) => ({ name: 'write', input: { file_path }, ...more })
const bash = (command, more = {}) => ({ name: 'bash', input: { command }, ...more })

describe.for([4, 0] as const)('on v%i', (version) => {
  test('a recall names its prompt and counts the turns that go', () => {
    const told = story(version).turn('one').turn('two', { images: 1 }).turn('three')
    expect(preview(told, 'two')).toEqual({
      action: 'recall',
      boundary: told.seqOf('two'),
      last: told.events[told.seqOf('three')].data.id,
      removedTurns: 2,
      restoredTurns: 0,
      prompt: [{ type: 'text', text: 'two' }, expect.objectContaining({ type: 'image' })],
      promptSource: 'user',
      removedPrompt: [{ type: 'text', text: 'two' }, expect.objectContaining({ type: 'image' })],
      copies: 0,
      stays: {
        files: [],
        commands: [],
        tools: [],
        planMode: false,
        goal: null,
        accessMode: null,
        model: null,
      },
    })
  })

  test('a reply has no prompt to give back', () => {
    expect(preview(story(version).turn('one', { reply: 'hello' }), 'hello')).toMatchObject({
      prompt: null,
      removedTurns: 0,
    })
  })

  test('past a compaction, the earlier messages are copied', () => {
    const { copies } = preview(
      story(version)
        .turn('one', { tools: [{}] })
        .turn('two')
        .compact(),
      'two',
    )
    expect(copies).toBe(5)
  })

  test('an undo after further turns says what returns and what goes instead', () => {
    const told = story(version).turn('one').turn('two').turn('three').recall('two').turn('four')
    expect(previewRecall(told.history, { undo: true }).value).toMatchObject({
      action: 'undo',
      removedTurns: 1,
      restoredTurns: 2,
      prompt: [{ type: 'text', text: 'two' }],
      copies: 4,
    })
  })

  test('it lists the files written and the commands run by the turns that go', () => {
    const told = story(version)
      .turn('one', { tools: [write('earlier.ts')] })
      .turn('two', { tools: [write('a.ts'), write('a.ts'), write('refused.ts', { isError: true })] })
      .turn('three', { tools: [bash('make'), bash('refused', { isError: true })] })
      .turn('gone already', { tools: [write('gone.ts')] })
      .recall('gone already')
      .turn('four', { tools: [write('crashed.ts')], end: 'open' })
      .restart()
    expect(preview(told, 'two').stays).toMatchObject({ files: ['a.ts', 'crashed.ts'], commands: ['make'] })
  })

  test('it lists every file that a patch names, since a failed one may be half applied', () => {
    const input = [
      '*** Begin Patch',
      '*** Add File: new.ts',
      '+*** Add File: only text',
      '*** Update File: old name.ts',
      '*** Move to: moved.ts',
      '*** Delete File: gone.ts',
      '*** End Patch',
    ].join('\r\n')
    const told = story(version).turn('one', {
      tools: [{ name: 'apply_patch', input: { input }, isError: true }],
    })
    expect(preview(told, 'one').stays.files).toEqual(['new.ts', 'old name.ts', 'moved.ts', 'gone.ts'])
  })

  test('plan mode and an unfinished goal stay in force', () => {
    const goal = (phase) => ({ type: 'goal/change', data: { goal: { objective: 'Ship it', phase } } })
    const told = story(version)
      .turn('one')
      .append({ type: 'plan/mode', data: { active: true } }, goal('active'))
    expect(preview(told, 'one').stays).toMatchObject({ planMode: true, goal: 'Ship it' })
    expect(preview(told.append(goal('complete')), 'one').stays.goal).toBeNull()
  })
})

test('a preview names the access mode and the model only if the turns that go changed them, and lists no read', () => {
  const told = story()
    .turn('one', { tools: [{ name: 'read', input: { file_path: 'a.txt' } }] })
    .append({ type: 'sandbox/mode', data: { mode: 'read-only' } })
    .append({ type: 'model/selection', data: { provider: 'deepseek-official', model: 'other' } })
    .turn('two')
  const stays = (text) => previewRecall(told.history, { boundary: told.seqOf(text) }).value.stays
  expect(stays('one')).toMatchObject({ accessMode: 'read-only', model: 'other', files: [] })
  expect(stays('two')).toMatchObject({ accessMode: null, model: null })
})
