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
  expect((await run('search', 'checkout', 'shop')).stdout).toMatch(new RegExp(`^ *${seq} .* user +…x`, 'm'))
  expect(Object.keys(match).join()).toBe('sessionId,file,title,seq,messageId,time,role,recalled,snippet')
})

test('the table of a home has a row for each session, the newest first, with its title at 80 columns', async () => {
  const told = (id, createdAt) => story(4, { id: `session-${id}-0000-4000`, createdAt })
  const { home } = homeOf(
    told('aaaaaaaa', 1e12).turn('Old title').turn('a fig'),
    told('bbbbbbbb', 2e12).turn('New title').turn('fig '.repeat(50), { reply: 'figs' }),
  )
  const { stdout, stderr } = await dshRecall(['search', 'fig', '--home', home], {
    columns: 80,
    env: { NO_COLOR: '1' },
  })
  expect(stdout.trimEnd().split('\n')).toEqual([
    expect.stringMatching(/^SESSION +TITLE +DATE +HITS +FIRST MATCH$/),
    expect.stringMatching(/^bbbbbbbb +New title +2033-05-1\d +2 +fig fig.*…$/),
    expect.stringMatching(/^aaaaaaaa +Old title +2001-09-0\d +1 +a fig$/),
  ])
  expect(stderr).toContain("put a session's id after the text")
})

test('words are found in any order when asked, and for a person also when the phrase is nowhere', async () => {
  const session = story().turn('an empty cart').turn('the cart is empty').turn('an empty box')
  const { home, run, snippets } = homeOf(session)
  expect(await snippets('empty cart')).toEqual(['an empty cart'])
  expect(await snippets('EMPTY  cart', '--any-order')).toEqual(['an empty cart', 'the cart is empty'])
  expect(await run('search', 'cart empty')).toMatchObject({
    stdout: expect.stringMatching(/ 2 +an empty cart/),
    stderr: expect.stringContaining('These have its words in any order'),
  })
  expect(await run('search', 'cart empty', '--json')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('Add --any-order'),
  })
  const found = (options) => Array.fromAsync(searchLogs('cart empty', { home, ...options }))
  expect([await found({}), await found({ anyOrder: true })]).toMatchObject([[], [{ matches: [{}, {}] }]])
  expect((await run('search', 'empty', 'cart')).stderr).toContain('one pair of quotes')
})

test('a hint says that only recalled text matches, and quotes none of it', async () => {
  const { run } = homeOf(story().turn('one').turn('a ripe fig').recall('a ripe fig'))
  const hint = 'No message matches.\nIt is in 1 recalled message. Add --include-recalled to see it.\n'
  for (const text of ['fig', 'fig ripe'])
    expect(await run('search', text)).toEqual({ status: 0, stdout: '', stderr: hint })
  for (const args of [['plum'], ['system-reminder'], ['fig', '--role', 'tool']])
    expect((await run('search', ...args)).stderr).toBe('No message matches.\n')
})

test('--since goes by the time of each message, and --folder and --limit narrow it down', async () => {
  const shop = story(4, { id: 'shop', cwd: '/shop/web', createdAt: 1e12 }).turn('fig early')
  const turnsBefore = shop.events.length
  const events = shop
    .turn('fig late')
    .events.map((event) => (event.seq < turnsBefore ? event : { ...event, time: 2e12 }))
  const { snippets } = homeOf(
    { header: shop.header, events },
    story(4, { cwd: '/shopping' }).turn('fig other'),
  )
  expect(await snippets('fig', '--since', '2030-01-01')).toEqual(['fig late'])
  expect(await snippets('fig', '--folder', '/shop')).toEqual(['fig early', 'fig late'])
  expect(await snippets('fig', '--limit', '1')).toEqual(['fig early'])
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

test.for([[''], ['-E', '('], ['fig', 'missing'], ['-E', 'a', '--any-order']])(
  '%j is wrong usage',
  async (args) => {
    expect(await homeOf(story()).run('search', ...args)).toMatchObject({ status: 2, stdout: '' })
  },
)

test('threads give the same results, and a global pattern keeps no state', async () => {
  const { home } = homeOf(...['a', 'b', 'c'].map((id) => story(4, { id }).turn('fig', { reply: 'fig' })))
  const found = (threads) => Array.fromAsync(searchLogs(/fig/g, { home, threads }))
  expect((await found(1)).map(({ matches }) => matches.length)).toEqual([2, 2, 2])
  expect(await found(2)).toEqual(await found(1))
})
