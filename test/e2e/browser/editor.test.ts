import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { editorField, lastSubmitted, openEditor, text } from '../../support/browser/drafts.ts'
import { image, png } from '../../support/browser/images.ts'
import { isOnScreen } from '../../support/browser/rows.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { after, configureModels } from '../../support/dsh/moves.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh({ beforeBoot: (dsh) => configureModels(dsh, {}, [{ id: 'second' }]) })
const open = useBrowser()

test('the keys of an input method neither send nor cancel', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const keyboard = await openEditor(tab, 'apple')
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
  expect(await editorField(tab).inputValue()).toBe('apple苹果')
  expect(await editorField(tab).isEditable()).toBe(true)

  await keyboard.press('Enter')
  await expect.poll(() => tab.prompts()).toEqual(['apple苹果'])
  expect(await chat.tombstones()).toHaveLength(1)
})

test('a long text scrolls inside the editor, with Send in reach, and is sent whole', async () => {
  const long = Array.from({ length: 3000 }, (_, index) => `line ${index} of a long paste`).join('\n')
  const chat = await dsh.conversation(long)
  const tab = await open(chat, { viewport: { width: 390, height: 760 } })
  const keyboard = await openEditor(tab, 'line 0')
  await keyboard.type('!')
  const send = await tab.button('Send').boundingBox()
  expect(send.y).toBeGreaterThan(0)
  expect(send.y + send.height).toBeLessThan((await tab.composer.boundingBox()).y)

  await tab.button('Send').click()
  await expect.poll(async () => (await lastSubmitted(chat)) === `${long}!`).toBe(true)
})

test('the chat follows the reply to an edit that was made far up', async () => {
  const lines = (word) => Array.from({ length: 40 }, (_, index) => `${word} ${index}`).join('\n\n')
  dsh.model.on('apple', lines('old'), lines('new'))
  const tab = await open(await dsh.conversation('apple'))
  await tab.edit('apple', 'apple pie')

  const distanceToComposer = async () => {
    const [line, composer] = [tab.page.getByText('new 39'), tab.composer]
    return (await composer.boundingBox()).y - (await line.boundingBox()).y
  }
  await expect.poll(distanceToComposer).toBeGreaterThan(0)
})

test('typed text outlives a send that fails, and moves to the composer if its message is recalled', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  tab.expectErrors(/ERR_FAILED|422/)
  await tab.page.route('**/recall', (route) => route.abort())
  const keyboard = await openEditor(tab, 'banana')
  await keyboard.type(' split')
  await keyboard.press('Enter')
  await tab.dialog.getByText('DSH did not answer').waitFor()
  await tab.confirm('Dismiss')
  await keyboard.type('s')
  expect(await editorField(tab).inputValue()).toBe('banana splits')

  await chat.recall('banana')
  await expect.poll(() => tab.draft()).toBe('banana splits')
  await tab.page.getByText('The message that you were editing has been recalled').waitFor()
})

test('attachments can be removed and added, and one that DSH refuses is named and loses nothing', async () => {
  const chat = await dsh.conversation('apple')
  await chat.say([image('old.png', 1), image('kept.png', 2), text('banana')])
  const tab = await open(chat)
  tab.expectErrors(/422/)
  const keyboard = await openEditor(tab, 'banana')
  await tab.button('Remove old.png').click()
  await keyboard.type(' split')
  await tab.pasteImage('pasted.png', png(4), editorField(tab))
  const choosing = tab.page.waitForEvent('filechooser')
  await tab.button('Attach files', tab.row('banana')).click()
  await (
    await choosing
  ).setFiles([
    { name: 'new.png', mimeType: 'image/png', buffer: Buffer.from(png(3), 'base64') },
    { name: 'fake.png', mimeType: 'image/png', buffer: Buffer.from('no image') },
    { name: '笔记.txt', mimeType: '', buffer: Buffer.from('') },
  ])
  await tab.page.getByRole('img', { name: 'new.png' }).waitFor()
  await keyboard.press('Enter')
  await tab.dialog.getByText('fake.png').waitFor()
  await tab.confirm('Dismiss')

  await tab.button('Remove fake.png').click()
  await keyboard.press('Enter')
  await editorField(tab).waitFor({ state: 'detached' })
  await chat.idle()
  const { content } = (await chat.message('banana split')).data
  expect(content.map(({ attachment }) => attachment?.name)).toEqual([
    'kept.png',
    'pasted.png',
    'new.png',
    '笔记.txt',
    undefined,
  ])
})

test('an open editor stays where it is while the agent goes on below', async () => {
  const chat = await dsh.conversation('apple')
  const step = (index) => ({
    text: `Step ${index}.\n\n`.repeat(12),
    ...call('bash', { command: 'true', description: 'Step' }),
  })
  const turn = dsh.model.hold('growing', step(0))
  dsh.model.on(after('growing'), step(1), step(2), 'The end.\n\n'.repeat(40))
  await chat.send('growing')
  const tab = await open(chat, { viewport: { width: 1000, height: 900 } })
  await tab.page.getByText('Step 0.').first().waitFor()
  const keyboard = await openEditor(tab, 'growing')
  const before = await editorField(tab).boundingBox()

  turn.release()
  await tab.page.getByText('The end.').nth(39).waitFor()
  await chat.idle()
  expect(await isOnScreen(editorField(tab))).toBe(true)
  expect((await editorField(tab).boundingBox()).y).toBeCloseTo(before.y, -1)

  await tab.page.mouse.wheel(0, 2000)
  await expect.poll(() => isOnScreen(editorField(tab))).toBe(false)
  await keyboard.type('!')
  await expect.poll(() => isOnScreen(editorField(tab))).toBe(true)
})

test('an edit asks first while a turn runs, and Cancel returns to the editor', async () => {
  const chat = await dsh.conversation('apple')
  await chat.begin('bananna')
  const tab = await open(chat)
  const keyboard = await openEditor(tab, 'bananna')
  await editorField(tab).fill('banana')
  await keyboard.press('Enter')
  await tab.confirm('Cancel')
  expect(await chat.tombstones()).toEqual([])

  await keyboard.press('Enter')
  await tab.confirm('Stop and send')
  await tab.page.getByText('Reply to: banana').waitFor()
  expect(chat.requests('chat').at(-1).prompts).toEqual(['apple', 'banana'])
})

test('regenerate uses the model that is now selected, without asking, and leaves the draft alone', async () => {
  const chat = await dsh.conversation('apple')
  await chat.call('selectModel', { provider: 'deepseek-official', model: 'second' })
  const tab = await open(chat)
  await tab.composer.fill('my draft')
  dsh.model.on(after('apple'), 'On second thought')
  await tab.button('Regenerate reply').click()
  await tab.page.getByText('On second thought').waitFor()

  expect(chat.requests('chat').map(({ body }) => body.model)).toEqual([dsh.line.model, 'second'])
  await tab.composer.and(tab.page.locator(':focus')).waitFor()
  await tab.page.keyboard.type(' stays')
  expect(await tab.draft()).toBe('my draft stays')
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
