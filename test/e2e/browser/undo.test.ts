import { expect, test } from 'vitest'
import { focused } from '../../support/browser/rows.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh({ compactAt: 24_000 })
const open = useBrowser()

const WORDS = ['apple', 'banana', 'cherry', 'damson', 'elder', 'feijoa', 'guava']

/** Has the model answer this prompt at length, so that there is something to compact. */
function answeredAtLength(prompt, tokens) {
  dsh.model.on(prompt, 'text '.repeat(tokens * 0.8))
  return prompt
}

/** The page shows these prompts, before and after a reload, and the model gets these words and no other. */
async function expectOnly(tab, chat, words) {
  await expect.poll(() => tab.prompts()).toEqual(words)
  await tab.reload()
  await expect.poll(() => tab.prompts()).toEqual(words)
  const { text } = await chat.say('probe')
  expect(WORDS.filter((word) => text.includes(word))).toEqual(words)
}

test('a recall into a manual compaction takes its row away, and an undo brings it back', async () => {
  const chat = await dsh.conversation(...WORDS.slice(0, 3).map((word) => answeredAtLength(word, 500)))
  await chat.compact()
  const tab = await open(chat)
  const before = await tab.kinds()
  expect(before).toContain('manual-compaction')
  await tab.recall('banana')
  await expect.poll(() => tab.kinds()).not.toContain('manual-compaction')
  await tab.undo()
  await expect.poll(() => tab.kinds()).toEqual(before)

  await tab.recall('banana')
  await expectOnly(tab, chat, ['apple'])
})

test('a recall into an automatic compaction takes its row away', async () => {
  const chat = await dsh.conversation(...WORDS.map((word) => answeredAtLength(word, 3000)))
  const tab = await open(chat)
  expect(await tab.kinds()).toContain('compaction')
  await tab.recall('banana')

  await expect.poll(() => tab.kinds()).not.toContain('compaction')
  await expectOnly(tab, chat, ['apple'])
})

test('an undo puts the focus on the message that returns, which can be recalled again', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  const tab = await open(chat)
  await tab.recall('banana')
  await expect.poll(() => tab.draft()).toBe('banana')
  await tab.undo()

  await expect.poll(() => focused(tab)).toBe('Recall this turn')
  expect(await tab.row('banana').locator(':focus').count()).toBe(1)
  await expect.poll(() => tab.draft()).toBe('')
  await tab.recall('cherry')
  await expectOnly(tab, chat, ['apple', 'banana'])
})

test.each([1280, 375])('at a width of %i, “Back to bottom” is never over Show or Undo', async (width) => {
  const chat = await dsh.conversation(answeredAtLength('apple', 1500), 'banana')
  await chat.recall('banana')
  const tab = await open(chat, { viewport: { width, height: 667 } })
  await tab.row('apple').hover()
  await tab.page.mouse.wheel(0, -100)
  await tab.button('Back to bottom').waitFor()

  const floating = await tab.button('Back to bottom').boundingBox()
  const undo = await tab.button('Undo').boundingBox()
  expect(undo.x + undo.width).toBeLessThanOrEqual(floating.x)
})

test('a branch from the last kept reply does not bring the recalled turn along', async () => {
  const tab = await open(await dsh.conversation('apple', 'banana'))
  await tab.recall('banana')
  await expect.poll(() => tab.draft()).toBe('banana')
  await tab.notices.waitFor()
  await tab.button('Branch into a new conversation').click()
  await expect.poll(() => tab.draft()).toBe('')
  await tab.send('cherry')
  await tab.page.getByText('Reply to: cherry').waitFor()

  expect(dsh.model.requests.findLast(({ kind }) => kind === 'chat').text).not.toContain('banana')
  expect(await tab.prompts()).toEqual(['apple', 'cherry'])
})
