/** Someone uses the plugin on an older DSH, and then moves to 0.2, which upgrades their logs. */
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Conversation } from '../support/dsh/conversation.ts'
import { Dsh } from '../support/dsh/dsh.ts'
import { prepare } from '../support/dsh/install.ts'
import { LINES } from '../support/dsh/lines.ts'
import { call } from '../support/dsh/mock-model.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { SAVED } from '../support/replies.ts'

const dsh = useDsh()

test.for(LINES.slice(1))(
  'a log of DSH $version with recalls and undos is upgraded and recalled into',
  async (line) => {
    const old = new Dsh({ line, template: (await prepare(line)).template })
    onTestFinished(() => old.dispose())
    await old.start()
    const check = call('bash', { command: 'echo ripe-$((6 * 7))', description: 'Check the fruit' })
    old.model.on('banana', { reasoning: 'Is it yellow?', ...check })
    const before = await old.conversation('apple', 'banana', 'cherry')
    expect(await before.recall('banana')).toMatchObject(SAVED)
    await before.say('damson')
    expect(await before.undo()).toMatchObject(SAVED)
    await before.say('elder')
    await before.compact()
    expect(await before.recall('elder')).toMatchObject(SAVED)
    await old.stop()

    await cp(join(old.home, 'sessions'), join(dsh.home, 'sessions'), { recursive: true })
    const chat = new Conversation(dsh, before.id)
    const resumed = await chat.say('fig')
    expect(chat.logFile()).toContain('session.v4')
    expect(resumed.prompts).toEqual(['apple', 'banana', 'cherry', 'fig'])
    expect(resumed.text).toMatch(/yellow.*ripe-42/)

    // The recall that the older DSH stored, of a turn inside a compaction.
    expect(await chat.undo()).toMatchObject(SAVED)
    expect((await chat.say('grape')).text).toMatch(/Summary of.*elder/)
    // A message that the model has had only as a copy since before the upgrade.
    expect(await chat.recall('cherry')).toMatchObject(SAVED)
    expect((await chat.say('hazel')).prompts).toEqual(['apple', 'banana', 'hazel'])
    await chat.compact()
    await expectSound(chat)
  },
)
