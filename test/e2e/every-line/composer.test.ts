/** The composer, the picker and the editor, which each line of DSH builds differently. */
import { expect, test } from 'vitest'
import {
  draftChips,
  draftImageNames,
  editorField,
  lastSubmitted,
  mention,
  openEditor,
  pickerOptions,
  pressEnterOn,
  text,
} from '../../support/browser/drafts.ts'
import { image, png } from '../../support/browser/images.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { LINE } from '../../support/dsh/lines.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

test('the text and images come back with the caret at the end, and can be sent again', async () => {
  const chat = await dsh.conversation('apple')
  await chat.say([image('one.png', 1), image('two.png', 2), text('look\nhere')])
  const tab = await open(chat)
  const { content } = (await chat.message('look')).data
  await tab.recall('look')

  await expect.poll(() => draftImageNames(tab)).toEqual(['one.png', 'two.png'])
  await tab.page.keyboard.type(' again')
  expect(await tab.draft()).toBe('look\nhere again')
  await tab.page.keyboard.press('Enter')
  await expect.poll(() => lastSubmitted(chat)).toBe('look\nhere again')
  await chat.idle()
  expect((await chat.message('again')).data.content).toEqual([
    ...content.slice(0, 2),
    text('look\nhere again'),
  ])
})

// Earlier lines attach nothing but images.
test.runIf(LINE.format >= 3)('an attached file comes back, and is sent again as it was', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const sendWhenUploaded = async (words) => {
    await tab.page.locator('[data-composer-card]').getByText('notes.txt').waitFor()
    await tab.page.keyboard.type(words)
    await tab.button('Send message').click()
    await tab.page.getByText(`Reply to:`).nth(1).waitFor()
    return (await chat.message(words)).data.content
  }
  const file = { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('pears \xff\n', 'latin1') }
  await tab.page.locator('input[type=file]').setInputFiles(file)
  await tab.composer.focus()
  const [sent] = await sendWhenUploaded('read this')
  expect(sent.attachment.name).toBe('notes.txt')

  await tab.recall('read this')
  expect(await sendWhenUploaded(' again')).toEqual([sent, text('read this again')])
  expect(await tab.page.locator('.dsh-recall-warning').count()).toBe(0)
})

test('references come back as chips, the chips of a draft stay, and all are sent as they were', async () => {
  const other = await dsh.conversation('pears')
  const first = `compare ${mention('About pears', other)}, then @"my docs/a.md"`
  const second = `@src/ holds\n@src/b.ts.`
  const chat = await dsh.conversation('apple', first, second)
  const tab = await open(chat)

  await tab.recall('holds')
  await expect.poll(() => draftChips(tab)).toEqual(['src/', 'b.ts'])
  await tab.askToRecall('compare')
  expect(await tab.dialog.locator('[data-ref-chip]').allInnerTexts()).toEqual(['About pears', 'a.md'])
  expect(await tab.dialog.innerHTML()).not.toContain('dsh-session:')
  await tab.confirm('Recall')
  await expect.poll(() => draftChips(tab)).toEqual(['About pears', 'a.md', 'src/', 'b.ts'])

  await tab.undo()
  await expect.poll(() => draftChips(tab)).toEqual(['src/', 'b.ts'])
  await tab.recall('compare')
  await expect.poll(() => draftChips(tab)).toHaveLength(4)
  await tab.page.keyboard.type(' Go')
  await tab.page.keyboard.press('Enter')
  await expect.poll(() => lastSubmitted(chat)).toBe(`${first}\n\n${second} Go`)
})

test('/recall with words opens the list and searches for them, and the model hears nothing', async () => {
  const chat = await dsh.conversation('green\napples', 'banana', 'red apples')
  const tab = await open(chat)
  await tab.composer.pressSequentially('/recall apples')
  await tab.composer.press('Enter')
  await expect.poll(() => pickerOptions(tab).allInnerTexts()).toEqual(['red apples', 'green apples'])

  await tab.page.keyboard.press('Enter')
  await pressEnterOn(tab, 'Recall')
  await expect.poll(() => tab.draft()).toBe('red apples')
  expect(chat.requests('chat')).toHaveLength(3)
})

test('Enter sends the new text with the old attachments and references, and Cancel changes nothing', async () => {
  const reference = mention('About pears', await dsh.conversation('pears'))
  const chat = await dsh.conversation('apple')
  await chat.say([image('one.png', 1), text(`compare ${reference} with this`)])
  await chat.say('thanks')
  const [picture] = (await chat.message('compare')).data.content
  const tab = await open(chat)
  await tab.composer.fill('my draft')

  const keyboard = await openEditor(tab, 'compare')
  expect(await editorField(tab).inputValue()).toBe('compare @[About pears] with this')
  await keyboard.type(' never')
  await tab.button('Cancel').click()
  await editorField(tab).waitFor({ state: 'detached' })
  expect(await chat.tombstones()).toEqual([])

  await openEditor(tab, 'compare')
  await tab.page.getByRole('list', { name: 'Attachments' }).getByRole('img', { name: 'one.png' }).waitFor()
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

test('the editor swaps an image for another, and adds a file if this DSH takes files', async () => {
  const chat = await dsh.conversation('apple')
  await chat.say([image('old.png', 1), text('banana')])
  const tab = await open(chat)
  const files = [
    { name: 'new.png', mimeType: 'image/png', buffer: Buffer.from(png(2), 'base64') },
    { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('pears') },
  ].slice(0, LINE.format >= 3 ? 2 : 1)
  const keyboard = await openEditor(tab, 'banana')
  await tab.button('Remove old.png').click()
  await tab.row('banana').locator('input[type=file]').setInputFiles(files)
  await keyboard.press('Enter')
  await editorField(tab).waitFor({ state: 'detached' })
  await chat.idle()

  const { content } = (await chat.message('banana')).data
  expect(content.slice(0, -1).map(({ attachment }) => attachment.name)).toEqual(files.map(({ name }) => name))
})
