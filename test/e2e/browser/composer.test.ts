import { expect, test } from 'vitest'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { image, png } from '../../support/browser/images.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const text = (words) => ({ type: 'text', text: words })
const draftNames = (tab) => tab.draftImages.evaluateAll((images) => images.map(({ alt }) => alt))

async function openWith(...content) {
  const chat = await dsh.conversation('apple')
  await chat.say(content)
  const tab = await open(chat)
  await expect.poll(() => tab.row('').locator('img').count()).toBe(content.length - 1)
  return { chat, tab }
}

test('the text and images come back, take the focus and can be sent again', async () => {
  const { chat, tab } = await openWith(image('one.png', 1), image('two.png', 2), text('look\nhere'))
  const { content } = (await chat.message('look')).data
  await tab.recall('look')

  await expect.poll(() => draftNames(tab)).toEqual(['one.png', 'two.png'])
  await tab.page.keyboard.type(' again')
  expect(await tab.draft()).toBe('look\nhere again')
  await tab.page.keyboard.press('Enter')
  await tab.page.getByText('Reply to: look').waitFor()
  expect((await chat.message('again')).data.content).toEqual([
    ...content.slice(0, 2),
    text('look\nhere again'),
  ])
})

test('an unsent draft keeps its text and image, and an undo takes away only what came back', async () => {
  const { tab } = await openWith(image('old.png', 3), text('banana'))
  await tab.composer.fill('my draft')
  await tab.pasteImage('mine.png', png(4))
  await tab.recall('banana')
  await expect.poll(() => draftNames(tab)).toEqual(['mine.png', 'old.png'])
  expect(await tab.draft()).toBe('my draft\n\nbanana')

  await tab.undo()
  await expect.poll(() => draftNames(tab)).toEqual(['mine.png'])
  expect(await tab.draft()).toBe('my draft')
})

test('a draft typed during a slow recall is kept', async () => {
  const tab = await open(await dsh.conversation('apple', 'banana'))
  const request = await tab.delay('**/recall')
  await tab.askToRecall('banana')
  await tab.button('Recall', tab.dialog).click()
  await request.reached
  await tab.page.keyboard.press('Escape')
  await tab.composer.fill('typed meanwhile')
  request.release()

  await expect.poll(() => tab.draft()).toBe('typed meanwhile\n\nbanana')
})

test('an image that cannot be read is named, and spoils nothing else', async () => {
  const { chat, tab } = await openWith(image('bad.png', 5), image('good.png', 6), text('banana'))
  tab.expectErrors(/ERR_FAILED/)
  const { attachmentId } = (await chat.message('banana')).data.content[0].attachment
  await tab.page.route('**/api/session.attachment', (route) =>
    route.request().postData().includes(attachmentId) ? route.abort() : route.continue(),
  )
  await tab.recall('banana')

  expect(await tab.page.getByRole('alert').innerText()).toContain(
    'Could not put back in the composer: bad.png',
  )
  expect(await draftNames(tab)).toEqual(['good.png'])
  expect(await tab.draft()).toBe('banana')
})

test('an image that arrives after its text was sent does not join the next message', async () => {
  const { tab } = await openWith(image('slow.png', 7), text('banana'))
  const read = await tab.delay('**/api/session.attachment')
  await tab.recall('banana')
  await read.reached
  await tab.composer.press('Enter')
  await expect.poll(() => tab.draft()).toBe('')
  read.release()

  expect(await tab.page.getByRole('alert').innerText()).toContain('slow.png')
  expect(await draftNames(tab)).toEqual([])
})

test('neither a reload nor a visit to another session refills the composer', async () => {
  await dsh.conversation('elsewhere')
  const chat = await dsh.conversation('home', 'banana')
  const tab = await open(chat)
  await tab.recall('banana')
  await expect.poll(() => tab.draft()).toBe('banana')
  await tab.send('cherry')
  await tab.page.getByText('Reply to: cherry').waitFor()

  await tab.switchTo('About elsewhere')
  await tab.row('elsewhere').waitFor()
  await tab.switchTo('About home')
  await tab.notices.waitFor()
  expect(await tab.draft()).toBe('')
  await tab.reload()
  await tab.notices.waitFor()
  expect(await tab.draft()).toBe('')
})
