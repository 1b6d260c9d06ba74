import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { zipSync } from 'fflate'
import { expect, onTestFinished, test } from 'vitest'
import { dshRecall } from '../../support/cli.ts'
import { Project } from '../../support/file-tools.ts'
import { plainText, scratchHome } from '../../support/home.ts'
import { madeUp } from '../../support/made-up-keys.ts'

const numbered = (count, word = 'line') =>
  Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join('')

function projectWith(files = {}, options = {}) {
  const project = new Project(files, options)
  onTestFinished(() => project.remove())
  return project
}

/** Runs `diff` on a session whose one turn made these calls, and was recalled. */
async function diffOf(project, calls, ...flags) {
  const file = scratchHome().store(project.tell({ work: calls }).recall('work'))
  return dshRecall(['diff', file, ...flags])
}

const leftOutOf = async (project, calls) =>
  JSON.parse((await diffOf(project, calls, '--json')).stdout).files.map(({ leftOut }) => leftOut)

test('git takes the attempt back, and the kept turn and a later edit by hand stay', async () => {
  const project = projectWith({ 'cart.js': numbered(8), '笔记.md': 'mine\n' }, { below: 'shop' })
  const kept = [await project.read('cart.js'), await project.edit('cart.js', 'line 1', 'kept')]
  const work = [
    await project.edit('cart.js', 'line 3', 'recalled'),
    await project.write('笔记.md', 'theirs\n'),
    await project.write('src/new.js', 'new'),
    await project.write('src/__init__.py', ''),
  ]
  const story = project.tell({ kept, work }).recall('work')
  project.save('cart.js', project.text('cart.js').replace('line 4', 'by hand'))

  const { status, stdout, stderr } = await dshRecall([
    'diff',
    scratchHome().store(story),
    '--seq',
    `${story.seqOf('work')}`,
  ])
  expect(status).toBe(0)
  expect(stderr).toBe(
    'warning: 笔记.md: the log does not say how its old lines ended, so check its line ends\n',
  )
  project.takeBack(stdout)
  const cart = numbered(8).replace('line 1', 'kept').replace('line 4', 'by hand')
  expect(project.files).toEqual({ 'cart.js': cart, '笔记.md': 'mine\n' })
})

test('a patch with a credential is masked for a reader, and never handed to git with a mask in it', async () => {
  const line = `TOKEN=ghp_${madeUp(36)}`
  const project = projectWith({ '.env': `${line}\n` })
  const file = scratchHome().store(
    project.tell({ work: [await project.edit('.env', line, 'TOKEN=')] }).recall('work'),
  )
  expect((await dshRecall(['diff', file], { columns: 80 })).stdout).toContain(
    `-${line.slice(0, 14)}[secret]\n`,
  )
  for (const flags of [[], ['--json']])
    expect(await dshRecall(['diff', file, ...flags])).toMatchObject({ status: 1, stdout: '' })
  project.takeBack((await dshRecall(['diff', file, '--show-secrets'])).stdout)
  expect(project.files).toEqual({ '.env': `${line}\n` })
})

test('a file that cannot be placed is named and left out, and the others are given', async () => {
  const project = projectWith({ 'a.txt': 'one\n', 'b.txt': 'one\n' })
  const calls = [
    await project.edit('a.txt', 'one', 'two'),
    await project.edit('b.txt', 'one', 'two'),
    await project.write('c.txt', 'made\n'),
  ]
  project.save('a.txt', 'three\n')
  project.save('c.txt', 'made\nand added by hand\n')
  const { status, stdout, stderr } = await diffOf(project, calls)
  expect(status).toBe(0)
  expect(stderr).toMatch(/^warning: a\.txt is left out: .*\nwarning: c\.txt is left out: .*\n$/)
  project.takeBack(stdout)
  expect(project.files).toEqual({
    'a.txt': 'three\n',
    'b.txt': 'one\n',
    'c.txt': 'made\nand added by hand\n',
  })
})

test('a patch that has been applied is not given again', async () => {
  const project = projectWith({ 'a.txt': numbered(6) })
  const calls = [await project.edit('a.txt', 'line 5\n', '')]
  project.takeBack((await diffOf(project, calls)).stdout)
  expect(await leftOutOf(project, calls)).toEqual(['changed-since'])
})

