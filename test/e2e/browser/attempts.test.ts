import { expect, test } from 'vitest'
import { counts, edit, focused, isOnScreen, watchRows } from '../../support/browser/rows.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const list = (tab) => tab.page.getByRole('list', { name: 'Attempts' })

/** The count runs ahead of the conversation while a switch is under way. */
const settled = (tab) => tab.page.locator('[role=group][aria-busy=true]').waitFor({ state: 'detached' })

/** Recalls `from` and says `to` in its place. */
async function retry(chat, from, to) {
  await chat.recall(from)
  await chat.say(to)
}

test('the notice stands once, and only until something is sent; then the count takes over', async () => {
  const chat = await dsh.conversation('apple', 'typo 0')
  const tab = await open(chat)
  for (const round of [1, 2, 3]) {
    await tab.recall(`typo ${round - 1}`)
    await expect.poll(() => tab.notices.count()).toBe(1)
    await expect.poll(() => tab.draft()).toBe(`typo ${round - 1}`)
    await tab.send(`typo ${round}`)
    await tab.page.getByText(`Reply to: typo ${round}`).waitFor()
    await expect.poll(() => counts(tab)).toEqual([`${round + 1} / ${round + 1}`])
    expect(await tab.notices.count()).toBe(0)
    await chat.idle()
  }
})

test('an edit shows no notice on its way', async () => {
  const tab = await open(await dsh.conversation('apple', 'banana'))
  const sightings = await watchRows(tab, /Recalled message|Stopped/)
  await edit(tab, 'banana', 'cherry')
  await tab.page.getByText('Reply to: cherry').waitFor()
  expect(sightings()).toEqual([])
})

test('attempts nest, and one that an earlier recall covered is found again', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await retry(chat, 'banana', 'blueberry')
  await retry(chat, 'apple', 'apricot')
  const tab = await open(chat)
  await expect.poll(() => counts(tab)).toEqual(['2 / 2'])

  await tab.button('Previous attempt').click()
  await expect.poll(() => counts(tab)).toEqual(['1 / 2', '2 / 2'])
  expect(await tab.prompts()).toEqual(['apple', 'blueberry'])
  await tab.button('Previous attempt', tab.row('blueberry')).click()
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana'])

  await tab.button('Next attempt', tab.row('apple')).click()
  await expect.poll(() => tab.prompts()).toEqual(['apricot'])
  await tab.button('Previous attempt').click()
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana'])
})

test('turns that an undo set aside are an attempt', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await retry(chat, 'banana', 'cherry')
  await chat.undo()
  const tab = await open(chat)
  expect(await tab.prompts()).toEqual(['apple', 'banana'])
  expect(await tab.notices.count()).toBe(0)

  await tab.button('Next attempt').click()
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'cherry'])
})

test('the count opens a list, in which an attempt is read without switching, all by keyboard', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'damson')
  await chat.recall('banana')
  await chat.say('cherry')
  const tab = await open(chat)
  const { keyboard } = tab.page
  const stored = (await chat.events()).length

  await tab.button('2 / 2').press('Enter')
  const attempts = list(tab).getByRole('button')
  await expect
    .poll(() => attempts.allInnerTexts())
    .toEqual([
      expect.stringMatching(/^1\s+banana\s+\d\d:\d\d\s*2 turns$/),
      expect.stringMatching(/^2\s+cherry\s+Current\s*\d\d:\d\d\s*1 turn$/),
    ])
  await attempts.first().press('Enter')
  await expect
    .poll(() => list(tab).getByRole('list').getByRole('listitem').allInnerTexts())
    .toEqual(['banana', 'Reply to: banana', 'damson', 'Reply to: damson'])
  expect(await chat.events()).toHaveLength(stored)

  await keyboard.press('Escape')
  await expect.poll(() => focused(tab)).toBe('2 / 2')
  expect(await list(tab).count()).toBe(0)

  await keyboard.press('Enter')
  await attempts.first().press('Enter')
  await tab.button('Switch to this attempt').press('Enter')
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana', 'damson'])
  await expect.poll(() => focused(tab)).toBe('1 / 2')
})

