/** The plugin in `examples/forget`, as it is shipped. This folder runs on every line of DSH. */
import { copyFile, mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { expectSound } from '../../support/dsh/sound.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'
import { PROJECT } from '../../support/programs.ts'

const dsh = useDsh({
  async beforeBoot(it) {
    // Below the profile's folder, it finds the installed package. DSH 0.1.2 wants a manifest beside each plugin.
    const folder = join(it.home, 'profiles/web/forget')
    const name = join(folder, 'plugin.mjs')
    await mkdir(folder)
    await writeFile(join(folder, 'package.json'), JSON.stringify({ name: 'forget', version: '1.0.0' }))
    await copyFile(join(PROJECT, 'examples/forget/plugin.mjs'), name)
    await it.addRow({ insert: [{ id: 'forget', name }] })
  },
})

test('/forget takes the last turn from the model, and the log still opens', async () => {
  const chat = await dsh.conversation('apple', 'banana')

  expect((await chat.command('/forget')).result).toMatchObject({ kind: 'success', text: 'Forgotten.' })

  expect((await chat.say('cherry')).prompts).toEqual(['apple', 'The last turn was removed.', 'cherry'])
  await expectSound(chat)
})