test('an edit is never taken out of a twin of its lines', async () => {
  const block = (value) => `${numbered(3, 'above')}${value}\n${numbered(3, 'below')}`
  const file = (first) => `first\n${block(first)}${numbered(4)}${block('same')}last\n`
  const project = projectWith({ 'a.txt': file('old') })
  const [read, edit] = [await project.read('a.txt'), await project.edit('a.txt', 'old', 'same')]
  expect(await leftOutOf(project, [edit])).toEqual(['changed-since'])
  const { stdout } = await diffOf(project, [read, edit])

  project.save('a.txt', file('by hand'))
  expect(await leftOutOf(project, [read, edit])).toEqual(['changed-since'])
  project.save('a.txt', file('old'))
  expect(await leftOutOf(project, [edit])).toEqual(['changed-since'])

  project.save('a.txt', file('same'))
  project.takeBack(stdout)
  expect(project.text('a.txt')).toBe(file('old'))
})

test('in a file that was read in part, the line numbers tell an edit from its twin', async () => {
  const block = (value) => `${numbered(3, 'above')}${value}\n${numbered(3, 'below')}`
  const file = (first, second = 'same') =>
    `${numbered(5)}${block(first)}${numbered(9, 'gap')}${block(second)}last\n`
  const project = projectWith({ 'a.txt': file('old') })
  const calls = [
    await project.call('read', { file_path: 'a.txt', offset: 2, limit: 16 }),
    await project.edit('a.txt', 'line 4\n', 'line 4\nadded\n'),
    await project.edit('a.txt', 'old', 'same'),
  ]
  const edited = (...values) => file(...values).replace('line 4\n', 'line 4\nadded\n')

  project.save('a.txt', edited('by hand'))
  expect(await leftOutOf(project, calls)).toEqual(['changed-since'])

  for (const [above, below] of [
    ['by hand\n', ''],
    ['', 'by hand\n'],
  ]) {
    project.save('a.txt', above + edited('same', 'by hand') + below)
    project.takeBack((await diffOf(project, calls)).stdout)
    expect(project.text('a.txt')).toBe(above + file('old', 'by hand') + below)
  }
})

test('says why each other kind of file is left out', async () => {
  const project = projectWith(
    { 'logo.png': Buffer.from([0, 1]), '.env': 'KEY=********\n', 'b.txt': 'one\n' },
    { below: 'app' },
  )
  const calls = [
    await project.write('logo.png', 'text\n'),
    await project.write('.env', 'KEY=\n'),
    await project.write('../outside.txt', 'text\n'),
    await project.edit('b.txt', 'one', 'two'),
    {
      name: 'str_replace_editor',
      input: { command: 'str_replace', path: 'c.txt', old_str: 'a', new_str: 'b' },
    },
  ]
  rmSync(join(project.folder, 'b.txt'))
  mkdirSync(join(project.folder, 'b.txt'))
  expect(await leftOutOf(project, calls)).toEqual([
    'unrecorded',
    'erased',
    'outside',
    'unreadable',
    'unrecorded',
  ])
})

test('says that the patch may be partial if a command ran, and names the command', async () => {
  const { stdout, stderr } = await diffOf(projectWith(), [{ name: 'bash', input: { command: 'make' } }])
  expect(stdout).toBe('')
  expect(stderr).toMatch(/may be partial.*\nwarning: this command ran: make\n/)
})

test('a file that the model wrote earlier comes back with its own line ends', async () => {
  const project = projectWith()
  const story = project.tell({
    kept: [await project.write('a.bat', 'one\r\ntwo')],
    work: [await project.write('a.bat', 'three\n')],
  })
  const { stdout, stderr } = await dshRecall(['diff', scratchHome().store(story.recall('work'))])
  project.takeBack(stdout)
  expect([project.text('a.bat'), stderr]).toEqual(['one\r\ntwo', ''])
})

