import { stripVTControlCharacters } from 'node:util'
import stringWidth from 'string-width'
import { expect, test } from 'vitest'
import { story } from '../../../src/testing/index.ts'
import { dshRecall } from '../../support/cli.ts'
import { scratchHome } from '../../support/home.ts'

const HOSTILE = 'a\u001B]0;title\u0007\u009B2J\r\u0008\u007F\u202Ez'
const WIDE = '把结果写进变更日志 👨‍👩‍👧 and a long English tail '.repeat(4)
const COMMANDS = [
  ['list', '--health'],
  ['history', 'story'],
  ['search', '日志'],
  ['replay', 'story', '--brief'],
  ['replay', 'story'],
]

function homeWith(text, cwd = `/${text}`.slice(0, 20)) {
  const { home, store } = scratchHome()
  store(
    story(4, { cwd })
      .turn(text, { tools: [{ name: text }], reply: text })
      .turn('two')
      .recall('two')
      .rename(text),
  )
  return { home, store, env: { DSH_HOME: home } }
}

test.for([
  ...COMMANDS.filter(([name]) => name !== 'search'),
  ['verify'],
  ['usage'],
  ['search', 'title'],
  ['export', 'story'],
  ['replay', HOSTILE],
])('%j lets no control character through', async (args) => {
  const { env, store } = homeWith(HOSTILE)
  store(story(4, { id: HOSTILE }).append({ type: HOSTILE, data: {} }))
  const { stdout, stderr } = await dshRecall(args, { env })
  expect(stdout + stderr).toContain('a\\u001b]0;title')
  expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202E]/u)
})

test('JSON is the same data on a terminal, where it holds no control character either', async () => {
  const { env } = homeWith(HOSTILE)
  const piped = await dshRecall(['replay', 'story', '--json'], { env })
  const shown = await dshRecall(['replay', 'story', '--json'], { env, columns: 80 })
  expect(piped.stdout).toContain('\u009B')
  expect(shown.stdout.trim()).not.toMatch(/[\p{Cc}\u202E]/u)
  expect(JSON.parse(shown.stdout)).toEqual(JSON.parse(piped.stdout))
})

test.for(COMMANDS.flatMap((args) => [24, 41, 80].map((columns) => [args, columns])))(
  '%j fits %i columns',
  async ([args, columns]) => {
    const { stdout } = await dshRecall(args, { env: homeWith(WIDE).env, columns })
    const widest = Math.max(...stdout.split('\n').map((line) => stringWidth(line)))
    expect(widest).toBeLessThanOrEqual(columns)
    expect(widest).toBeGreaterThan(columns - 8)
  },
)

test('columns line up beside wide characters, and a short id names its session', async () => {
  const { env, store } = homeWith('结账 🎉')
  for (const end of ['1111', '2222']) store(story(4, { id: `session-3b6674c3-${end}` }).rename('plain'))
  const { stdout } = await dshRecall(['list'], { env, columns: 100 })
  const lines = stripVTControlCharacters(stdout).trimEnd().split('\n')
  expect(new Set(lines.map((line) => stringWidth(/^.*(?:SIZE|B)/.exec(line)[0]))).size).toBe(1)
  const ids = lines.slice(1).map((line) => line.split(' ')[0])
  expect(ids.sort()).toEqual(['3b6674c3-1', '3b6674c3-2', 'story'])
  for (const id of ids) expect((await dshRecall(['replay', id], { env })).status).toBe(0)
})

test.for([30, 31])('a cut at %i columns splits no rare character', async (columns) => {
  const { stdout } = await dshRecall(['history', 'story'], {
    env: homeWith('𠮷'.repeat(60), '/').env,
    columns,
  })
  expect(stdout).toContain('𠮷…')
  expect(stdout.isWellFormed()).toBe(true)
})

test('colour and the progress bar appear only on a terminal', async () => {
  const { env, store } = homeWith('one')
  store(story(4, { id: 'second' }))
  const piped = await dshRecall(['verify'], { env })
  expect(piped.stdout).not.toContain('\u001B')
  expect(piped.stderr).toBe('')
  const shown = await dshRecall(['verify', '--verbose'], { env, columns: 80 })
  expect(shown.stdout).toContain('\u001B[32mok')
  expect(shown.stderr).toContain('1/2')
  expect(shown.stderr.endsWith('\r\u001B[K')).toBe(true)
  const plain = await dshRecall(['verify', '--verbose'], { env: { ...env, NO_COLOR: '1' }, columns: 80 })
  expect(plain.stdout).toBe(stripVTControlCharacters(shown.stdout))
})
