/** What an attempt did to files, from real DSH's tools, shell and subagents, taken back by real git. */
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { dshRecall } from '../support/cli.ts'
import { call } from '../support/dsh/mock-model.ts'
import { after } from '../support/dsh/moves.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'

const dsh = useDsh({ beforeBoot: async ({ project }) => execFileSync('git', ['init', '-q', project]) })

const numbered = (count) => Array.from({ length: count }, (_, at) => `line ${at}\n`).join('')
const bash = (command) => call('bash', { command, description: 'Change files' })
const read = (file_path) => call('read', { file_path })
const write = (file_path, content) => call('write', { file_path, content })
const edit = (file_path, old_string, new_string) => call('edit', { file_path, old_string, new_string })

function save(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(join(dsh.project, path, '..'), { recursive: true })
    writeFileSync(join(dsh.project, path), text)
  }
}
const textOf = (path) =>
  existsSync(join(dsh.project, path)) ? readFileSync(join(dsh.project, path), 'utf8') : null
const takeBack = (input) => execFileSync('git', ['apply', '-R'], { cwd: dsh.project, input, stdio: 'pipe' })
const changesOf = async (chat, text) =>
  (await chat.post('/recall/changes', { messageId: (await chat.message(text)).data.id })).value
const listOf = ({ files }) =>
  files.map(({ path, status, leftOut }) => [status, path, leftOut].filter(Boolean).join(' ')).sort()

test('the patch takes back what tools, commands and a subagent did, and nothing else', async () => {
  const before = {
    'cart.js': numbered(12).replace('line 0', 'kept'),
    'run.bat': 'one\r\ntwo\r\n',
    '说明 书.md': 'open end',
    'sed.txt': numbered(4),
    'gone.txt': 'gone\n',
  }
  save({ ...before, 'cart.js': numbered(12) })
  dsh.model.on('the kept turn', read('cart.js'), edit('cart.js', 'line 0', 'kept'), 'Done.')
  dsh.model.on(
    'first recalled',
    edit('cart.js', 'line 2', 'agent'),
    read('run.bat'),
    write('run.bat', 'one\n2\n'),
    'Done.',
  )
  dsh.model.on(
    'second recalled',
    edit('cart.js', 'line 8', 'again'),
    read('说明 书.md'),
    edit('说明 书.md', 'end', 'end\n'),
    bash(
      'sed -i s/line.1/sed/ sed.txt cart.js && rm gone.txt && echo made > made.txt && printf "\\0" > blob.bin',
    ),
    call('subagent', { description: 'Help', prompt: 'the task of the child' }),
    'Done.',
  )
  dsh.model.on(after('the task of the child'), write('child.txt', 'child\n'), 'Written.')
  const chat = await dsh.conversation('the kept turn', 'first recalled', 'second recalled')
  await expect.poll(() => textOf('child.txt')).toBe('child\n')
  await chat.idle()
  save({ 'cart.js': textOf('cart.js').replace('line 3', 'by hand') })

  const { value: preview } = await chat.preview('first recalled')
  const changes = (await chat.post('/recall/changes', { messageId: preview.removedFrom })).value
  expect(listOf(changes)).toEqual([
    'changed blob.bin unreadable',
    'changed cart.js',
    'changed run.bat',
    'changed sed.txt',
    'changed 说明 书.md',
    'created child.txt',
    'created made.txt',
    'deleted gone.txt',
  ])
  expect(preview.stays.files.toSorted()).toEqual(changes.files.map(({ path }) => path).sort())
  expect([changes.partial, preview.partial, changes.commands.length]).toEqual([false, [], 1])

  const seen = changes.files.filter(({ seenDuringTurn }) => seenDuringTurn).map(({ path }) => path)
  expect(seen).toEqual(expect.arrayContaining(['cart.js', 'sed.txt', 'made.txt', 'gone.txt']))
  expect(seen).not.toContain('说明 书.md')

  takeBack(changes.patch)
  const expected = {
    ...before,
    'cart.js': before['cart.js'].replace('line 3', 'by hand'),
    'made.txt': null,
    'child.txt': null,
  }
  expect(Object.fromEntries(Object.keys(expected).map((path) => [path, textOf(path)]))).toEqual(expected)
})

