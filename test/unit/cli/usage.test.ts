import { expect, test } from 'vitest'
import { usageOf } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall, jsonLines } from '../../support/cli.ts'
import { asSubagent, plainText, scratchHome } from '../../support/home.ts'

/** A story reports 100 tokens in and 10 out for each reply. */
const replies = (count) => ({
  inputTokens: 100 * count,
  outputTokens: 10 * count,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
})

function homeOf(...sessions) {
  const scratch = scratchHome()
  for (const session of sessions) scratch.store(session)
  const { home } = scratch
  return { ...scratch, run: (args, options?) => dshRecall(['usage', ...args, '--home', home], options) }
}

function changed({ header, events }, change) {
  const copies = structuredClone(events)
  copies.forEach(change)
  return { header, events: copies }
}

test.for([4, 3, 0])(
  'on v%i each call counts once, whatever a recall, an undo or a fork has copied',
  async (version) => {
    const parent = story(version)
      .turn('one')
      .turn('two', { tools: [{}] })
      .recall('two')
      .undo()
      .turn('three')
      .recall('three')
    const { home } = homeOf(parent, parent.fork().turn('four'), parent.fork().fork())
    const { rows, total } = await usageOf({ home })
    expect(rows).toMatchObject([
      { key: 'story', title: 'one', calls: 4, usage: replies(4), setAside: replies(1) },
      { key: 'story-fork', calls: 1, usage: replies(1), setAside: replies(0) },
    ])
    expect(total.usage).toEqual(replies(5))
  },
)

test('subagents count towards their session, and are set aside with the turn that started them', async () => {
  const parent = story().turn('kept').turn('regretted').recall('regretted')
  const during = (prompt, id) =>
    story(4, { id, createdAt: parent.events[parent.seqOf(prompt)].time }).turn('task')
  const { home, store } = homeOf(
    asSubagent(during('kept', 'a'), 'story'),
    asSubagent(during('regretted', 'b'), 'story'),
    asSubagent(story(4, { id: 'c', createdAt: 2e12 }).turn('task'), 'b'),
    story(4, { id: 'other' }).turn('one'),
  )
  const file = store(parent)
  const row = { key: 'story', usage: replies(5), subagents: replies(3), setAside: replies(3) }
  expect((await usageOf({ home, threads: 2 })).rows).toMatchObject([row, { key: 'other' }])
  expect((await usageOf({ home, logs: ['story', file, 'b'] })).rows).toMatchObject([row])
  expect((await usageOf({ home, logs: ['b'] })).rows).toMatchObject([{ key: 'b', usage: replies(2) }])
})

test.for([4, 0])(
  'on v%i a call that broke off counts with the tokens that its stream reported',
  async (version) => {
    const chunk = { type: 'usage', usage: { inputTokens: 100, outputTokens: 10 } }
    const session = changed(story(version).turn('one', { retries: 2 }), ({ type, data }) => {
      if (type === 'assistant/attempt') data.stream.unshift({ type: 'chunk', time: 1, chunk })
      if (data.chunk?.reason?.kind === 'error') data.chunk = chunk
    })
    const { rows } = await usageOf({ home: homeOf(session).home, by: 'model' })
    expect(rows).toMatchObject([{ key: 'deepseek-v4-flash', calls: 3, usage: replies(3) }])
  },
)

const withCompaction = () =>
  changed(
    story(4, { createdAt: new Date(2026, 8, 20, 12).getTime() })
      .turn('one')
      .turn('two')
      .compact(),
    (event) => {
      if (event.type !== 'compaction/summary') return
      event.data.model = 'summariser'
      event.data.usage = {
        inputTokens: 1000,
        outputTokens: 50,
        cacheReadTokens: 7_000_000,
        cacheWriteTokens: 200,
      }
      event.time = new Date(2026, 8, 21, 0, 30).getTime()
    },
  )

test('a compaction counts, by its own model and day', async () => {
  const { run } = homeOf(withCompaction())
  const rows = async (...args) =>
    jsonLines((await run([...args, '--json'])).stdout).map(({ key, calls }) => [key, calls])
  expect(await rows('--by', 'model')).toEqual([
    ['summariser', 1],
    ['deepseek-v4-flash', 2],
  ])
  expect(await rows('--by', 'day')).toEqual([
    ['2026-09-21', 1],
    ['2026-09-20', 2],
  ])
  expect(await rows('--by', 'day', '--limit', '1')).toEqual([['2026-09-21', 1]])
})

test('a session and an older copy of it count once, as the session', async () => {
  const session = story().turn('one')
  const { home, store, write } = homeOf()
  const copy = write('copy.jsonl', plainText(session))
  const logs = [store(session.turn('two')), copy]
  expect((await usageOf({ home, logs })).total.usage).toEqual(replies(2))
})

test('--since counts only the later calls of a session that began earlier', async () => {
  const session = story(4, { createdAt: 1e12 }).turn('one').turn('two')
  const since = session.events[session.seqOf('two')].time
  expect((await usageOf({ home: homeOf(session).home, since })).total.usage).toEqual(replies(1))
})

test('the table keeps fresh and cached tokens apart, and a log that cannot be read is named', async () => {
  const { run, store } = homeOf(withCompaction(), story(4, { id: 'second' }).turn('try').recall('try'))
  store(story(4, { id: 'broken' }), { bytes: 'no log' })
  const { status, stdout, stderr } = await run([], { columns: 80, env: { NO_COLOR: '1' } })
  expect([status, stderr]).toEqual([0, expect.stringMatching(/broken\S+ is not counted in full/)])
  expect(stdout).toBe(
    [
      'SESSION  TITLE        CALLS  FRESH IN  CACHED IN  OUT  SET ASIDE',
      'story    one              3     1,400  7,000,000   70',
      'second   New session      1       100          0   10        110',
      'total                     4     1,500  7,000,000   80        110',
      '',
      '7,001,580 tokens in all.',
      '7,001,250 (100%) went on compactions.',
      '110 (under 1%) went on attempts that were set aside.',
      '',
    ].join('\n'),
  )
})
