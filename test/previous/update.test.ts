/** Someone who has an earlier release installs this one over it. Each is built from the clone's git history. */
import { mkdir, readFile, realpath, symlink, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { story } from '../../src/testing/index.ts'
import { cached } from '../support/dsh/cache.ts'
import { Dsh } from '../support/dsh/dsh.ts'
import { addPlugin, prepare } from '../support/dsh/install.ts'
import { call } from '../support/dsh/mock-model.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { scratchHome } from '../support/home.ts'
import { codeBlocks, furnish } from '../support/manual.ts'
import { PROJECT, run } from '../support/programs.ts'
import { SAVED } from '../support/replies.ts'

/** The folder in which a release has been built and packed. */
const build = (commit: string) =>
  cached(`release-${commit}`, [], async (cwd) => {
    await run('git', ['archive', '--output', join(cwd, 'source.tar'), commit]).catch((cause) => {
      throw new Error(`This test needs commit ${commit}. In a shallow clone, run git fetch --unshallow.`, {
        cause,
      })
    })
    await run('tar', ['-xf', 'source.tar'], { cwd })
    await symlink(await realpath(join(PROJECT, 'node_modules')), join(cwd, 'node_modules'))
    await run('tsup', ['--no-dts'], { cwd })
    await run('npm', ['pkg', 'delete', 'scripts'], { cwd })
    await run('npm', ['pack'], { cwd })
  })
const BUILT = { '0.1.0': await build('0e4e6a9'), '0.2.0': await build('f4a69ad') }
const { tarball, packageFolder } = await prepare()

/** A DSH with that release, and three turns, of which the second runs a command. */
async function orchardOn(release: keyof typeof BUILT) {
  const old = join(BUILT[release], `dsh-recall-kit-${release}.tgz`)
  const dsh = new Dsh({ beforeBoot: ({ home }) => addPlugin(home, old) })
  onTestFinished(() => dsh.dispose())
  await dsh.start()
  dsh.model.on('banana', call('bash', { command: 'echo ripe-$((6 * 7))', description: 'Check the fruit' }))
  return dsh.conversation('apple', 'banana', 'cherry')
}

async function update(dsh: Dsh) {
  await dsh.stop()
  await addPlugin(dsh.home, tarball)
  await dsh.start()
  expect(await readFile(join(dsh.home, 'profiles/web/package.json'), 'utf8')).toContain(
    basename(dirname(tarball)),
  )
}

test('what 0.1.0 recalled and undid is undone and recalled into after the update', async () => {
  const chat = await orchardOn('0.1.0')
  expect(await chat.recall('banana')).toMatchObject(SAVED)
  expect(await chat.undo()).toMatchObject(SAVED)
  // That release gave the turns back as a quoted transcript.
  const quoted = await chat.say('damson')
  expect(quoted.prompts).toEqual(['apple', 'damson'])
  expect(quoted.text).toContain('ripe-42')
  expect(await chat.recall('damson')).toMatchObject(SAVED)

  await update(chat.dsh)

  expect(await chat.undo()).toMatchObject(SAVED)
  expect((await chat.say('elder')).text).toMatch(/apple.*banana.*ripe-42.*cherry.*damson.*elder/)
  expect(await chat.recall('cherry')).toMatchObject(SAVED)
  expect((await chat.say('fig')).prompts).toEqual(['apple', 'banana', 'fig'])
  await chat.compact()
  await expectSound(chat)
})

test('what 0.2.0 edited, switched and recalled is undone and dropped from after the update', async () => {
  const chat = await orchardOn('0.2.0')
  expect(await chat.resend('banana', 'damson')).toMatchObject(SAVED)
  expect(await chat.switchTo('banana')).toMatchObject(SAVED)
  expect(await chat.recall('cherry')).toMatchObject(SAVED)

  await update(chat.dsh)

  expect(await chat.undo()).toMatchObject(SAVED)
  const messageId = (await chat.message('banana')).data.id
  expect(await chat.post('/recall/drop', { messageId })).toMatchObject(SAVED)
  expect((await chat.say('elder')).prompts).toEqual(['apple', 'cherry', 'elder'])
  expect(await chat.switchTo('damson')).toMatchObject(SAVED)
  expect((await chat.say('fig')).prompts).toEqual(['apple', 'damson', 'fig'])
  await expectSound(chat)
})

test('release 0.2.0 reads a dropped turn as a cut, and keeps it out of a recall and an undo', async () => {
  const { Story } = await import(join(BUILT['0.2.0'], 'dist/testing.js'))
  const told = story().turn('apple').turn('banana').turn('cherry').turn('damson').drop('banana')

  const old = new Story(told.header, told.events).recall('cherry').undo()

  expect(old.history.visibility.removerOf(told.seqOf('banana'))).toMatchObject({ kind: 'cut' })
  expect(old.prompts.map(({ message }) => message.content[0].text)).toEqual(['apple', 'cherry', 'damson'])
})

test("every program and command in the manual of release 0.2.0 runs on today's package", async () => {
  const cwd = scratchHome().home
  await mkdir(join(cwd, 'node_modules'))
  await symlink(packageFolder, join(cwd, 'node_modules/dsh-recall-kit'))
  await symlink(join(PROJECT, 'node_modules/fast-check'), join(cwd, 'node_modules/fast-check'))
  await writeFile(join(cwd, 'package.json'), '{"type":"module"}')
  const programs = codeBlocks('js', BUILT['0.2.0'])
  const commands = codeBlocks('sh', BUILT['0.2.0']).filter(({ code }) => code.startsWith('dsh-recall '))
  expect(Math.min(programs.length, commands.length)).toBeGreaterThan(2)

  for (const { code } of programs)
    await run('node', ['--input-type=module', '--eval', code], await furnish(cwd))
  const command = `dsh-recall() { node '${join(packageFolder, 'dist/cli.js')}' "$@"; }`
  for (const { code } of commands) await run('bash', ['-ec', `${command}\n${code}`], await furnish(cwd))
})
