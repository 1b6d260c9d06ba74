/** Someone who has release 0.1.0 installs this one over it. That release is built from the clone's git history. */
import { readFile, realpath, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { cached } from '../support/dsh/cache.ts'
import { Dsh } from '../support/dsh/dsh.ts'
import { addPlugin, prepare } from '../support/dsh/install.ts'
import { call } from '../support/dsh/mock-model.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { PROJECT, run } from '../support/programs.ts'
import { SAVED } from '../support/replies.ts'

const COMMIT = '0e4e6a9'

const built = await cached(`release-${COMMIT}`, [], async (cwd) => {
  await run('git', ['archive', '--output', join(cwd, 'source.tar'), COMMIT]).catch((cause) => {
    throw new Error(`This test needs commit ${COMMIT}. In a shallow clone, run git fetch --unshallow.`, {
      cause,
    })
  })
  await run('tar', ['-xf', 'source.tar'], { cwd })
  await symlink(await realpath(join(PROJECT, 'node_modules')), join(cwd, 'node_modules'))
  await run('npm', ['pack'], { cwd })
})
const { tarball } = await prepare()

test('what 0.1.0 recalled and undid is undone and recalled into after the update', async () => {
  const dsh = new Dsh({ beforeBoot: ({ home }) => addPlugin(home, join(built, 'dsh-recall-kit-0.1.0.tgz')) })
  onTestFinished(() => dsh.dispose())
  await dsh.start()
  dsh.model.on('banana', call('bash', { command: 'echo ripe-$((6 * 7))', description: 'Check the fruit' }))
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  expect(await chat.recall('banana')).toMatchObject(SAVED)
  expect(await chat.undo()).toMatchObject(SAVED)
  // That release gave the turns back as a quoted transcript.
  const quoted = await chat.say('damson')
  expect(quoted.prompts).toEqual(['apple', 'damson'])
  expect(quoted.text).toContain('ripe-42')
  expect(await chat.recall('damson')).toMatchObject(SAVED)

  await dsh.stop()
  await addPlugin(dsh.home, tarball)
  await dsh.start()

  expect(await readFile(join(dsh.home, 'profiles/web/package.json'), 'utf8')).not.toContain('0.1.0.tgz')
  expect(await chat.undo()).toMatchObject(SAVED)
  expect((await chat.say('elder')).text).toMatch(/apple.*banana.*ripe-42.*cherry.*damson.*elder/)
  expect(await chat.recall('cherry')).toMatchObject(SAVED)
  expect((await chat.say('fig')).prompts).toEqual(['apple', 'banana', 'fig'])
  await chat.compact()
  await expectSound(chat)
})