test.each([
  ['one\ntwo\n', 'two\n', 'two'],
  ['one\r\ntwo', 'two', 'two\n'],
])('an edit of nothing but the last line end is taken back: %j', async (text, oldText, newText) => {
  const project = projectWith({ 'a.txt': text })
  project.takeBack((await diffOf(project, [await project.edit('a.txt', oldText, newText)])).stdout)
  expect(project.text('a.txt')).toBe(text)
})

test('a rewrite of thousands of lines is taken back', async () => {
  const project = projectWith({ 'big.txt': numbered(1200) })
  const { stdout } = await diffOf(project, [await project.write('big.txt', numbered(1200, 'other'))])
  project.takeBack(stdout)
  expect(project.text('big.txt')).toBe(numbered(1200))
})

test('follows the links in DSH 0.1’s paths, whose log says only in words that a file is new', async () => {
  const project = projectWith({ 'real/a.txt': 'one\n' })
  symlinkSync('real', join(project.folder, 'link'))
  const calls = [
    await project.edit('link/a.txt', 'one', 'two'),
    await project.edit('real/a.txt', 'two', 'three'),
    await project.write('b.txt', 'new\n'),
  ]
  const work = calls.map(({ meta: { diffs }, ...call }) => ({ ...call, meta: { diffs } }))
  const file = scratchHome().store(project.tell({ work }, { version: 0 }).recall('work'))
  project.takeBack((await dshRecall(['diff', file])).stdout)
  expect(project.files).toEqual({ 'real/a.txt': 'one\n', 'link/a.txt': 'one\n' })
})

test('has a subagent’s edits, from the home or an export, but not those of a task that another attempt gave it', async () => {
  const project = projectWith()
  const first = { name: 'subagent', input: {} }
  const story = project
    .tell({ work: [first] })
    .append({ type: 'subagent/catalog', data: { childId: 'child' } })
  const createdAt = story.events.at(-1).time
  const child = project.tell(
    { task: [await project.write('a.txt', 'a\n')], more: [await project.write('b.txt', 'b\n')] },
    { id: 'child', createdAt },
  )
  story.recall('work').turn('other', { tools: [{ name: 'send_message', input: { agent_id: 'child' } }] })
  const sent = story.events.findLast(({ type }) => type === 'tool/call').time
  const moved = child.events.map((event) => ({
    ...event,
    time: event.seq < child.seqOf('more') ? createdAt : sent + 1,
  }))
  const childLog = { header: child.header, events: moved }

  const { store, write } = scratchHome()
  const file = store(story)
  const filesOf = async (log, prompt) => {
    const { files, partial } = JSON.parse(
      (await dshRecall(['diff', log, '--json', '--seq', `${story.seqOf(prompt)}`])).stdout,
    )
    return [partial, ...files.map(({ path }) => path)]
  }
  expect(await filesOf(file, 'work')).toEqual([true])
  store(childLog)
  expect([await filesOf(file, 'work'), await filesOf(file, 'other')]).toEqual([
    [false, 'a.txt'],
    [false, 'b.txt'],
  ])
  const logs = {
    'session.v4.jsonl': Buffer.from(plainText(story)),
    'subagents/child/session.v4.jsonl': Buffer.from(plainText(childLog)),
  }
  expect(await filesOf(write('export.zip', zipSync(logs)), 'work')).toEqual([false, 'a.txt'])
})

test('--folder finds files that have moved, and --out writes a new file', async () => {
  const project = new Project({ 'a.txt': 'one\r\n' })
  const calls = [await project.edit('a.txt', 'one', 'two')]
  const moved = projectWith(project.files)
  project.remove()
  expect(await diffOf(project, calls)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--folder'),
  })

  const out = join(scratchHome().home, 'a.patch')
  expect(await diffOf(project, calls, '--folder', moved.folder, '--out', out)).toMatchObject({ status: 0 })
  expect(await diffOf(project, calls, '--folder', moved.folder, '--out', out)).toMatchObject({ status: 2 })
  moved.takeBack(readFileSync(out, 'utf8'))
  expect(moved.text('a.txt')).toBe('one\r\n')
})

test('refuses a seq at which no attempt begins', async () => {
  const { status, stderr } = await diffOf(projectWith(), [], '--seq', '0')
  expect([status, stderr]).toEqual([1, expect.stringContaining('no prompt, reply or tombstone at seq 0')])
})
