/** What people see and do in the page. This folder runs on every line of DSH. */
import { expect, test } from 'vitest'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

function orchard() {
  dsh.model.on('banana', call('bash', { command: 'echo ripe', description: 'Check the fruit' }))
  return dsh.conversation('apple', 'banana', 'cherry')
}

const occurrences = (text: string, word: string) => text.split(word).length - 1

test('a recalled message leaves the page for the composer, and stays gone after a restart', async () => {
  const chat = await orchard()
  const tab = await open(chat)

  await tab.recall('banana')

  await expect.poll(() => tab.prompts()).toEqual(['apple'])
  await expect.poll(() => tab.draft()).toBe('banana')
  expect(await tab.notices.count()).toBe(1)
  await tab.send('damson')
  await expect.poll(() => tab.chatText()).toContain('Reply to: damson')
  expect(chat.requests('chat').at(-1).prompts).toEqual(['apple', 'damson'])

  await chat.stored()
  await tab.page.close()
  await dsh.restart()
  const later = await open(chat)
  await expect.poll(() => later.prompts()).toEqual(['apple', 'damson'])
  expect(await later.chatText()).not.toMatch(/banana|cherry|Check the fruit/)
})

test('an undo shows each turn once more, and only once, also after a reload', async () => {
  const chat = await orchard()
  const tab = await open(chat)
  await tab.recall('banana')

  await tab.undo()

  for (const look of [() => tab.loaded(), () => tab.reload()]) {
    await look()
    await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana', 'cherry'])
    expect(occurrences(await tab.chatText(), 'Reply to: cherry')).toBe(1)
  }
})

test('a message inside a compaction can be recalled', async () => {
  const chat = await orchard()
  await chat.compact()
  const tab = await open(chat)

  await tab.recall('cherry')

  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana'])
  expect(await tab.kinds()).not.toContain('manual-compaction')
})

test('a message is edited, its reply is regenerated, and the arrows lead back to the first attempt', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  const tab = await open(chat)

  await tab.edit('banana', 'damson')
  await expect.poll(() => tab.chatText()).toContain('Reply to: damson')
  expect(await tab.prompts()).toEqual(['apple', 'damson'])

  dsh.model.on('damson', 'A second opinion.')
  await tab.button('Regenerate reply').last().click()
  await expect.poll(() => tab.chatText()).toMatch(/3 \/ 3[^]*A second opinion/)
  expect(await tab.chatText()).not.toContain('Reply to: damson')

  await tab.button('Previous attempt').click()
  await expect.poll(() => tab.chatText()).toMatch(/2 \/ 3[^]*Reply to: damson/)
  await tab.button('Previous attempt').click()
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana', 'cherry'])
  await tab.send('elder')
  await expect
    .poll(() => chat.requests('chat').at(-1).prompts)
    .toEqual(['apple', 'banana', 'cherry', 'elder'])
})

test('a fork shows the recall that it inherits', async () => {
  const parent = await orchard()
  await parent.recall('cherry')
  const tab = await open(await parent.fork())
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana'])
})
