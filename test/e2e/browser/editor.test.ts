import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { lastSubmitted, mention, text } from '../../support/browser/drafts.ts'
import { image } from '../../support/browser/images.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const fieldOf = (tab) => tab.page.getByRole('textbox', { name: 'Edit message' })

async function edit(tab, words) {
  await tab.button('Edit message', tab.row(words)).click()
  await fieldOf(tab).and(tab.page.locator(':focus')).waitFor()
  return tab.page.keyboard
}

test('Enter sends the new text with the old attachments and references, and Escape changes nothing', async () => {
  const reference = mention('About pears', await dsh.conversation('pears'))
  const chat = await dsh.conversation('apple')
  await chat.say([image('one.png', 1), text(`compare ${reference} with this`)])
  await chat.say('thanks')
  const [picture] = (await chat.message('compare')).data.content
  const tab = await open(chat)
  await tab.composer.fill('my draft')

  const keyboard = await edit(tab, 'compare')
  expect(await fieldOf(tab).inputValue()).toBe('compare @[About pears] with this')
  await keyboard.type(' never')
  await keyboard.press('Escape')
  await fieldOf(tab).waitFor({ state: 'detached' })
  expect(await chat.tombstones()).toEqual([])

  await edit(tab, 'compare')
  await tab.page.getByRole('list', { name: 'Attachments' }).getByText('one.png').waitFor()
  await keyboard.press('Shift+Enter')
  await keyboard.type('and that')
  await keyboard.press('Enter')
  await expect.poll(() => lastSubmitted(chat)).toBe(`compare ${reference} with this\nand that`)
  await chat.idle()
  expect((await chat.message('and that')).data.content[0]).toEqual(picture)
  expect(chat.requests('chat').at(-1).text).not.toContain('thanks')
  await tab.composer.and(tab.page.locator(':focus')).waitFor()
  expect(await tab.draft()).toBe('my draft')
})

test('the keys of an input method neither send nor cancel', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const keyboard = await edit(tab, 'apple')
  const browser = await tab.page.context().newCDPSession(tab.page)
  await browser.send('Input.imeSetComposition', { text: 'ping', selectionStart: 4, selectionEnd: 4 })
  for (const key of ['Enter', 'Escape'])
    await browser.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key })
  await browser.send('Input.insertText', { text: '苹果' })
  // Safari sends the last key after the composition has ended.
  await browser.send('Input.dispatchKeyEvent', {
    type: 'rawKeyDown',
    key: 'Enter',
    windowsVirtualKeyCode: 229,
  })
  expect(await fieldOf(tab).inputValue()).toBe('apple苹果')
  expect(await fieldOf(tab).isEditable()).toBe(true)

  await keyboard.press('Enter')
  await expect.poll(() => tab.prompts()).toEqual(['apple苹果'])
  expect(await chat.tombstones()).toHaveLength(1)
})

test('a long text scrolls inside the editor, with Send in reach, and is sent whole', async () => {
  const long = Array.from({ length: 3000 }, (_, index) => `line ${index} of a long paste`).join('\n')
  const chat = await dsh.conversation(long)
  const tab = await open(chat, { viewport: { width: 390, height: 760 } })
  const keyboard = await edit(tab, 'line 0')
  await keyboard.type('!')
  const send = await tab.button('Send').boundingBox()
  expect(send.y).toBeGreaterThan(0)
  expect(send.y + send.height).toBeLessThan((await tab.composer.boundingBox()).y)

  await tab.button('Send').click()
  await expect.poll(async () => (await lastSubmitted(chat)) === `${long}!`).toBe(true)
})

test('typed text outlives a send that fails, and moves to the composer if its message is recalled', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  tab.expectErrors(/ERR_FAILED|422/)
  await tab.page.route('**/recall', (route) => route.abort())
  const keyboard = await edit(tab, 'banana')
  await keyboard.type(' split')
  await keyboard.press('Enter')
  await tab.dialog.getByText('DSH did not answer').waitFor()
  await tab.confirm('Dismiss')
  await keyboard.type('s')
  expect(await fieldOf(tab).inputValue()).toBe('banana splits')

  await chat.recall('banana')
  await expect.poll(() => tab.draft()).toBe('banana splits')
  await tab.page.getByText('The message that you were editing has been recalled').waitFor()
})

test('an edit asks first while a turn runs, and Cancel returns to the editor', async () => {
  const chat = await dsh.conversation('apple')
  await chat.begin('bananna')
  const tab = await open(chat)
  const keyboard = await edit(tab, 'bananna')
  await fieldOf(tab).fill('banana')
  await keyboard.press('Enter')
  await tab.confirm('Cancel')
  expect(await chat.tombstones()).toEqual([])

  await keyboard.press('Enter')
  await tab.confirm('Stop and send')
  await tab.page.getByText('Reply to: banana').waitFor()
  expect(chat.requests('chat').at(-1).prompts).toEqual(['apple', 'banana'])
})

test('regenerate and switch ask first if something stays, and name the files that have changed since', async () => {
  dsh.model.on('poem', call('write', { file_path: 'poem.txt', content: 'roses' }), 'Written.', 'No file.')
  const tab = await open(await dsh.conversation('poem'))
  await tab.button('Regenerate reply').click()
  await tab.dialog.getByRole('list', { name: 'Files written or edited' }).getByText('poem.txt').waitFor()
  await tab.confirm('Regenerate')
  await tab.page.getByText('No file.').waitFor()

  await writeFile(join(dsh.project, 'poem.txt'), 'violets')
  await tab.button('Previous attempt').click()
  await tab.dialog.getByRole('list', { name: 'Files have changed' }).getByText('poem.txt').waitFor()
  expect(await tab.dialog.getByRole('figure').allInnerTexts()).toEqual([
    '1 turn will come back, and the model will know it again.\npoem',
    '1 turn will leave the chat. It is kept as another attempt.\npoem',
  ])
  await tab.confirm('Switch')
  await tab.page.getByText('Written.').waitFor()
})
