import { expect, test } from 'vitest'
import { draftImageNames, text } from '../../support/browser/drafts.ts'
import { image, png } from '../../support/browser/images.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const IMAGE_READ = /\/api\/session[./]attachment/

const warning = (tab) => tab.page.locator('.dsh-recall-warning')

async function openWith(...content) {
  const chat = await dsh.conversation('apple')
  await chat.say(content)
  const tab = await open(chat)
  await expect.poll(() => tab.row('').locator('img').count()).toBe(content.length - 1)
  return { chat, tab }
}

/** Gives a function that goes to a second session, and back to the notice in `chat`. */
async function anotherSession(chat) {
  const other = await dsh.conversation('elsewhere')
  for (const each of [chat, other]) await each.call('rename', { title: each.id })
  return async (tab) => {
    await tab.switchTo(other.id)
    await tab.row('elsewhere').waitFor()
    await tab.switchTo(chat.id)
    await tab.notices.waitFor()
  }
}

test('an unsent draft keeps its text and image, and an undo takes away only what came back', async () => {
  const { tab } = await openWith(image('old.png', 3), text('banana'))
  await tab.composer.fill('my draft')
  await tab.pasteImage('mine.png', png(4))
  await tab.recall('banana')
  await expect.poll(() => draftImageNames(tab)).toEqual(['mine.png', 'old.png'])
  expect(await tab.draft()).toBe('my draft\n\nbanana')

  await tab.undo()
  await expect.poll(() => draftImageNames(tab)).toEqual(['mine.png'])
  expect(await tab.draft()).toBe('my draft')
})

test('recalls in a row fill the composer in the order of the conversation, after what was typed', async () => {
  const tab = await open(await dsh.conversation('apple', 'banana', 'cherry'))
  await tab.composer.fill('my draft')
  await tab.recall('cherry')
  await tab.page.keyboard.type(' pie')
  await tab.recall('banana')
  await tab.page.keyboard.type('!')
  expect(await tab.draft()).toBe('my draft\n\nbanana\n\ncherry pie!')
})

test('a command in the composer is left alone, and the text comes back after it', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const visitAnother = await anotherSession(chat)
  const tab = await open(chat)
  await tab.composer.pressSequentially('/goal ripen')
  const command = await tab.draft()
  await tab.recall('banana')
  expect(await warning(tab).innerText()).toContain('once this command is sent or cleared')
  await visitAnother(tab)
  await expect.poll(() => tab.draft()).toBe(command)

  await tab.composer.press('ControlOrMeta+a')
  await tab.composer.press('Backspace')
  await expect.poll(() => tab.draft()).toBe('banana')
  expect(await warning(tab).count()).toBe(0)
})

test('an image that cannot be read is named until the next message, and spoils nothing else', async () => {
  const { chat, tab } = await openWith(image('bad.png', 5), image('good.png', 6), text('banana'))
  tab.expectErrors(/ERR_FAILED/)
  const { attachmentId } = (await chat.message('banana')).data.content[0].attachment
  await tab.page.route(IMAGE_READ, (route) =>
    route.request().postData().includes(attachmentId) ? route.abort() : route.continue(),
  )
  await tab.recall('banana')

  expect(await warning(tab).innerText()).toContain('Could not put back in the composer: bad.png')
  expect(await draftImageNames(tab)).toEqual(['good.png'])
  expect(await tab.draft()).toBe('banana')
  await tab.composer.press('Enter')
  await warning(tab).waitFor({ state: 'detached' })
})

test('an image that arrives after its text was sent does not join the next message', async () => {
  const { tab } = await openWith(image('slow.png', 7), text('banana'))
  const read = await tab.delay(IMAGE_READ)
  await tab.recall('banana')
  await read.reached
  await tab.composer.press('Enter')
  await expect.poll(() => tab.draft()).toBe('')
  read.release()

  expect(await warning(tab).innerText()).toContain('slow.png')
  expect(await draftImageNames(tab)).toEqual([])
})

test('neither a reload nor a visit to another session refills the composer', async () => {
  const chat = await dsh.conversation('home', 'banana')
  const visitAnother = await anotherSession(chat)
  const tab = await open(chat)
  await tab.recall('banana')
  await expect.poll(() => tab.draft()).toBe('banana')
  await tab.composer.press('ControlOrMeta+a')
  await tab.composer.press('Backspace')

  await visitAnother(tab)
  expect(await tab.draft()).toBe('')
  await tab.reload()
  await tab.notices.waitFor()
  expect(await tab.draft()).toBe('')
})
