import { afterEach, expect, test, vi } from 'vitest'
import { parseSince } from '../../../src/cli/selection.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall, jsonLines } from '../../support/cli.ts'
import { asSubagent, scratchHome } from '../../support/home.ts'

const DAY_MS = 86_400_000
const session = (id, day, cwd = '/shop') =>
  story(4, { id, cwd, createdAt: Date.UTC(2026, 8, day, 12) }).turn(`${id} title`)

function homeOf(...sessions) {
  const { home, store } = scratchHome()
  for (const each of sessions) store(each)
  const run = (args, columns?) => dshRecall([...args, '--home', home], { columns, env: { NO_COLOR: '1' } })
  const lines = async (...args) => (await run(['list', ...args], 80)).stdout.trimEnd().split('\n').slice(1)
  const ids = async (...args) => (await lines(...args)).map((line) => line.split(' ')[0])
  return { run, lines, ids }
}

const family = () => [
  session('parent', 1),
  asSubagent(session('child', 2, '/worktree'), 'parent'),
  asSubagent(session('grandchild', 9), 'child'),
  asSubagent(session('orphan', 3, '/blog'), 'deleted'),
  session('other', 5, '/shopping').fork(),
]

afterEach(() => vi.unstubAllEnvs())

test('subagents are folded under their session, and a fork or an orphan has its own row', async () => {
  const { run, lines, ids } = homeOf(...family())
  expect(await lines()).toEqual([
    expect.stringMatching(/^parent +parent title +\/shop +2026-09-(?:09|10) \S+ .* 2$/),
    expect.stringMatching(/^other-fork +other title/),
    expect.stringMatching(/^orphan +\(subagent\) orphan/),
  ])
  expect(await ids('--subagents')).toEqual(['parent', 'grandchild', 'child', 'other-fork', 'orphan'])
  expect(jsonLines((await run(['list', '--json'])).stdout)).toHaveLength(5)
})

test('the subagents of a deleted session stay together, in the list and in the usage', async () => {
  const { run, lines, ids } = homeOf(asSubagent(session('a', 2), 'gone'), asSubagent(session('b', 1), 'gone'))
  expect(await lines()).toEqual([expect.stringMatching(/^gone +\(only its subagents\) +\/shop .* 2$/)])
  expect(await ids('--subagents')).toEqual(['gone', 'a', 'b'])
  expect(jsonLines((await run(['usage', '--json'])).stdout)).toMatchObject([
    { key: 'gone', title: null, calls: 2 },
  ])
})

test('no session is lost where parents run in a circle, and --health shows a refused subagent', async () => {
  const refused = session('bad', 2).append({ type: 'plugin/own', data: {} })
  const { ids } = homeOf(
    asSubagent(session('a', 4), 'b'),
    asSubagent(session('b', 3), 'a'),
    session('parent', 1),
    asSubagent(refused, 'parent'),
  )
  expect(await ids()).toEqual(['a', 'b', 'parent'])
  expect(await ids('--health')).toEqual(['a', 'b', 'parent', 'bad'])
})

test('--since, --folder and --limit narrow the list down', async () => {
  const { run, ids } = homeOf(...family(), session('windows', 4, 'C:\\Work\\Shop'))
  expect(await ids('--since', '2026-09-05')).toEqual(['grandchild', 'other-fork'])
  expect(await ids('--folder', '/shop/', '--subagents')).toEqual(['parent', 'grandchild', 'child'])
  expect(await ids('--folder', 'c:/work')).toEqual(['windows'])
  expect(await ids('--limit', '2')).toEqual(['parent', 'other-fork'])
  expect((await run(['list', '--limit', '1'])).stderr).toBe('and 3 more\n')
  expect(await run(['list', '--folder', '/none'])).toEqual({
    status: 0,
    stdout: '',
    stderr: 'No session matches.\n',
  })
})

test.for([
  ['--since', '2026-02-30'],
  ['--since', '7'],
  ['--since', '3m'],
  ['--limit', '0'],
])('%j is wrong usage', async (args) => expect((await homeOf().run(['list', ...args])).status).toBe(2))

test('a day begins at local midnight', () => {
  vi.stubEnv('TZ', 'Asia/Shanghai')
  const [now, midnight] = ['2026-09-21T02:00+08:00', '2026-09-21T00:00+08:00'].map(Date.parse)
  expect(
    ['today', '2026-09-21', 'yesterday', '2026-09-21 02:00', '2h', '1w'].map((text) => parseSince(text, now)),
  ).toEqual([midnight, midnight, midnight - DAY_MS, now, midnight, now - 7 * DAY_MS])
})

test('at 80 columns the date stays and a column of zeros goes, and --ids prints what the HTTP API takes', async () => {
  const id = 'session-3b6674c3-0000-4000-8000-123456789abc'
  const told = session(id, 1, `/${'long/'.repeat(20)}shop`)
  const { run, ids } = homeOf(told)
  expect((await run(['list'], 80)).stdout).toMatch(
    /^ID +TITLE +FOLDER +UPDATED +SIZE\n3b6674c3 .*….*shop {2}2026-/,
  )
  expect(await ids('--ids')).toEqual([id])
  const messageId = told.events[told.seqOf(`${id} title`)].data.id
  expect((await run(['history', id, '--ids'], 80)).stdout).toContain(`  ${messageId}  `)
})
