import { describe, expect, test } from 'vitest'
import { conversationOf, transcriptOf } from '../../src/conversation/transcript.ts'
import { gistOf } from '../../src/conversation/parts.ts'
import { viewOf } from '../../src/conversation/view.ts'
import { messageOf, textOf } from '../../src/log/index.ts'
import { exportLog, historyOf, listSessions, searchLogs } from '../../src/offline/index.ts'
import { listAttempts, readMessages } from '../../src/plugin/host/reading.ts'
import { Story, story } from '../../src/testing/index.ts'
import { dshRecall } from '../support/cli.ts'
import { plainText, scratchHome } from '../support/home.ts'

const exported = async (file, format = 'json') => [...(await exportLog(file, { format })).text].join('')
const searched = (file, text) => Array.fromAsync(searchLogs(text, { logs: [file], threads: 1 }))

describe.for([4, 3, 0])('on v%i', (version) => {
  test("a branch's title does not keep the words of its recalled prompt", async () => {
    const branch = story(version).turn('my secret plan').fork().rename('my secret plan (1)')
    const { home, store } = scratchHome()
    const file = store(branch.recall('my secret plan'))
    for (const format of ['md', 'json', 'html']) expect(await exported(file, format)).not.toContain('secret')
    expect((await listSessions({ home }))[0].title).toBe('New session')

    const [result] = await searched(store(branch.turn('hello')), 'hello')
    expect(result.title).toBe('New session')
  })

  test("nor does a title keep the words that another plugin cut, while the user's own title stays", () => {
    const told = story(version).turn('my secret plan').rewind('my secret plan')
    expect(conversationOf(told.history).title).toBeNull()
    expect(conversationOf(told.rename('Plans (2)').history).title).toBe('Plans (2)')
  })

  test('a branch that is made after an edit does not bring the old words back in its title', () => {
    const branch = story(version).turn('my secret plan').edit('my secret plan', 'my plan').fork()
    expect(conversationOf(branch.rename('my secret plan (1)').history).title).toBeNull()
  })

  test('a turn that another plugin deleted is in no attempt', () => {
    const told = story(version)
    for (const text of ['one', 'two', 'three', 'four']) told.turn(text, { reply: `on ${text}` })
    const { history } = told.deleteTurn('three').recall('two')
    const messageId = messageOf(told.events[told.seqOf('two')]).id
    const [notice] = viewOf(history).notices
    for (const named of [{ messageId }, { boundary: notice.boundary }]) {
      const { value } = readMessages(history, { sessionId: '', ...named })
      expect(value.map(({ content }) => textOf(content))).toEqual(['two', 'on two', 'four', 'on four'])
    }
    expect(listAttempts(history, { messageId }).value).toMatchObject([{ text: 'two', turns: 2 }])
    expect(notice.turns).toBe(2)
  })

  test("with the edited row lost, search and export both show another plugin's edit", async () => {
    const told = story(version).turn('one').turn('typo').turn('three').edit('typo', 'corrected')
    const lines = plainText(told).split('\n')
    const kept = lines.filter((line) => !/^\{"type":"user\/message".*"typo"/.test(line))
    expect(kept).toHaveLength(lines.length - 1)
    const file = scratchHome().write('session.jsonl', kept.join('\n'))
    expect((await searched(file, 'corrected'))[0].matches).toHaveLength(1)
    expect(await exported(file)).toContain('corrected')
  })

  test('what a fork inherited is marked, so that each token of a home is counted once', async () => {
    const parent = story(version).turn('one').turn('two')
    const child = parent.fork().turn('three')
    const grandchild = child.fork().turn('four')
    const paid = [parent, child, grandchild].flatMap(({ history }) =>
      conversationOf(history).calls.filter(({ inherited }) => !inherited),
    )
    expect(paid.map(({ usage }) => usage.outputTokens)).toEqual([10, 10, 10, 10])

    const file = scratchHome().store(child)
    const { entries } = await historyOf(file)
    expect(entries.map(({ turn }) => turn.inherited)).toEqual([true, true, undefined])
    const { stdout } = await dshRecall(['history', file])
    expect(stdout.match(/\S*100\/10\S*/g)).toEqual(['(100/10)', '(100/10)', '100/10'])
  })

  test('the calls of a recalled attempt are counted once, and no longer stand', () => {
    const told = story(version).turn('one').turn('two').recall('one').undo().recall('two')
    expect(conversationOf(told.history).calls).toMatchObject([
      { kind: 'reply', model: 'deepseek-v4-flash', stands: true },
      { kind: 'reply', stands: false },
    ])
  })

  test('an attempt that was set aside reads whole, with its tools, its edits and how its turns ended', () => {
    const told = story(version)
      .turn('one')
      .turn('two', { tools: [{ input: { command: 'ls' }, output: 'denied', isError: true }], reply: 'no' })
      .turn('typo', { end: 'failed' })
      .edit('typo', 'three')
      .recall('two')
      .turn('other')
    const { history } = told
    const { entries, turns } = transcriptOf(history, history.visibility.spansOf(told.seqOf('two')))
    expect(entries.map(({ role, said }) => [role, gistOf(said)])).toEqual([
      ['user', 'two'],
      ['assistant', expect.stringContaining('bash {"command":"ls"}')],
      ['tool', 'denied'],
      ['assistant', 'no'],
      ['user', 'three'],
    ])
    expect(turns).toMatchObject([
      {
        model: 'deepseek-v4-flash',
        usage: { outputTokens: 20 },
        toolErrors: 1,
        end: { reason: 'completed' },
      },
      { end: { reason: 'error', error: { code: 'SERVER' } } },
    ])
  })
})

test("a compaction's tokens are counted", () => {
  const told = story(4).turn('one').compact()
  const usage = { inputTokens: 7, outputTokens: 3 }
  const events = told.events.map((event) =>
    event.type === 'compaction/summary' ? { ...event, data: { ...event.data, usage } } : event,
  )
  const { history } = new Story(told.header, events)
  expect(conversationOf(history).calls.at(-1)).toMatchObject({ kind: 'compaction', usage, stands: true })
})
