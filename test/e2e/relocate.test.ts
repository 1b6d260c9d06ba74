import { readFile, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { dshRecall } from '../support/cli.ts'
import { call } from '../support/dsh/mock-model.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { SAVED } from '../support/replies.ts'

const dsh = useDsh()

test('after a project is renamed and its sessions relocated, DSH groups them there and works in the new folder', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.recall('banana')
  await chat.stored()
  await dsh.stop()
  const from = dsh.project
  await rename(from, (dsh.project = `${from}-新`))
  const flags = ['--write', '--dsh-stopped', '--home', dsh.home]
  expect(await dshRecall(['relocate', '--from', from, '--to', dsh.project, ...flags])).toMatchObject({
    status: 0,
  })

  await dsh.start()
  const { workspace } = await dsh.call('workspace/create', { path: dsh.project })
  expect(workspace).toMatchObject({ title: 'project-新', sessionIds: [chat.id] })
  expect(await chat.undo()).toMatchObject(SAVED)
  dsh.model.on('cherry', call('write', { file_path: 'fruit.txt', content: 'ripe' }))
  expect((await chat.say('cherry')).prompts).toEqual(['apple', 'banana', 'cherry'])
  expect(await readFile(join(dsh.project, 'fruit.txt'), 'utf8')).toBe('ripe')
  await expectSound(chat)
})
