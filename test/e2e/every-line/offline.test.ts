/** DSH goes on with a log that the command has written to. This folder runs on every line of DSH. */
import { appendFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { compressFrame } from '../../../src/log/codec/zstd.ts'
import { dshRecall } from '../../support/cli.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { expectSound } from '../../support/dsh/sound.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()

async function write(command, chat, ...args) {
  const flags = ['--write', '--dsh-stopped', '--home', dsh.home]
  const { status, stderr } = await dshRecall([command, chat.id, ...args, ...flags])
  expect(status, stderr).toBe(0)
}

test('DSH resumes and compacts after an offline recall, an offline undo, and a recall that follows a crash', async () => {
  const recalled = await dsh.conversation('apple', 'banana')

  dsh.model.on('banana', call('bash', { command: 'echo ripe-$((6 * 7))', description: 'Check the fruit' }))
  const undone = await dsh.conversation('apple', 'banana')
  await undone.recall('banana')
  await undone.say('cherry')

  const crashed = await dsh.conversation('apple')
  await crashed.begin('banana')
  await crashed.send('cherry')
  await crashed.cancel()

  for (const chat of [recalled, undone, crashed]) await chat.stored()
  await dsh.stop('SIGKILL')
  appendFileSync(crashed.logFile(), compressFrame('{"type":"turn/start"}\n').subarray(0, 12))

  await write('recall', recalled, '--last')
  await write('undo', undone)
  await write('recall', crashed, '--last', '--discard-queued')
  await dsh.start()

  expect((await recalled.say('damson')).prompts).toEqual(['apple', 'damson'])
  const { prompts, text } = await undone.say('damson')
  expect(prompts).toEqual(['apple', 'banana', 'damson'])
  expect(text).toContain('ripe-42')
  expect((await crashed.say('damson')).prompts).toEqual(['apple', 'damson'])
  for (const chat of [recalled, undone, crashed]) {
    await chat.compact()
    await expectSound(chat)
  }
})