test('the count of an earlier message shows without the pointer', async () => {
  const chat = await dsh.conversation('apple')
  await retry(chat, 'apple', 'apricot')
  await chat.say('banana')
  const tab = await open(chat)
  await tab.button('2 / 2').waitFor()
  expect(
    await tab.button('2 / 2').evaluate((count) => count.checkVisibility({ opacityProperty: true })),
  ).toBe(true)
})

test('the arrows stay on screen through a switch between a short attempt and a long one', async () => {
  dsh.model.on('apple', 'First.\n\n'.repeat(40))
  dsh.model.on('banana', 'Second.\n\n'.repeat(60))
  const chat = await dsh.conversation('apple', 'banana')
  await retry(chat, 'banana', 'cherry')
  const tab = await open(chat)
  for (const [arrow, count] of [
    ['Previous attempt', '1 / 2'],
    ['Next attempt', '2 / 2'],
  ]) {
    await tab.button(arrow).click()
    await expect.poll(() => counts(tab)).toEqual([count])
    await settled(tab)
    await expect.poll(() => focused(tab)).toBe(arrow)
    await expect.poll(() => isOnScreen(tab.button(count))).toBe(true)
  }
})

test('a double click acts once', async () => {
  const chat = await dsh.conversation('one')
  await retry(chat, 'one', 'two')
  const tab = await open(chat)
  const { mouse } = tab.page
  /** The second click comes after the first has had its effect. */
  const doubleClick = async (name, count) => {
    await tab.button(name).click()
    await expect.poll(() => counts(tab)).toEqual([count])
    await settled(tab)
    await chat.idle()
    await tab.button(name).hover()
    await mouse.down({ clickCount: 2 })
    await mouse.up({ clickCount: 2 })
  }
  const writes = []
  tab.page.on('request', (request) => /recall(\/switch)?$/.test(request.url()) && writes.push(request.url()))

  // A double click on an arrow moves by two, as far as there are attempts.
  await doubleClick('Previous attempt', '1 / 2')
  await doubleClick('Regenerate reply', '3 / 3')
  await chat.say('four')
  await tab.page.getByText('Reply to: four').waitFor()
  expect(writes).toHaveLength(2)
})

test('quick clicks on an arrow each move the count, and one switch is written where they end', async () => {
  const chat = await dsh.conversation('try 1')
  for (let number = 2; number <= 6; number++) await chat.resend(`try ${number - 1}`, `try ${number}`)
  const tab = await open(chat)
  const { mouse, clock } = tab.page
  await tab.button('Previous attempt').hover()
  await clock.install()
  await clock.pauseAt(Date.now() + 60_000)
  for (const clickCount of [1, 2, 3, 4]) {
    await mouse.down({ clickCount })
    await mouse.up({ clickCount })
    expect(await counts(tab)).toEqual([`${6 - clickCount} / 6`])
    await clock.runFor(400)
  }
  await clock.resume()

  await expect.poll(() => tab.prompts()).toEqual(['try 2'])
  await settled(tab)
  expect(await chat.tombstones()).toHaveLength(6)
})

test('a click that comes while a switch is being written is not lost', async () => {
  const chat = await dsh.conversation('one')
  await retry(chat, 'one', 'two')
  await retry(chat, 'two', 'three')
  const tab = await open(chat)
  const write = await tab.delay('**/recall/switch')
  await tab.button('Previous attempt').click()
  await write.reached
  await tab.button('Previous attempt').click()
  write.release()

  await expect.poll(() => tab.prompts()).toEqual(['one'])
  await expect.poll(() => focused(tab)).toBe('Previous attempt')
})

test.each([
  { moment: 'between the new rows and the reply', url: '**/recall/switch', shown: 'two' },
  { moment: 'between the reply and the new rows', url: '**/recall/events', shown: 'three' },
])('a key that is pressed $moment is not lost', async ({ url, shown }) => {
  const chat = await dsh.conversation('one')
  await retry(chat, 'one', 'two')
  await retry(chat, 'two', 'three')
  const tab = await open(chat)
  const held = await tab.delay(url, 'reply')
  await tab.button('Previous attempt').press('Enter')
  await held.reached
  if (shown === 'three') await settled(tab)
  await expect
    .poll(async () => [await tab.prompts(), await counts(tab), await focused(tab)])
    .toEqual([[shown], ['2 / 3'], 'Previous attempt'])
  await tab.page.keyboard.press('Enter')
  held.release()

  await expect.poll(() => tab.prompts()).toEqual(['one'])
  await expect.poll(() => focused(tab)).toBe('Previous attempt')
})

