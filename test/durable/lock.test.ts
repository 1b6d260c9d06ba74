import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { diskStorage } from '../../src/log/store/storage.ts'
import { recallInLog } from '../../src/offline/index.ts'
import { story } from '../../src/testing/index.ts'
import { promptsIn, store } from './offline-session.ts'

const threeTurns = () => story(4).turn('one').turn('two').turn('three')

/** Another process tries the lock as DSH does, with DSH's addon, and keeps it for as long as it lives. */
async function rival(folder) {
  const script = `
    const { tryLockExclusive } = await import(${JSON.stringify(import.meta.resolve('@deepseek-ai/node-addon-system/flock'))})
    const { openSync } = await import('node:fs')
    console.log(await tryLockExclusive(openSync(process.argv[1], 'w')).then(() => 'held', () => 'busy'))
    process.stdin.resume()`
  const child = spawn(process.execPath, [
    '--input-type=module',
    '--eval',
    script,
    join(folder, 'session.lock'),
  ])
  onTestFinished(() => void child.kill())
  const [answer] = await once(child.stdout, 'data')
  return { state: `${answer}`.trim(), crash: () => (child.kill('SIGKILL'), once(child, 'exit')) }
}

test('while another process holds the lock nothing is written, and its death frees the lock', async () => {
  const { folder, file, bytes } = store(threeTurns())
  const holder = await rival(folder)
  expect(holder.state).toBe('held')
  await expect(recallInLog(file, { last: true }, { write: true, dshStopped: true })).rejects.toMatchObject({
    code: 'writer-held',
  })
  expect(readFileSync(file)).toEqual(bytes)
  expect((await recallInLog(file, { last: true })).ok).toBe(true)

  await holder.crash()
  await recallInLog(file, { last: true }, { write: true })
  expect(await promptsIn(file)).toEqual(['one', 'two'])
})

test('we hold the lock while we write, then free it and leave its file', async () => {
  const { folder, file } = store(threeTurns())
  let meanwhile
  const open = async (path, flags) => ((meanwhile = await rival(folder)), diskStorage.open(path, flags))
  await recallInLog(file, { last: true }, { write: true, storage: { ...diskStorage, open } })
  expect(meanwhile.state).toBe('busy')
  expect(existsSync(join(folder, 'session.lock'))).toBe(true)
  expect((await rival(folder)).state).toBe('held')
})

test('of twenty identical requests at once, one is written', async () => {
  const session = threeTurns()
  const { file } = store(session)
  const attempt = () => recallInLog(file, { boundary: session.seqOf('two') }, { write: true })
  const results = await Promise.allSettled(Array.from({ length: 20 }, attempt))
  expect(results.filter(({ value }) => value?.ok)).toHaveLength(1)
  expect(await promptsIn(file)).toEqual(['one'])
})
