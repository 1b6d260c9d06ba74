/** Dropping in the page. This folder runs on every line of DSH. */
import { expect, test } from 'vitest'
import { dropTurn, marks, openTools, pick } from '../../support/browser/drops.ts'
import { image } from '../../support/browser/images.ts'
import { focused } from '../../support/browser/rows.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

test('a turn, an output and an image are dropped where they stand, shown, and put back', async () => {
  dsh.model.on('cherry', call('bash', { command: 'echo ripe-$((6 * 7))', description: 'Check the fruit' }))
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await chat.say([
    { type: 'text', text: 'damson' },
    image('one.png', 1),
    image('two.png', 2),
    image('three.png', 3),
  ])
  const tab = await open(chat)
  const sentImages = ({ body }) => JSON.stringify(body.messages).match(/"type":"image(?:_url)?"/g).length
  const images = tab.row('damson').locator('img')
  await tab.composer.fill('half a thought')

  await dropTurn(tab, 'banana')
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'cherry', 'damson'])
  await expect.poll(() => focused(tab)).toBe('Put back')
  expect(await tab.chatText()).not.toContain('banana')
  expect(await tab.draft()).toBe('half a thought')

  await openTools(tab)
  await tab.page.getByText('Check the fruit').last().click()
  await tab.page.getByText('ripe-42').first().waitFor()
  await tab.button('Drop this output').click()
  await marks(tab, 'output').waitFor()
  expect(await tab.page.content()).not.toContain('ripe-42')

  // The second is the stored message's third, though it is the row's second by then.
  for (const name of ['one.png', 'three.png']) {
    await pick(tab, tab.row('damson'), `Drop this attachment: ${name}`)
    await expect.poll(() => tab.row('damson').getByRole('img', { name }).count()).toBe(0)
  }
  await tab.reload()
  await expect.poll(() => images.evaluateAll((all) => all.map(({ alt }) => alt))).toEqual(['two.png'])
  const request = await chat.say('elder')
  expect(request.text).not.toMatch(/banana|ripe-42/)
  expect(sentImages(request)).toBe(1)

  await openTools(tab)
  for (const mark of await marks(tab).all()) await tab.button('Show', mark).click()
  await marks(tab, 'turn').getByText('Reply to: banana').waitFor()
  await marks(tab, 'output').getByText('ripe-42').waitFor()
  await marks(tab, 'attachment').last().getByRole('img', { name: 'three.png' }).waitFor()

  for (let left = 3; left >= 0; left--) {
    await tab.button('Put back', marks(tab).last()).click()
    await expect.poll(() => marks(tab).count()).toBe(left)
  }
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana', 'cherry', 'damson', 'elder'])
  await expect.poll(() => focused(tab)).toBe('Recall this turn')
  const again = await chat.say('fig')
  expect(again.text).toMatch(/banana[^]*ripe-42/)
  expect(sentImages(again)).toBe(3)
})

test('what is ticked in /context is dropped in one write', async () => {
  dsh.model.on('banana', call('bash', { command: 'yes ripe-$((6 * 7)) | head -n 900', description: 'Check' }))
  const chat = await dsh.conversation('apple', 'banana', 'cherry', 'damson')
  const tab = await open(chat)

  await tab.send('/context')
  await expect.poll(() => tab.dialog.getByRole('listitem').first().innerText()).toMatch(/^bash · yes[^]*\d+%/)
  await tab.page.keyboard.press('Space')
  await tab.dialog.getByRole('checkbox', { name: /^cherry/ }).check()
  await tab.button('Drop selected').click()

  await tab.dialog.getByText('2 items were dropped.').waitFor()
  await expect.poll(() => tab.dialog.getByRole('listitem').count()).toBe(3)
  await tab.page.keyboard.press('Escape')
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana', 'damson'])
  expect((await chat.say('elder')).text).not.toMatch(/cherry|ripe-42/)
  const records = JSON.stringify(await chat.events()).match(/"recall-v3:[^":]+:\d+:/g)
  expect(records).toHaveLength(1)
})