test('regenerating an early reply says how many later turns were set aside', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  const tab = await open(chat)
  await tab.button('Regenerate reply').first().click()
  await tab.page.getByRole('status').getByText('2 later turns were set aside with attempt 1.').waitFor()
  await tab.button('Show attempts').click()
  await list(tab).getByText('3 turns').waitFor()

  await chat.idle()
  await tab.button('Regenerate reply').click()
  await expect.poll(() => counts(tab)).toEqual(['3 / 3'])
  expect(await tab.chatText()).not.toContain('set aside')
})

const PHONE = { viewport: { width: 375, height: 667 } }

test('on a phone, Show opens above a tall composer', async () => {
  dsh.model.on('tall', 'A line.\n\n'.repeat(40))
  const tab = await open(await dsh.conversation('apple', `tall${'\nline'.repeat(30)}`), PHONE)
  await tab.recall('tall')
  await expect.poll(() => tab.draft()).toContain('line')
  await expect.poll(() => isOnScreen(tab.button('Show'))).toBe(true)
  await tab.button('Show').click()

  const transcript = tab.notices.getByRole('list')
  await expect.poll(() => isOnScreen(transcript)).toBe(true)
  const [shown, composer] = await Promise.all(
    [transcript, tab.page.locator('[data-composer-card]')].map((it) => it.boundingBox()),
  )
  expect(shown.y + shown.height).toBeLessThanOrEqual(composer.y)
  expect(await isOnScreen(tab.button('Hide'))).toBe(true)
})

test('on a phone, a long list of attempts leaves its message and the current attempt on screen', async () => {
  const chat = await dsh.conversation('apple')
  for (let count = 1; count < 12; count++) await chat.resend('apple')
  const tab = await open(chat, PHONE)
  await tab.button('12 / 12').click()

  await expect.poll(() => isOnScreen(list(tab).locator('[aria-current]'))).toBe(true)
  expect(await isOnScreen(tab.row('apple').getByText('apple').first())).toBe(true)
})

test('a cancelled edit gives the focus back to its button', async () => {
  const tab = await open(await dsh.conversation('apple'))
  await tab.button('Edit message').press('Enter')
  await tab.row('').getByRole('textbox').press('Escape')
  await expect.poll(() => focused(tab)).toBe('Edit message')
})

test('regenerating a steered turn asks its last message again, and keeps the first', async () => {
  const chat = await dsh.conversation()
  const turn = await chat.begin('slowly')
  await chat.send('turn left', 'steer')
  turn.release()
  await chat.idle()
  const tab = await open(chat)
  dsh.model.on('turn left', 'Left again.')
  await tab.button('Regenerate reply').click()

  await tab.page.getByText('Left again.').waitFor()
  expect(await tab.prompts()).toEqual(['slowly', 'turn left'])
})

test('a turn that a schedule began can be recalled, and not regenerated', async () => {
  dsh.model.on(
    'remind',
    call('schedule_create', { title: 'Plants', prompt: 'water the plants', after_seconds: 1 }),
    'Set.',
  )
  dsh.model.on(
    ({ kind, messages }) => kind === 'chat' && messages.some(({ content }) => content === 'Set.'),
    'Watered.',
  )
  const chat = await dsh.conversation('remind me')
  const tab = await open(chat)
  await tab.page.getByText('Watered.').waitFor()
  await chat.idle()
  await expect.poll(() => tab.button('Copy').count()).toBe(3)
  expect(await tab.button('Regenerate reply').count()).toBe(1)

  await tab.button('Recall this turn', tab.page.locator('[data-chat-flow-kind=turn-trigger]')).click()
  await tab.confirm('Recall')
  await tab.notices.waitFor()
  expect(await tab.kinds()).not.toContain('turn-trigger')
  expect(await tab.chatText()).not.toContain('Watered.')
})
