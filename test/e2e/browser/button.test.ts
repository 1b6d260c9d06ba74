import { expect, test } from 'vitest'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { image } from '../../support/browser/images.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const plainDsh = useDsh({ template: undefined })
const open = useBrowser()

test('the row is DSH’s own, plus a button between the clock and Copy', async () => {
  const rowIn = async (host) => {
    const chat = await host.conversation()
    await chat.say([image('dot.png', 1), { type: 'text', text: 'A-1 hi @notes.md' }])
    const tab = await open(chat)
    await tab.row('A-1').locator('img').waitFor()
    return tab
  }
  const shape = (tab) =>
    tab.row('A-1').evaluate((row) =>
      [...row.querySelectorAll('*:not(.dsh-recall-button, .dsh-recall-button *)')].map((element) => {
        const { height, width } = element.getBoundingClientRect()
        const isLeaf = element.children.length === 0 && !/^\d\d:\d\d$/.test(element.textContent)
        return [element.tagName, element.getAttribute('class'), height, isLeaf && width]
      }),
    )
  const [tab, plain] = [await rowIn(dsh), await rowIn(plainDsh)]
  expect(await shape(tab)).toEqual(await shape(plain))

  const row = tab.row('A-1')
  const parts = [row.getByText(/^\d\d:\d\d$/), tab.button('Recall this turn', row), tab.button('Copy', row)]
  const [clock, recall, copy] = await Promise.all(parts.map((part) => part.boundingBox()))
  expect(clock.x + clock.width).toBeLessThanOrEqual(recall.x)
  expect(recall.x + recall.width).toBeLessThanOrEqual(copy.x)
  expect({ ...recall, x: copy.x }).toEqual(copy)
})

test('a recall can be made, or called off, with the keyboard alone', async () => {
  const tab = await open(await dsh.conversation('apple', 'banana'))
  const { keyboard } = tab.page
  const focused = () =>
    tab.page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent)

  await tab.button('Copy', tab.row('banana')).focus()
  await keyboard.press('Shift+Tab')
  await keyboard.press('Enter')
  await expect.poll(focused).toBe('Recall')
  await keyboard.press('Tab')
  expect(await focused()).toBe('Close')
  await keyboard.press('Escape')
  await expect.poll(focused).toBe('Recall this turn')

  await keyboard.down('Enter')
  await expect.poll(focused).toBe('Recall')
  await keyboard.down('Enter')
  await keyboard.up('Enter')
  expect(await tab.button('Recall', tab.dialog).isEnabled()).toBe(true)
  await keyboard.press('Enter')
  await expect.poll(() => tab.prompts()).toEqual(['apple'])
})

test('while the agent runs the button is disabled and says why; a steering message has one too', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const turn = await chat.begin('slowly')
  const button = tab.button('Recall this turn', tab.row('apple'))
  await expect.poll(() => button.isDisabled()).toBe(true)
  await button.click({ force: true })
  expect(await tab.page.getByRole('tooltip').innerText()).toBe('Stop the running turn to recall')
  expect(await tab.dialog.count()).toBe(0)

  await chat.send('turn left', 'steer')
  turn.release()
  await chat.idle()
  await expect.poll(() => tab.kinds()).toContain('steering')
  await tab.recall('turn left')
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'slowly'])
  expect(await tab.chatText()).toContain('Reply to: slowly')
  expect((await chat.say('cherry')).prompts).toEqual(['apple', 'slowly', 'cherry'])
})

test('a subagent’s session has no button', async () => {
  const errand = { description: 'Count pears', prompt: 'count the pears', run_in_background: false }
  dsh.model.on('delegate', call('subagent', errand), 'Counted.')
  const tab = await open(await dsh.conversation('delegate'))
  await tab.page.getByRole('button', { name: '1 subagent' }).click()
  await tab.page.getByRole('tree', { name: 'Subagent sessions' }).getByText('Count pears').click()

  await tab.button('Copy', tab.row('count the pears')).waitFor()
  expect(await tab.button('Recall this turn').count()).toBe(0)
})
