import { expect, test } from 'vitest'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

async function openPicker(tab) {
  await tab.composer.pressSequentially('/recall')
  await tab.page.getByText('Take back a message and everything after it').waitFor()
  await tab.composer.press('Enter')
  const options = tab.page.getByRole('listbox', { name: '/recall' }).getByRole('option')
  await options.first().waitFor()
  return options
}

async function pressEnterOn(tab, name) {
  await tab.button(name, tab.dialog).and(tab.page.locator(':focus')).waitFor()
  await tab.page.keyboard.press('Enter')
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

test('while the agent runs, it offers to stop and recall', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const turn = dsh.model.hold('mistake')
  await tab.send('mistake')
  await turn.reached
  await tab.button('Stop generating').waitFor()

  const options = await openPicker(tab)
  expect(await options.first().innerText()).toMatch(/mistake\s+Stop and recall/)
  await tab.page.keyboard.press('Enter')
  await pressEnterOn(tab, 'Stop and recall')

  await expect.poll(() => tab.draft()).toBe('mistake')
  await expect.poll(() => tab.chatText()).not.toContain('mistake')
  expect((await chat.say('better')).text).not.toContain('mistake')
})
