import { statSync, symlinkSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { zipSync } from 'fflate'
import { expect, onTestFinished, test, vi } from 'vitest'
import { listRoot, rootOf } from '../../../src/log/store/home.ts'
import { tryLock } from '../../../src/log/store/lock.ts'
import { checkIdentity } from '../../../src/log/rules/places.ts'
import { locateLogs } from '../../../src/offline/home/locate.ts'
import { scratchHome } from '../../support/home.ts'
import { header } from './rows.ts'

test.for(['~/h', '~\\h'])("%s lies in the user's home on any system", (home) => {
  expect(rootOf(home)).toBe(join(homedir(), 'h', 'sessions'))
})

test("neither DSH's own folders nor a link hold a stray log", () => {
  const { home, write } = scratchHome()
  const stray = write('sessions/project/a.jsonl', '')
  symlinkSync(stray, join(dirname(stray), 'link.jsonl'))
  write('sessions/.segments/b.jsonl', '')
  write('sessions/.creation-locks/c/session.jsonl', '')
  expect(listRoot(rootOf(home))).toMatchObject({ sessions: [], misplaced: [stray] })
})

test("a session's folder may be another spelling of the one that its header names", () => {
  const { home, write } = scratchHome()
  const folder = dirname(write('sessions/_no-cwd/other/session.v4.jsonl', ''))
  expect(checkIdentity(header(4), rootOf(home), folder)).toMatchObject([{ rule: 'F9' }])
  symlinkSync(folder, join(dirname(folder), 's1'), 'junction')
  expect(checkIdentity(header(4), rootOf(home), folder)).toEqual([])
})

test("an uploaded file with a log's name is not one of an export's logs", async () => {
  const empty = new Uint8Array()
  const files = { 'session.v4.jsonl': empty, [`files/ab/${'ab'.repeat(32)}/session.jsonl`]: empty }
  const zip = scratchHome().write('export.zip', zipSync(files))
  expect((await locateLogs(zip)).map(({ file }) => file)).toEqual([`${zip}/session.v4.jsonl`])
})

test("under sudo, a new lock file goes to the session's owner", async () => {
  const { home, write } = scratchHome()
  const sample = await open(write('sample', ''))
  await sample.close()
  const chown = vi.spyOn(Object.getPrototypeOf(sample), 'chown').mockResolvedValue(undefined)
  vi.spyOn(process, 'geteuid').mockReturnValue(0)
  onTestFinished(() => void vi.restoreAllMocks())

  await (await tryLock(home)).release()
  await (await tryLock(home)).release()
  const { uid, gid } = statSync(home)
  expect(chown.mock.calls).toEqual([[uid, gid]])
})
