import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, test } from 'vitest'
import { deriveMessages } from '../../../src/surface-fold/index.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall, jsonLines } from '../../support/cli.ts'
import { plainText, scratchHome } from '../../support/home.ts'

const twoTurns = () => story().turn('one').turn('two')

describe('usage', () => {
  test.for([
    [],
    ['nonsense'],
    ['replay'],
    ['replay', 'missing'],
    ['verify', '--nonsense'],
    ['list'],
    ['verify'],
  ])('%j is wrong usage where there is no home', async (args) => {
    expect(await dshRecall(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(/\S/) })
  })

  test.for([
    ['--at', '-1'],
    ['--at', '1.5'],
    ['--at', '999'],
  ])('replay %j is wrong usage', async (args) => {
    expect(await dshRecall(['replay', scratchHome().store(twoTurns()), ...args])).toMatchObject({
      status: 2,
      stdout: '',
    })
  })

  test.for(['list', 'verify', 'replay', 'history', 'export'])(
    'the help of %s has examples',
    async (command) => {
      expect(await dshRecall([command, '--help'])).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(`Examples:\n  dsh-recall ${command}`),
      })
    },
  )

  test('sessions are found through DSH_HOME, --home or --root', async () => {
    const { home, store } = scratchHome()
    store(twoTurns())
    const ids = async (args, env) =>
      jsonLines((await dshRecall(['list', '--json', ...args], { env })).stdout).map(({ id }) => id)
    expect(await ids([], { DSH_HOME: home })).toEqual(['story'])
    expect(await ids(['--home', home])).toEqual(['story'])
    expect(await ids(['--root', join(home, 'sessions')])).toEqual(['story'])
  })

  test.for(['list', 'verify'])('%s of an unused home says so, and succeeds', async (command) => {
    expect(await dshRecall([command, '--home', scratchHome().home])).toEqual({
      status: 0,
      stdout: '',
      stderr: expect.stringContaining('no sessions'),
    })
  })
})

describe('verify', () => {
  test('a warning fails only with --strict, and a refusal always', async () => {
    const { write } = scratchHome()
    const torn = write('torn', `${plainText(twoTurns())}{"type`)
    const refused = write('refused', plainText(twoTurns().append({ type: 'plugin/own', data: {} })))
    expect((await dshRecall(['verify', torn])).status).toBe(0)
    expect((await dshRecall(['verify', torn, '--strict'])).status).toBe(1)
    const { status, stdout } = await dshRecall(['verify', refused, torn])
    expect(status).toBe(1)
    expect(stdout).toMatch(
      /^refused .*refused\n +S1 at line \d+, seq \d+: [^]*^warning .*torn[^]*^DSH 0.2 opens 1 of 2 logs/m,
    )
  })

  test('--json is a line for each log', async () => {
    const session = twoTurns()
    const file = scratchHome().store(session)
    expect(jsonLines((await dshRecall(['verify', file, '--json'])).stdout)).toEqual([
      { file, format: 4, ok: true, events: session.events.length, problems: [] },
    ])
  })
})

describe('replay', () => {
  test('--json gives nodes, messages and recalls, now and at any seq', async () => {
    const session = twoTurns()
    const before = { at: session.events.length - 1, nodes: session.nodes }
    const file = scratchHome().store(session.recall('two'))
    const replay = async (...args) =>
      JSON.parse((await dshRecall(['replay', file, '--json', ...args])).stdout)
    const seen = ({ nodes }) => ({
      format: 4,
      events: session.events.length,
      nodes: nodes.map(({ seq }) => seq),
      messages: deriveMessages({ nodes }),
    })

    const recall = {
      seq: session.nodes.at(-1).seq,
      kind: 'recall',
      writer: 'dsh-recall-kit',
      target: session.seqOf('two'),
    }
    expect(await replay()).toEqual({ ...seen(session), recalls: [expect.objectContaining(recall)] })
    expect(await replay('--at', `${before.at}`)).toEqual({ ...seen(before), recalls: [] })
  })

  test('for people, a message that came back goes by the seq of its original', async () => {
    const session = twoTurns().recall('two').undo()
    const { stdout } = await dshRecall(['replay', scratchHome().store(session)])
    expect(stdout).toContain(`user (seq ${session.seqOf('two')})\n  two\n`)
  })

  test('for people, it has each message and a count', async () => {
    const session = story().turn('one\nuser (seq 1)', {
      tools: [{ input: { a: 1 }, output: 'no', isError: true }],
    })
    const { stdout } = await dshRecall(['replay', scratchHome().store(session)])
    expect(stdout).toMatch(
      /^user \(seq \d+\)\n {2}one\n {2}user \(seq 1\)\n[^]*-> bash \{"a":1\}[^]*failed\)\n {2}no\n[^]*The model sees 6 messages/m,
    )
  })
})

