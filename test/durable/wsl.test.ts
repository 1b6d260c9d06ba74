/** No WSL runs here, so the kernel's name and the type of the file system are those that it reports. */
import { readFileSync } from 'node:fs'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { tryLock } from '../../src/log/store/lock.ts'
import { recallInLog, verifyLog } from '../../src/offline/index.ts'
import { story } from '../../src/testing/index.ts'
import { promptsIn, store } from './offline-session.ts'

const [PLAN_9, EXT4] = [0x01021997, 0xef53]
const [WSL, LINUX] = ['5.15.167.4-microsoft-standard-WSL2', '6.1.0-18-amd64']

const system = vi.hoisted(() => ({ release: '', type: 0 }))
vi.mock('node:os', async (original) => ({ ...(await original()), release: () => system.release }))
vi.mock('node:fs', async (original) => ({ ...(await original()), statfsSync: () => system }))
beforeEach(() => void vi.stubEnv('WSL_DISTRO_NAME', undefined))
afterEach(() => void vi.unstubAllEnvs())

const twoTurns = () => store(story(4).turn('one').turn('two'))
const recall = (file, options = {}) => recallInLog(file, { last: true }, { write: true, ...options })

test('on a Windows drive a write needs the word that DSH is stopped, and still yields to a lock of Linux', async () => {
  Object.assign(system, { release: WSL, type: PLAN_9 })
  const { folder, file, bytes } = twoTurns()
  await expect(recall(file)).rejects.toMatchObject({ code: 'dsh-may-be-running' })
  const lock = await tryLock(folder)
  await expect(recall(file, { dshStopped: true })).rejects.toMatchObject({ code: 'writer-held' })
  expect(readFileSync(file)).toEqual(bytes)

  await lock.release()
  await recall(file, { dshStopped: true })
  expect(await promptsIn(file)).toEqual(['one'])
})

test.for([
  ["WSL's own disk", { release: WSL, type: EXT4 }],
  ['the same type of file system outside WSL', { release: LINUX, type: PLAN_9 }],
])('on %s the lock is enough', async ([, facts]) => {
  Object.assign(system, facts)
  const { file } = twoTurns()
  await recall(file)
  expect(await promptsIn(file)).toEqual(['one'])
})

test('a session on a Windows drive belongs to DSH on Windows, which opens it', async () => {
  const { home, file } = store(story(4, { cwd: 'E:\\work' }).turn('one'))
  Object.assign(system, { release: WSL, type: PLAN_9 })
  expect(await verifyLog(file, { home })).toMatchObject({ ok: true, windowsFolder: 'E:\\work' })
  Object.assign(system, { type: EXT4 })
  expect(await verifyLog(file, { home })).toMatchObject({ ok: false, problems: [{ rule: 'F11' }] })
})
