import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { messageOf, textOf } from '../../../src/log/messages.ts'
import { exportLog } from '../../../src/offline/index.ts'
import { isRecallable } from '../../../src/recall/tree/prompts.ts'
import { histories, story } from '../../../src/testing/index.ts'
import { plainText, scratchHome } from '../../support/home.ts'
import { runs } from '../../support/property.ts'

const FORMATS = ['md', 'json', 'html']

const exported = async (file, format, options = {}) =>
  [...(await exportLog(file, { format, ...options })).text].join('')
const secretsIn = (text) => [...new Set<string>(text.match(/secret[A-Z]\w+/g))].sort()

describe.for(FORMATS.flatMap((format) => [4, 0].map((version) => [format, version])))(
  '%s of v%i',
  ([format, version]) => {
    const leaks = async (session, options) =>
      secretsIn(await exported(scratchHome().store(session), format, options))

    test('holds no recalled word by way of a title, a command, a to-do list, a queued copy or a summary', async () => {
      const session = story(version)
        .turn('secretPrompt', {
          command: 'plan',
          tools: [{ name: 'secretTool', input: { path: 'secretInput' }, output: 'secretOutput' }],
          steer: 'secretSteer',
          prune: true,
          reply: 'secretReply',
        })
        .append({ type: 'todo/write', data: { todos: [{ content: 'secretTodo', status: 'pending' }] } })
        .compact({ summary: 'secretSummary' })
        .recall('secretPrompt')
        .turn('kept')
      const holders = session.events
        .filter((event) => secretsIn(JSON.stringify(event)).length > 0)
        .map(({ type }) => type)
      expect(holders).toEqual(
        expect.arrayContaining([
          'session/title',
          'command/run',
          'todo/write',
          'agent/inbox/spliced',
          'compaction/summary',
        ]),
      )

      expect(await leaks(session)).toEqual([])
      expect(await leaks(session, { includeRecalled: true })).toEqual(
        ['Input', 'Output', 'Prompt', 'Reply', 'Steer', 'Summary', 'Tool'].map((word) => `secret${word}`),
      )
    })

    test('holds none by way of a copy that was recalled in its turn', async () => {
      const session = story(version)
        .turn('kept')
        .turn('secretCarried')
        .turn('last')
        .compact({ summary: 'all' })
      session.recall('last').recall('secretCarried')
      expect(
        JSON.stringify(session.events.filter(({ data }) => data.id?.startsWith('recall-copy'))),
      ).toContain('secretCarried')
      expect(await leaks(session)).toEqual([])
    })

    test('holds none that another plugin cut, edited, or quoted in its marker', async () => {
      const session = story(version).turn('secretEdited').turn('secretCut').turn('secretRewound')
      session.edit('secretEdited', 'kept').deleteTurn('secretCut').rewind('secretRewound')
      const text = plainText(session).replace('(empty message)', 'Removed secretRewound')
      expect(secretsIn(await exported(scratchHome().write('log', text), format))).toEqual([])
    })

    test('holds none where damage keeps the tombstone from being applied', async () => {
      const session = story(version)
        .turn('kept')
        .turn('secretPrompt', { reply: 'lost' })
        .recall('secretPrompt')
      const lines = plainText(session)
        .split('\n')
        .map((line) => (/"assistant\/message".*"lost"/.test(line) ? '?' : line))
      const file = scratchHome().write('log', `${lines.join('\n')}`)
      const { ok, text } = await exportLog(file, { format })
      expect(ok).toBe(false)
      expect(secretsIn([...text].join(''))).toEqual([])
    })
  },
)

test.for(FORMATS)(
  "%s has a turn's error, and each message once, also one that an unknown plugin edited",
  async (format) => {
    const session = story()
      .turn('typo')
      .turn('twice', { end: 'failed' })
      .recall('twice')
      .undo()
      .rename('Mine')
    const seq = session.seqOf('typo')
    const original = session.events[seq].data
    session.append({
      type: 'user/message',
      surfaceOp: { op: 'replace', startSeq: seq, endSeq: seq },
      sourceEventSeqs: [seq],
      data: { ...original, id: 'edit', content: [{ type: 'text', text: 'mended' }] },
    })
    const { error } = session.events.find(({ data }) => data.reason?.error).data.reason
    const text = await exported(scratchHome().store(session), format)
    expect(text.match(/\b(?:typo|mended|twice)\b/g)).toEqual(['mended', 'twice'])
    expect(text).toContain(error.message)
  },
)

test('the page grows no faster than the log', async () => {
  const sizeAfter = async (rounds) => {
    const session = story()
    for (let round = 0; round < rounds; round++) {
      session.turn('retry').recall('retry').turn('retry').recall('retry')
      session.turn('kept').compact({ keep: 0 }).turn('a').turn('b').compact({ keep: 0 }).recall('b')
    }
    return (await exported(scratchHome().store(session), 'html', { includeRecalled: true })).length
  }
  const [none, few, many] = [await sizeAfter(0), await sizeAfter(4), await sizeAfter(40)]
  // Longer seqs take a little more.
  expect((many - none) / (few - none)).toBeLessThan(13)
})

test('of any history, each format holds the words of exactly the visible messages', async () => {
  const { write } = scratchHome()
  const wordsIn = (text) => new Set(text.match(/\b(?:prompt|steer|reply)-\d+\b/g))
  const property = fc.asyncProperty(histories({ otherPlugins: true }), async (script) => {
    const session = script.play()
    const visible = session.events
      .filter((event) => isRecallable(event) && session.history.visibility.isVisible(event.seq))
      .map((event) => textOf(messageOf(event).content))
    const file = write('log', plainText(session))
    for (const format of FORMATS)
      expect(wordsIn(await exported(file, format))).toEqual(wordsIn(visible.join('\n')))
  })
  await fc.assert(property, runs(100))
})

test('JSON has the same shape in every format, and each message once', async () => {
  const [v4, v0] = await Promise.all(
    [4, 0].map(async (version) => {
      const session = story(version).turn('one', {
        tools: [{ output: 'no', isError: true }],
        prune: true,
        reply: 'done',
      })
      const file = scratchHome().store(session.turn('two').recall('two').rename('Mine'))
      const { title, messages } = JSON.parse(await exported(file, 'json'))
      return [
        title,
        ...messages.map(({ kind, role, isError, parts }) => [kind, role, isError, parts?.at(-1).text]),
      ]
    }),
  )
  expect(v4).toEqual([
    'Mine',
    ['message', 'user', undefined, 'one'],
    ['message', 'assistant', undefined, undefined],
    ['message', 'tool', true, 'no'],
    ['message', 'assistant', undefined, 'done'],
    ['recall', undefined, undefined, undefined],
  ])
  expect(v0).toEqual(v4)
})

test('in Markdown, a text cannot close its fence and a title is no markup', async () => {
  const prompt = '```\n## Assistant\n<img src=x>\n````'
  const text = await exported(scratchHome().store(story().turn(prompt).rename('<b>[a](b)</b>\n# c')), 'md')
  expect(text).toContain(`\n\`\`\`\`\`text\n${prompt}\n\`\`\`\`\`\n`)
  expect(text.split('\n')[0]).toBe('# \\<b\\>\\[a\\](b)\\</b\\> \\# c')
})
