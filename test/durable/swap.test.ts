/** What a repair must not do to the files of a home, seen with real processes and users. */
import { execFile } from 'node:child_process'
import { appendFileSync, chmodSync, chownSync, readFileSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { diskStorage } from '../../src/log/store/storage.ts'
import { repairLog, restoreLog } from '../../src/offline/index.ts'
import { story } from '../../src/testing/index.ts'
import { scratchHome } from '../support/home.ts'

const SRC = join(import.meta.dirname, '../../src')
const IS_ROOT = process.getuid() === 0
const NOBODY = 65_534

const harmed = (id) =>
  story(4, { id })
    .turn('one')
    .append({ type: 'plan/mode', data: { active: 'yes' } })
const node = (script) => promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script])

test('the new log and its backup have the owner, group and mode of the old one', async () => {
  const file = scratchHome().store(harmed('a'))
  // Only root can give a file away. Anyone else can choose among their groups.
  chownSync(file, ...(IS_ROOT ? [NOBODY, NOBODY] : [process.getuid(), process.getgroups().at(-1)]))
  chmodSync(file, 0o640)
  const access = (path) => ['uid', 'gid', 'mode'].map((key) => statSync(path)[key])
  const before = access(file)
  const { backup } = await repairLog(file, { write: true })
  expect([access(file), access(backup)]).toEqual([before, before])
})

test.for([
  ['the backup', 1],
  ['the new log', 2],
])('Ctrl+C while %s is written leaves the old log and no other', async ([, moment]) => {
  const file = scratchHome().store(harmed('a'))
  const old = readFileSync(file)
  const ending = await node(`
    import { diskStorage } from ${JSON.stringify(`${SRC}/log/store/storage.ts`)}
    import { repairLog } from ${JSON.stringify(`${SRC}/offline/mend/repair.ts`)}
    let count = 0
    async function open(path, flags) {
      const opened = await diskStorage.open(path, flags)
      if (++count !== ${moment}) return opened
      // A listener of this script's own would take over the signal, so it joins the one that is there.
      const [hold] = process.listeners('SIGINT')
      const timer = setInterval(() => {}, 1000)
      await new Promise((resolve) => {
        const seen = (signal) => (hold(signal), process.on('SIGINT', hold).off('SIGINT', seen), resolve())
        process.on('SIGINT', seen).off('SIGINT', hold).kill(process.pid, 'SIGINT')
      })
      clearInterval(timer)
      return opened
    }
    await repairLog(${JSON.stringify(file)}, { write: true, storage: { ...diskStorage, open } })
  `).catch((error) => error)
  expect(ending.signal).toBe('SIGINT')
  expect(readdirSync(dirname(file)).toSorted()).toEqual(['session.lock', basename(file)])
  expect(readFileSync(file)).toEqual(old)
})

test('a folder that cannot be read does not stop the rest of the home', async () => {
  const { home, store } = scratchHome()
  const [shut, free] = [store(harmed('a')), store(harmed('b'))]
  if (IS_ROOT) for (const path of [home, dirname(free), free]) chownSync(path, NOBODY, NOBODY)
  chmodSync(dirname(shut), 0)
  const { stdout } = await node(`
    import { repairHome } from ${JSON.stringify(`${SRC}/offline/mend/repair-all.ts`)}
    // Root may read anything.
    if (${IS_ROOT}) process.setegid(${NOBODY}), process.seteuid(${NOBODY})
    for await (const { ok, error } of repairHome({ home: ${JSON.stringify(home)}, write: true, dshStopped: true }))
      console.log(ok || error.message)
  `).finally(() => chmodSync(dirname(shut), 0o700))
  expect(stdout).toMatch(/^true\nIO: EACCES/)
})

/** A disk on which each rename is refused as Windows refuses it, for as long as `isOpen` says so of its target. */
function scanned(isOpen) {
  const rename = async (from, to) => {
    if (isOpen(to))
      throw Object.assign(new Error('EPERM: operation not permitted, rename'), { code: 'EPERM' })
    await diskStorage.rename(from, to)
  }
  return { write: true, storage: { ...diskStorage, rename } }
}

test('a scanner that has each file open for a moment only delays a repair and its restore', async () => {
  const file = scratchHome().store(harmed('a'))
  const old = readFileSync(file)
  let attempts = 0
  const options = scanned(() => ++attempts % 3 !== 0)
  expect(readFileSync((await repairLog(file, options)).backup)).toEqual(old)
  expect(readFileSync(file)).not.toEqual(old)
  await restoreLog(file, options)
  expect([readFileSync(file), attempts]).toEqual([old, 9])
})

test('a scanner that keeps the log open fails the repair, which loses nothing and says so', async () => {
  const file = scratchHome().store(harmed('a'))
  const old = readFileSync(file)
  await expect(
    repairLog(
      file,
      scanned((to) => to === file),
    ),
  ).rejects.toThrow(/is unchanged: .*virus scanner.*Nothing was lost/)
  expect(readdirSync(dirname(file)).toSorted()).toEqual(['session.lock', basename(file)])
  expect(readFileSync(file)).toEqual(old)
})

test('what is appended while a rename waits is not overwritten', async () => {
  const file = scratchHome().store(harmed('a'))
  const options = scanned((to) => to === file && (appendFileSync(file, 'more'), true))
  await expect(repairLog(file, options)).rejects.toMatchObject({ code: 'file-changed' })
})
