import { Writable } from 'node:stream'
import { describe, expect, test } from 'vitest'
import { Output } from '../../../src/cli/output.ts'
import { encodeBatch, encodeLog } from '../../../src/log/codec/encode.ts'
import { Masker } from '../../../src/offline/secrets/masker.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall } from '../../support/cli.ts'
import { plainText, scratchHome } from '../../support/home.ts'
import { madeUp, privateKey } from '../../support/made-up-keys.ts'

const [KEY, TOKEN, PASSWORD] = [`sk-${madeUp(48, 'a')}`, `ghp_${madeUp(36, 'b')}`, madeUp(14, 'c')]
const PEM = privateKey('d')
const ADDRESS = `postgres://app:${PASSWORD}@db/shop`
const FORMATS = ['md', 'json', 'html']

/** The stretches of six characters that an output has of any secret, beyond the start that a mask leaves. */
const leaksIn = (text) =>
  [KEY.slice(8), TOKEN.slice(8), PASSWORD, PEM.slice(110, -35)].flatMap((secret) =>
    Array.from(secret.slice(5), (_, at) => secret.slice(at, at + 6)).filter((piece) => text.includes(piece)),
  )

function setUp() {
  const { home, store } = scratchHome()
  const tools = [{ input: { command: `echo "\n${TOKEN}"` }, output: `${PEM}\nthe ${TOKEN}` }]
  const session = story(4, { id: 'leaky' })
    .turn(`Please deploy the app ${KEY}`, { tools, reply: `It is the ${PASSWORD}, for the ${ADDRESS}.` })
    .turn(`and the ${ADDRESS}`)
  const file = store(session)
  return { file, run: (args, options) => dshRecall([...args, '--home', home], options) }
}

test.for([
  [['list'], 1],
  [['list', '--json'], 1],
  [['history', 'leaky'], 2],
  [['history', 'leaky', '--json'], 2],
  [['search', 'the '], 1],
  [['search', 'the ', 'leaky'], 3],
  [['search', 'the ', '--json'], 3],
  [['search', TOKEN.slice(20, 30)], 2],
  [['replay', 'leaky'], 4],
  [['replay', 'leaky', '--brief'], 4],
  [['recall', 'leaky', '--seq', '5'], 2],
  ...FORMATS.map((format) => [['export', 'leaky', '--format', format], 4]),
])('%j masks %i at any width, says so, and shows them when asked', async ([args, masked]) => {
  const { run } = setUp()
  for (const columns of [undefined, 30, 57, 80]) {
    const { status, stdout, stderr } = await run(args, { columns })
    expect([status, leaksIn(stdout + stderr)]).toEqual([0, []])
    expect(stderr).toContain(`Masked ${String(masked)} credential`)
  }
  const shown = await run([...args, '--show-secrets'])
  expect([leaksIn(shown.stdout).length > 0, shown.stderr]).toEqual([true, ''])
})

test.for([['--json'], ['--format', 'anthropic']])('replay %s is exact', async (args) => {
  const { stdout, stderr } = await setUp().run(['replay', 'leaky', ...args])
  expect([stdout, stderr]).toEqual([expect.stringContaining(KEY), expect.not.stringContaining('Masked')])
})

test('masked JSON is still JSON, and so are the arguments of a call in it', async () => {
  const { masked, messages } = JSON.parse((await setUp().run(['export', 'leaky', '--format', 'json'])).stdout)
  expect(masked).toBe(4)
  expect(JSON.parse(messages[1].parts.at(-1).arguments).command).toBe(`echo "\n${TOKEN.slice(0, 8)}[secret]"`)
})

test('a command that knows nothing of masking is masked all the same', async () => {
  let written = ''
  const stream = new Writable({ write: (chunk, _, done) => done(void (written += chunk)) })
  const out = new Output(Object.assign(stream, { isTTY: true, columns: 25 }), {}, new Masker())
  await out.print(out.paint('red', KEY))
  await out.printJson({ nested: [{ text: PEM }], message: `it is ${TOKEN.slice(0, 30)}…` })
  await out.printTable([{ title: 'A', text: () => TOKEN, least: 5 }], [{}])
  expect([leaksIn(written), written.match(/\[secret\]/g).length]).toEqual([[], 4])
})

test.for([
  [`Use ${TOKEN.slice(0, 30)}`, 'Use ghp_'],
  [`Use gsk_${madeUp(20)} (2)`, 'Use gsk_'],
  [`Use gsk_${madeUp(20)} (2) (2)`, 'Use gsk_'],
  [`Use postgres://app:${PASSWORD.slice(0, 7)}`, 'Use postgres://app:'],
])('the title %s, which ends within a credential, is masked', ([title, start]) => {
  expect(new Masker().title(title)).toMatch(new RegExp(`^${start}\\w{0,4}\\[secret\\](?: \\(2\\))*$`))
})

test.for([
  'Open http://localhost:3000',
  'Try sk-learn',
  'Fix utf-8 in get_user_by_id',
  'Read report-2024.final',
])('the title %s is not', (title) => {
  expect(new Masker().title(title)).toBe(title)
})

test('the web page has the system prompt and added context only when asked', async () => {
  const { run } = setUp()
  const contextIn = async (...args) =>
    (await run(['export', 'leaky', '--format', 'html', ...args])).stdout.match(
      /System prompt \d|The file policy/g,
    )
  expect(await contextIn()).toBeNull()
  expect(await contextIn('--include-recalled')).toBeNull()
  expect(new Set(await contextIn('--include-context'))).toEqual(
    new Set(['System prompt 4', 'The file policy']),
  )
})

describe.for(FORMATS)('a damaged log as %s', (format) => {
  const recalled = () => story().turn('mistake').recall('mistake')
  const exported = (bytes) => dshRecall(['export', scratchHome().write('log', bytes), '--format', format])
  const MARK = /"incomplete":true|This export is incomplete/

  test("says that it is incomplete, and leaves out what a recall's lost row had taken back", async () => {
    const whole = plainText(recalled().turn('kept'))
    expect((await exported(whole)).stdout).not.toMatch(MARK)
    const { status, stdout } = await exported(whole.replace(/^.*"op":"replace".*$/m, '?'))
    expect([status, stdout]).toEqual([1, expect.stringMatching(MARK)])
    expect([stdout.includes('mistake'), stdout.includes('kept')]).toEqual([false, true])
  })

  test('says so too if the recall is in a torn last write, without which DSH opens the log', async () => {
    const { header, events } = recalled()
    const at = events.findLastIndex(({ type }) => type === 'turn/start')
    const torn = encodeBatch(header, events.slice(at), 'zstd').subarray(0, 40)
    const { stdout, stderr } = await exported(
      Buffer.concat([encodeLog(header, events.slice(0, at), 'zstd'), torn]),
    )
    expect([stdout, stderr]).toEqual([
      expect.stringMatching(MARK),
      expect.stringContaining('were recalled may be in it'),
    ])
  })
})