test('a file that Git only stopped ignoring is never deleted, and a new link is not taken for its target', async () => {
  save({
    '.gitignore': 'local.*\n',
    'local.env': 'mine\n',
    'local.moved': 'mine too\n',
    'target.txt': 'target.txt',
  })
  dsh.model.on('move and link', bash('mv local.moved moved.txt && ln -s target.txt link.txt'), 'Done.')
  dsh.model.on('unignore', bash('echo "*.tmp" > .gitignore && echo more >> local.env'), 'Done.')
  const chat = await dsh.conversation('move and link', 'unignore')
  expect(listOf(await changesOf(chat, 'move and link'))).toEqual([
    'changed .gitignore',
    'created link.txt unreadable',
    'created local.env unrecorded',
    'created moved.txt unrecorded',
  ])
})

test('after a restart the lists say that they may be partial, and the command gives the same patch', async () => {
  dsh.model.on('with a command', write('tool.txt', 'tool\n'), bash('echo shell > shell.txt'), 'Done.')
  const chat = await dsh.conversation('with a command')
  expect(listOf(await changesOf(chat, 'with a command'))).toEqual(['created shell.txt', 'created tool.txt'])
  await chat.resend('with a command', 'with none')
  await dsh.restart()

  const changes = await changesOf(chat, 'with a command')
  expect([listOf(changes), changes.partial]).toEqual([['created tool.txt'], true])
  const { seq, data } = await chat.message('with a command')
  const { value: preview } = await chat.post('/recall/preview', { messageId: data.id, switch: true })
  expect(preview.partial).toEqual(['changedFiles'])
  expect((await dshRecall(['diff', chat.logFile(), '--seq', `${seq}`])).stdout).toBe(changes.patch)
})

test('the tree has every attempt, and each can be read whole or from where it parts from another', async () => {
  dsh.model.on('inner fails', { status: 400, text: 'no such model' })
  dsh.model.on('outer one', read('missing.txt'), write('outer.txt', 'one\n'), 'Outer reply.')
  const chat = await dsh.conversation('start', 'outer one')
  await chat.send('inner fails')
  await chat.idle()
  await chat.resend('inner fails', 'inner works')
  await chat.resend('outer one', 'outer two')

  const { value: tree } = await chat.post('/recall/tree')
  const idOf = (text) => tree.find((prompt) => prompt.text === text).messageId
  expect(tree.map(({ text, parent, current, reason }) => [text, parent, current, reason])).toEqual([
    ['start', null, true, 'completed'],
    ['outer one', idOf('start'), false, 'completed'],
    ['inner fails', idOf('outer one'), false, 'error'],
    ['inner works', idOf('outer one'), false, 'completed'],
    ['outer two', idOf('start'), true, 'completed'],
  ])
  expect(tree[1]).toMatchObject({
    reply: 'Outer reply.',
    files: ['outer.txt'],
    partial: false,
    model: dsh.line.model,
  })
  expect(tree[1].usage.inputTokens).toBeGreaterThan(tree[4].usage.inputTokens)

  const pair = { messageId: idOf('inner fails'), against: idOf('outer two') }
  const { value: messages } = await chat.post('/recall/read', pair)
  expect(messages[0].id).toBe(idOf('outer one'))
  expect(messages[1].results).toEqual([
    { callId: expect.any(String), text: expect.stringContaining('not found'), isError: true },
  ])
  expect(messages.at(-1)).toMatchObject({
    id: pair.messageId,
    ending: { reason: 'error', error: { message: expect.stringContaining('no such model') } },
  })
  expect(listOf((await chat.post('/recall/changes', pair)).value)).toEqual(['created outer.txt'])
  expect((await chat.post('/recall/changes', { ...pair, against: idOf('inner works') })).value.files).toEqual(
    [],
  )
  expect((await chat.post('/recall/changes', { messageId: 'none' })).error.code).toBe('message-not-found')
})
