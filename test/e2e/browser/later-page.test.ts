/** DSH as it is after 0.2.1. Every test here runs with all of the later shapes of the page and the host, on React 19. */
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { draftChips } from '../../support/browser/drafts.ts'
import { laterPage } from '../../support/browser/later-page.ts'
import { counts, watchRows } from '../../support/browser/rows.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { addTestPlugin } from '../../support/dsh/add-plugin.ts'
import { addPlugin, PROJECT } from '../../support/dsh/install.ts'
import { addLaterHost } from '../../support/dsh/later-host.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { after, eventsOf } from '../../support/dsh/moves.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh({
  async beforeBoot(dsh) {
    await addPlugin(dsh.home, join(PROJECT, 'test/support/browser/neighbour'))
    await addLaterHost(dsh)
    await addTestPlugin(dsh, 'shapes')
  },
})
const open = useBrowser({ prepare: laterPage })

const later = (tab, name, ...args) =>
  tab.page.evaluate((call) => window.later[call.name](...call.args), { name, args })

test('recall, Show, undo, edit, regenerate and a switch run with every later shape at once', async () => {
  const worktree = join(dsh.home, 'worktree')
  const chat = await dsh.conversation()
  for (const shape of ['sections', `worktree ${worktree}`]) await chat.command(`/shape ${shape}`)
  dsh.model.on(
    'banana',
    call('schedule_create', {
      title: 'Roses',
      prompt: 'water them',
      every_seconds: 3600,
      target: 'new_once',
    }),
    call('subagent', { name: 'picker', description: 'Pick plums', prompt: 'pick the plums' }),
    call('enter_worktree', {}),
  )
  const picking = dsh.model.hold(after('pick the plums'))
  for (const prompt of ['apple', 'banana']) await chat.say(prompt)
  await picking.reached
  await chat.command('/plan')
  await chat.command('/shape im damson')
  await expect.poll(() => chat.requests('chat').at(-1).text).toContain('damson')
  await chat.idle()
  const tab = await open(chat)
  expect(await tab.page.evaluate(() => window.later.reactVersion)).toMatch(/^19\./)
  await later(tab, 'quote', chat.id, 'a passage')
  const folder = async () => (await eventsOf(chat, 'workspace-root/change')).at(-1).data.cwd
  const fruit = () =>
    chat
      .requests('chat')
      .at(-1)
      .prompts.filter((prompt) => /^[a-z]+$/.test(prompt))

  await tab.askToRecall('banana')
  expect(await tab.dialog.innerText()).toMatch(/Pick plums[^]*Roses|Roses[^]*Pick plums/)
  expect(await tab.dialog.innerText()).not.toContain('could not be checked')
  await tab.confirm('Recall')
  await expect.poll(() => tab.prompts()).toEqual(['apple'])
  await expect.poll(() => tab.draft()).toMatch(/Quote\s+banana$/)
  expect(await folder()).toBe(dsh.project)
  await tab.button('Show').click()
  await tab.notices.getByText('Reply to: banana').waitFor()

  await tab.undo()
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana'])
  expect(await folder()).toBe(worktree)
  expect((await chat.preview('banana')).value.schedules).toEqual(['Roses'])

  await tab.edit('banana', 'cherry')
  // The dialog asks first, because of the work that the turn started.
  await tab.dialog.getByText('Roses').waitFor()
  await tab.confirm('Send')
  await tab.page.getByText('Reply to: cherry').waitFor()
  await chat.idle()
  expect(fruit()).toEqual(['apple', 'cherry'])
  expect(chat.requests('chat').at(-1).text).toContain('You are in plan mode')

  await tab.button('Regenerate reply').last().click()
  await expect.poll(() => counts(tab)).toEqual(['3 / 3'])
  await chat.idle()

  await tab.button('Previous attempt').click()
  await expect.poll(() => counts(tab)).toEqual(['2 / 3'])
  await tab.button('Previous attempt').click()
  // That attempt ran a tool which may have changed files, so the dialog asks again.
  await tab.dialog.getByText('may have changed since').waitFor()
  await tab.confirm('Switch')
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana'])
  await chat.say('elder')
  expect(fruit()).toEqual(['apple', 'banana', 'damson', 'elder'])

  expect(await tab.page.getByRole('alert').count()).toBe(0)
  const { seams } = (await dsh.post('/recall/status', {})).value
  expect(seams.filter(({ state }) => state === 'missing' || state === 'failed')).toEqual([])
  expect((await chat.stored()).problems).toEqual([])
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
