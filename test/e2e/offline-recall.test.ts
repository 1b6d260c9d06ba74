import { appendFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { compressFrame } from '../../src/log/codec/zstd.ts'
import { loadLog } from '../../src/surface-fold/index.ts'
import { dshRecall } from '../support/cli.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'

const dsh = useDsh()

async function whileStopped(chat, command, ...args) {
  await dsh.stop()
  const { status, stderr } = await dshRecall([
    command,
    chat.id,
    ...args,
    '--write',
    '--dsh-stopped',
    '--home',
    dsh.home,
  ])
  await dsh.start()
  expect(status, stderr).toBe(0)
}

const sent = async (chat, prompt) => (await chat.say(prompt)).text

test('DSH resumes a log after an offline recall and after its undo, and compacts it', async () => {
  const chat = await dsh.conversation('keep-apple', 'drop-banana')
  await whileStopped(chat, 'recall', '--last')
  const afterRecall = await sent(chat, 'then-cherry')
  expect(afterRecall).toContain('keep-apple')
  expect(afterRecall).not.toContain('drop-banana')

  await whileStopped(chat, 'undo')
  const afterUndo = await sent(chat, 'then-damson')
  expect(afterUndo).toContain('drop-banana')
  expect(afterUndo).not.toContain('then-cherry')
  await chat.compact()
})

test('a crash with a torn tail and a queued message leaves nothing behind', async () => {
  const chat = await dsh.conversation('keep-apple')
  await chat.begin('drop-banana')
  await chat.send('queued-cherry')
  await chat.cancel()
  const { length } = await chat.events()
  await expect.poll(async () => (await loadLog(chat.logFile())).eventCount).toBe(length)
  await dsh.stop('SIGKILL')
  appendFileSync(chat.logFile(), compressFrame('{"type":"turn/start"}\n').subarray(0, 12))

  await whileStopped(chat, 'recall', '--last', '--discard-queued')
  expect(await sent(chat, 'then-damson')).not.toMatch(/drop-banana|queued-cherry/)
})