test.for(['replay', 'history', 'export'])(
  '%s reads a refused log, and fails only if it had to skip something',
  async (command) => {
    const { write } = scratchHome()
    const whole = await dshRecall([
      command,
      write('whole', plainText(twoTurns().append({ type: 'plugin/own', data: {} }))),
    ])
    expect(whole).toEqual({
      status: 0,
      stdout: expect.stringContaining('two'),
      stderr: expect.stringContaining('S1'),
    })
    const holed = await dshRecall([
      command,
      write('holed', plainText(twoTurns()).replace('{"type":"step/start"', '?')),
    ])
    expect(holed).toEqual({
      status: 1,
      stdout: expect.stringContaining('two'),
      stderr: expect.stringMatching(/D1 at line \d+.*skipped/),
    })
  },
)

test("export takes its format from the file's name, and overwrites nothing", async () => {
  const { home, store } = scratchHome()
  const file = store(twoTurns())
  for (const page of ['a.html', 'b.htm', 'C.HTML'].map((name) => join(home, name))) {
    expect(await dshRecall(['export', file, '--out', page])).toEqual({ status: 0, stdout: '', stderr: '' })
    expect(readFileSync(page, 'utf8')).toMatch(/^<!doctype html>/)
  }
  const bytes = readFileSync(file)
  expect((await dshRecall(['export', file, '--out', file])).status).toBe(2)
  expect(readFileSync(file)).toEqual(bytes)
})

test('export writes no Markdown under the name of another format, unless it is told to', async () => {
  const { home, store } = scratchHome()
  const run = (name, ...flags) =>
    dshRecall(['export', store(twoTurns()), '--out', join(home, name), ...flags])
  expect(await run('y.PDF')).toMatchObject({ status: 2, stderr: expect.stringContaining('export to .html') })
  expect(existsSync(join(home, 'y.PDF'))).toBe(false)
  expect((await run('y.pdf', '--format', 'md')).status).toBe(0)
  expect((await run('y.txt')).status).toBe(0)
  expect(readFileSync(join(home, 'y.txt'), 'utf8')).toMatch(/^# /)
})

test.for([[['--json']], [['--format', 'anthropic']]])(
  'replay %j writes to --out what it would print, in UTF-8',
  async ([flags]) => {
    const { home, store } = scratchHome()
    const [file, out] = [store(story().turn('你好')), join(home, 'request.json')]
    const { stdout } = await dshRecall(['replay', file, ...flags])
    expect(stdout).toContain('你好')
    expect(await dshRecall(['replay', file, ...flags, '--out', out])).toMatchObject({ status: 0, stdout: '' })
    expect(readFileSync(out, 'utf8')).toBe(stdout)
    expect((await dshRecall(['replay', file, '--out', `${out}.txt`])).stderr).toContain('--out needs')
  },
)

test('a closed pipe ends the real process quietly', async () => {
  const file = scratchHome().store(story(4, { deltaLength: 0 }).turn('long '.repeat(1_000_000)))
  const child = spawn(process.execPath, [
    '--no-warnings',
    join(import.meta.dirname, '../../../src/cli/main.ts'),
    'replay',
    file,
    '--json',
  ])
  child.stdout.once('data', () => child.stdout.destroy())
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [0, null]])
})

test('a reader that goes away stops no write, and hides no refusal', async () => {
  const { store } = scratchHome()
  const torn = ['a', 'b'].map((id) => {
    const session = story(4, { id }).turn('one')
    return store(session, { encoding: 'plain', bytes: `${plainText(session)}{"type":` })
  })
  expect(await dshRecall(['repair', ...torn, '--write'], { isUnread: true })).toMatchObject({ status: 0 })
  for (const file of torn) expect(readFileSync(file, 'utf8')).toMatch(/\n$/)
  const refused = store(story(4, { id: 'c' }), { encoding: 'plain', bytes: 'no log' })
  expect(await dshRecall(['verify', ...torn, refused], { isUnread: true })).toMatchObject({ status: 1 })
})
