import { expect, test } from 'vitest'
import { pickerOptions, pressEnterOn } from '../../support/browser/drafts.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { LINE } from '../../support/dsh/lines.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

async function openPicker(tab) {
  await tab.composer.pressSequentially('/recall')
  await tab.page.getByText('Take back a message and everything after it').waitFor()
  await tab.composer.press('Enter')
  await pickerOptions(tab).first().waitFor()
  return pickerOptions(tab)
}

test('/recall lists every prompt newest first, also those not loaded, and Enter leads to the dialog', async () => {
  const filler = Array.from({ length: 30 }, (_, index) => `filler ${index}`)
  const chat = await dsh.conversation('apple', 'ripe banana', ...filler, 'recalled already')
  await chat.recall('recalled already')
  const tab = await open(chat)
  expect(await tab.prompts()).not.toContain('ripe banana')

  const options = await openPicker(tab)
  expect(await options.allInnerTexts()).toEqual([...filler.toReversed(), 'ripe banana', 'apple'])
  await tab.page.keyboard.type('banana')
  await expect.poll(() => options.allInnerTexts()).toEqual(['ripe banana'])
  await tab.page.keyboard.press('Enter')
  await tab.dialog.getByText('31 turns will leave').waitFor()
  await pressEnterOn(tab, 'Recall')

  await expect.poll(() => tab.prompts()).toEqual(['apple'])
  expect(await tab.draft()).toBe('ripe banana')
  expect((await chat.events()).map(({ type }) => type)).not.toContain('command/run')
})

test('while the agent runs, it leads to Stop and recall', async () => {
  const chat = await dsh.conversation('bus stop')
  const tab = await open(chat)
  const turn = dsh.model.hold('mistake')
  await tab.send('mistake')
  await turn.reached
  await tab.button('Stop generating').waitFor()

  const options = await openPicker(tab)
  await tab.page.keyboard.type('stop')
  await expect.poll(() => options.allInnerTexts()).toEqual(['bus stop'])
  await tab.page.keyboard.type('over')
  await tab.page.getByText('No matching messages').waitFor()
  await tab.page.getByPlaceholder('Search your messages').clear()
  await tab.page.keyboard.press('Enter')
  await pressEnterOn(tab, 'Stop and recall')

  await expect.poll(() => tab.draft()).toBe('mistake')
  await expect.poll(() => tab.chatText()).not.toContain('mistake')
  expect((await chat.say('better')).text).not.toContain('mistake')
})

// Earlier lines mask nothing.
test.runIf(LINE.format >= 4)(
  'neither the list nor the dialog shows more of a credential than DSH does',
  async () => {
    const key = `sk-${'0123456789abcdef'.repeat(2)}`
    const masked = `sk-01234${'*'.repeat(27)}`
    dsh.model.on('use ', call('bash', { command: `echo ${key}`, description: 'Try it' }), 'Done.')
    // The second key straddles the place where a label is cut.
    const chat = await dsh.conversation('apple', `use ${key}`, `${'x'.repeat(980)} ${key}`)
    await chat.begin('busy')
    await chat.send(`queued ${key}`)
    const tab = await open(chat)
    expect(await tab.row('use ').innerText()).toContain(masked)

    const options = await openPicker(tab)
    expect((await options.allInnerTexts()).join()).not.toContain('sk-012345')
    await options.filter({ hasText: `use ${masked}` }).click()
    await tab.dialog.getByText(`queued ${masked}`).waitFor()
    expect(await tab.dialog.innerText()).toContain(`echo ${masked}`)
    expect(await tab.dialog.innerHTML()).not.toContain('sk-012345')

    await tab.confirm('Stop and recall')
    await expect.poll(() => tab.draft()).toBe(`use ${key}\n\nqueued ${key}`)
  },
)
