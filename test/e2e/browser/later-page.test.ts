/** The page as DSH has it after 0.2.1. Every test here runs with all of the later shapes, on React 19. */
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { draftChips } from '../../support/browser/drafts.ts'
import { laterPage } from '../../support/browser/later-page.ts'
import { counts, watchRows } from '../../support/browser/rows.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { addPlugin, PROJECT } from '../../support/dsh/install.ts'
import { eventsOf } from '../../support/dsh/moves.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh({
  beforeBoot: ({ home }) => addPlugin(home, join(PROJECT, 'test/support/browser/neighbour')),
})
const open = useBrowser({ prepare: laterPage })

const later = (tab, name, ...args) =>
  tab.page.evaluate((call) => window.later[call.name](...call.args), { name, args })

test('recall, Show, undo, edit, regenerate and a switch run on React 19', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  expect(await tab.page.evaluate(() => window.later.reactVersion)).toMatch(/^19\./)

  await tab.recall('banana')
  await tab.button('Show').click()
  await tab.notices.getByText('Reply to: banana').waitFor()
  await tab.undo()
  await tab.edit('banana', 'cherry')
  await tab.page.getByText('Reply to: cherry').waitFor()
  await chat.idle()
  await tab.button('Regenerate reply').nth(1).click()
  await expect.poll(() => counts(tab)).toEqual(['3 / 3'])
  await chat.idle()
  await tab.button('Previous attempt').click()
  await expect
    .poll(async () => (await chat.attempts('cherry')).map(({ current }) => current))
    .toEqual([false, true, false])
  expect(await tab.page.getByRole('alert').count()).toBe(0)
})

test('a recalled message comes after a quote in the composer, and an undo leaves the quote', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  await later(tab, 'quote', chat.id, 'a long passage of the reply')
  await tab.recall('banana')
  await expect.poll(() => tab.draft()).toMatch(/Quote\s+banana$/)

  await tab.undo()
  await expect.poll(() => tab.draft()).not.toContain('banana')
  expect(await draftChips(tab)).toEqual(['Quote'])
})

test('a window that is released stays empty, and one that is retained again shows nothing hidden', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await chat.recall('cherry')
  const tab = await open(chat)
  await tab.notices.waitFor()
  const sightings = await watchRows(tab, /(user|step): .*(banana|cherry)/)

  expect(await later(tab, 'retain', chat.id, false)).toBe(0)
  await chat.recall('banana')
  await chat.say('damson')
  expect(await later(tab, 'heldEvents', chat.id)).toBe(0)

  await later(tab, 'retain', chat.id, true)
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'damson'])
  await chat.say('elder')
  await tab.page.getByText('Reply to: elder').waitFor()
  expect(sightings()).toEqual([])
})

test('the reply of a turn that continued a failed one can be regenerated', async () => {
  dsh.model.on('unripe', { status: 400 }, 'Continued.', 'Regenerated.')
  const chat = await dsh.conversation('apple', 'unripe')
  const tab = await open(chat)
  await chat.post('/neighbour/retry')
  await tab.page.getByText('Continued.').waitFor()
  expect(await eventsOf(chat, 'agent/retry')).toHaveLength(1)

  await expect.poll(() => tab.button('Regenerate reply').count()).toBe(3)
  await chat.idle()
  await tab.button('Regenerate reply').last().click()
  await tab.page.getByText('Regenerated.').waitFor()
  expect(await tab.chatText()).not.toContain('Continued.')
  expect(chat.requests('chat').at(-1).prompts).toEqual(['apple', 'unripe'])
})

test('a summary that is open in the sidebar closes when it is recalled', async () => {
  for (const prompt of ['long apple', 'long banana']) dsh.model.on(prompt, 'text '.repeat(400))
  const chat = await dsh.conversation('long apple', 'long banana')
  await chat.compact()
  await chat.say('cherry')
  const tab = await open(chat)
  const summaryTab = tab.page.getByRole('tab', { name: 'Summary' })
  await later(tab, 'openSummary', chat.id, (await eventsOf(chat, 'compaction/summary'))[0].seq)
  await chat.recall('cherry')
  await tab.notices.waitFor()
  expect(await summaryTab.count()).toBe(1)

  await chat.recall('banana')
  await summaryTab.waitFor({ state: 'detached' })
})
