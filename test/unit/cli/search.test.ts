import { expect, test } from 'vitest'
import { searchLogs } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall, jsonLines } from '../../support/cli.ts'
import { plainText, scratchHome } from '../../support/home.ts'

function homeOf(...sessions) {
  const scratch = scratchHome()
  for (const session of sessions) scratch.store(session)
  const run = (...args) => dshRecall([...args, '--home', scratch.home])
  const search = async (...args) => jsonLines((await run('search', ...args, '--json')).stdout)
  const snippets = async (...args) => (await search(...args)).map(({ snippet }) => snippet)
  return { ...scratch, run, search, snippets }
}

test('a match has its session, time and a snippet, and ids that other commands take', async () => {
  const long = `${'x'.repeat(500)} the Checkout is slow ${'y'.repeat(500)}`
  const session = story(4, { id: 'shop' }).turn('hello').turn(long)
  const { run, search } = homeOf(session, story(0, { id: 'other' }).turn('nothing'))
  const { seq, time } = session.events[session.seqOf(long)]
  const [match, ...rest] = await search('checkout')
  expect([match, rest]).toMatchObject([{ sessionId: 'shop', title: 'hello', seq, time, role: 'user' }, []])
  expect(match.snippet).toMatch(/^…x+ the Checkout is slow y{1,160}…$/)
  const recall = await run('recall', match.sessionId, '--message', match.messageId, '--json')
  expect(JSON.parse(recall.stdout).boundary).toBe(seq)
  expect((await run('search', 'checkout')).stdout).toMatch(
    new RegExp(`^shop +hello +${seq} .* user +…x`, 'm'),
  )
})

test.for([
  [['超时'], ['结账为什么超时？']],
  [['-E', '^\\p{Script=Han}{2}为'], ['结账为什么超时？']],
  [['-E', '[😀-😎]'], ['ok 😎']],
  [['-E', 'PORT\\-\\d+$'], ['Port-80 (a.b)\nport-81']],
  [['(a.b)'], ['Port-80 (a.b)\nport-81']],
  [['a.b', '--role', 'assistant'], []],
  [['PORT', '--case-sensitive'], []],
  [['caf\u00e9'], ['caf\u00e9']],
  [['"C:\\temp"'], ['…command":"dir "C:\\temp""}']],
])('%j finds %j', async ([args, expected]) => {
  const session = story()
    .turn('结账为什么超时？', { reply: 'ok 😎' })
    .turn('Port-80 (a.b)\nport-81', {
      reply: 'cafe\u0301',
      tools: [{ input: { command: 'dir "C:\\temp"' } }],
    })
  expect(await homeOf(session).snippets(...args)).toEqual(expected)
})

test.for([4, 3, 0])('on v%i it finds originals once, and removed text only if asked', async (version) => {
  const session = story(version)
    .turn('fig edited')
    .turn('fig cut')
    .turn('fig back', { tools: [{ output: 'fig output' }], prune: true })
    .recall('fig back')
    .undo()
    .edit('fig edited', 'fig edit')
    .deleteTurn('fig cut')
    .compact({ summary: 'all' })
    .turn('fig recalled')
    .recall('fig recalled')
  const { search, snippets } = homeOf(session)
  expect(await snippets('fig')).toEqual(['fig back', 'fig output', 'fig edit'])
  const all = await search('fig', '--include-recalled')
  expect(all).toHaveLength(6)
  expect(all.filter(({ recalled }) => recalled).map(({ snippet }) => snippet)).toEqual([
    'fig edited',
    'fig cut',
    'fig recalled',
  ])
  expect(await snippets('system-reminder', '--include-recalled')).toEqual([])
})

test('a log that cannot be read is named, and the others are searched', async () => {
  const holed = story(4, { id: 'holed' }).turn('one').turn('fig two')
  const { run, store } = homeOf(story().turn('fig'))
  store(story(4, { id: 'broken' }), { bytes: 'no log' })
  store(holed, { encoding: 'plain', bytes: plainText(holed).replace('{"type":"step/start"', '?') })
  const { stdout, stderr } = await run('search', 'fig', '--json')
  expect(jsonLines(stdout).map(({ sessionId }) => sessionId)).toEqual(
    expect.arrayContaining(['story', 'holed']),
  )
  expect(stderr.match(/(?:broken|holed)\S+ was not searched in full/g)).toHaveLength(2)
})

test.for([[''], ['-E', '('], ['fig', 'missing']])('%j is wrong usage', async (args) => {
  expect(await homeOf(story()).run('search', ...args)).toMatchObject({ status: 2, stdout: '' })
})

test('threads give the same results, and a global pattern keeps no state', async () => {
  const { home } = homeOf(...['a', 'b', 'c'].map((id) => story(4, { id }).turn('fig', { reply: 'fig' })))
  const found = (threads) => Array.fromAsync(searchLogs(/fig/g, { home, threads }))
  expect((await found(1)).map(({ matches }) => matches.length)).toEqual([2, 2, 2])
  expect(await found(2)).toEqual(await found(1))
})
