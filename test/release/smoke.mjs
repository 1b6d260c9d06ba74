// Tries the built command on whatever system runs this, with nothing but Node: `node smoke.mjs PACKAGE_FOLDER`.
// It is for Windows and macOS, where the suites cannot run. wine.test.ts runs it too.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'

const dist = resolve(process.argv[2], 'dist')
const home = mkdtempSync(join(tmpdir(), 'dsh-recall 冒烟 '))
const project = join(home, '我的 Project')
const fixture = join(import.meta.dirname, '../fixtures/field/no-id-v4.jsonl')
const log = join(home, 'sessions/--project--/story/session.v4.jsonl')

function run(args, status = 0) {
  const line = [join(dist, 'cli.js'), ...args, '--home', home]
  const ended = spawnSync(process.execPath, line, { input: 'Say hello', encoding: 'utf8' })
  assert.equal(ended.status, status, `${args.join(' ')}\n${ended.stdout}${ended.stderr}`)
  return ended.stdout
}

try {
  mkdirSync(project)
  cpSync(fixture, log)
  run(['verify'], 1)
  // No write says that DSH is stopped, so each one fails unless it has taken the lock.
  run(['repair', '--all', '--write'])
  run(['relocate', 'story', '--to', project, '--write'])
  run(['verify', '--strict'])
  assert.match(run(['list', '--json']), /我的 Project/)
  assert.match(run(['search', 'hello']), /Say hello/)
  const page = join(project, '对话.html')
  run(['export', 'story', '--out', page])
  assert.match(readFileSync(page, 'utf8'), /Say hello/)
  rmSync(page)
  run(['restore', 'story'])
  run(['restore', 'story'])
  assert.deepEqual(readFileSync(log), readFileSync(fixture))

  run(['repair', 'story', '--write'])
  const { recallInLog } = await import(pathToFileURL(join(dist, 'offline.js')).href)
  const { boundary } = (await recallInLog(log, { last: true })).value
  const rivals = Array.from({ length: 10 }, () => recallInLog(log, { boundary }, { write: true }))
  const results = await Promise.allSettled(rivals)
  assert.equal(results.filter(({ value }) => value?.ok).length, 1)
  assert.ok(results.some(({ reason }) => reason?.code === 'writer-held'))
  run(['undo', 'story', '--write'])
  run(['erase', '--all', '--write'])
  assert.doesNotMatch(run(['replay', 'story', '--json']), /Say hello/)
  run(['verify', '--strict'])
  console.log(`The command works on ${process.platform}.`)
} finally {
  rmSync(home, { recursive: true })
}
