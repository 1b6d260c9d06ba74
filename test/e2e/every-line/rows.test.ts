/** The page, on every line of DSH. */
import { expect, test } from 'vitest'
import { counts, edit, focused, watchRows } from '../../support/browser/rows.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

test('a recall and its undo leave Chat, Trajectory, the to-do bar and the totals as they were', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const todos = tab.page.getByText('To-dos', { exact: true })
  const look = async () => ({
    kinds: (await tab.kinds()).filter((kind) => kind !== 'recall-notice' && kind !== 'system-prompt'),
    prompts: await tab.prompts(),
    todos: await todos.count(),
    totals: /\d+ turns?\W+\d+ steps?/.exec(await tab.page.locator('body').innerText())?.[0],
  })
  const ledger = async () => {
    await tab.page.getByRole('tab', { name: 'Trajectory' }).click()
    await tab.page.getByRole('table').getByText('Reply to: apple').waitFor()
    const text = await tab.page.getByRole('table').innerText()
    await tab.page.getByRole('tab', { name: 'Chat' }).click()
    return text
  }
  await expect.poll(look).toMatchObject({ totals: expect.stringMatching(/^1 /) })
  const [before, ledgerBefore] = [await look(), await ledger()]
  dsh.model.on(
    'banana',
    call('todo_write', { todos: [{ content: 'peel it', status: 'pending' }] }),
    'Peeled.',
  )
  await chat.say('banana')
  await expect.poll(look).toMatchObject({ todos: 1, totals: expect.stringMatching(/^2 .*3 /) })
  await expect.poll(async () => (await tab.kinds()).at(-1)).toBe('turn-tail')
  const [after, ledgerAfter] = [await look(), await ledger()]

  await tab.recall('banana')
  await expect.poll(look).toEqual(before)
  expect(await ledger()).toBe(ledgerBefore)
  const sightings = await watchRows(tab, /banana|Peeled|Stopped|nothing to act on/)
  await tab.reload()
  await tab.notices.waitFor()
  await expect.poll(look).toEqual(before)
  expect(sightings()).toEqual([])

  await tab.undo()
  await expect.poll(look).toEqual(after)
  expect(await tab.notices.count()).toBe(0)
  await tab.reload()
  await expect.poll(look).toEqual(after)
  expect(await ledger()).toBe(ledgerAfter)
  expect(await tab.page.getByRole('alert').count()).toBe(0)
})

test('edit, regenerate and the arrows move between attempts, in both of two tabs', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  const [tab, other] = [await open(chat), await open(chat)]
  const expectBoth = async (prompts, count) => {
    for (const each of [tab, other]) {
      await expect.poll(async () => [await each.prompts(), await counts(each)]).toEqual([prompts, [count]])
      expect(await each.notices.count()).toBe(0)
    }
    await chat.idle()
  }

  await edit(tab, 'banana', 'blueberry')
  await expectBoth(['apple', 'blueberry'], '2 / 2')
  await tab.page.getByText('Reply to: blueberry').waitFor()

  dsh.model.on('blueberry', 'Second thoughts.')
  await expect.poll(() => tab.button('Regenerate reply').count()).toBe(2)
  await tab.button('Regenerate reply').last().click()
  await expectBoth(['apple', 'blueberry'], '3 / 3')
  await tab.page.getByText('Second thoughts.').waitFor()
  expect(await tab.chatText()).not.toContain('Reply to: blueberry')

  await tab.button('Previous attempt').click()
  await expectBoth(['apple', 'blueberry'], '2 / 3')
  await expect.poll(() => focused(tab)).toBe('Previous attempt')
  await tab.page.keyboard.press('Enter')
  await expectBoth(['apple', 'banana', 'cherry'], '1 / 3')
  expect(await tab.button('Previous attempt').isDisabled()).toBe(true)
  expect(await tab.chatText()).not.toMatch(/blueberry|Second thoughts|Stopped/)
  expect((await chat.say('damson')).prompts).toEqual(['apple', 'banana', 'cherry', 'damson'])
})

test('the first message leaves only a notice, and can be read there and among the attempts', async () => {
  dsh.model.on('apple', 'Run **this**:\n\n```sh\necho crisp\n```')
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const expectReply = async () => {
    const messages = tab.page.getByRole('list', { name: 'Messages' })
    expect(await messages.locator('strong').innerText()).toBe('this')
    await messages.getByRole('button', { name: 'Copy' }).waitFor()
  }
  await tab.recall('apple')
  await tab.button('Show').click()
  await expectReply()
  expect((await tab.kinds()).filter((kind) => kind !== 'system-prompt')).toEqual(['recall-notice'])

  await chat.say('banana')
  await tab.button('2 / 2').click()
  await tab.page.getByRole('list', { name: 'Attempts' }).getByText('apple').click()
  await expectReply()
})

test('a failed turn, and one that was stopped before it said anything, can be regenerated', async () => {
  dsh.model.on('banana', { status: 400 })
  const chat = await dsh.conversation('banana')
  const tab = await open(chat)
  const held = dsh.model.hold('banana', { text: '' })
  await tab.button('Regenerate reply').click()
  await held.reached
  await chat.cancel()
  await expect.poll(() => counts(tab)).toEqual(['2 / 2'])

  await tab.button('Regenerate reply').click()
  await tab.page.getByText('Reply to: banana').waitFor()
  await expect.poll(() => counts(tab)).toEqual(['3 / 3'])
  expect(await tab.kinds()).not.toContain('turn-error')
})

test('a turn that /goal began can be recalled', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const round = dsh.model.hold(({ kind, text }) => kind === 'chat' && text.includes('sort pears'), {
    text: 'Sorting.',
  })
  await chat.command('/goal sort pears')
  await round.reached
  await chat.command('/goal pause')
  round.release()
  await chat.idle()
  await tab.page.getByText('Sorting.').waitFor()

  // DSH 0.1.2 and 0.1.5 fold the round's message away with the turn's steps.
  await expect.poll(async () => (await tab.kinds()).at(-1)).toBe('turn-tail')
  const fold = tab.page.locator('[data-chat-flow-kind=turn-process] [aria-expanded=false]').last()
  if (await fold.isVisible()) await fold.click()
  await tab.button('Recall this turn').nth(1).click()
  await tab.confirm('Recall')
  await tab.notices.waitFor()
  expect(await tab.chatText()).not.toContain('Sorting.')
})

test('after a long recall and a reload, the kept turns appear without a click', async () => {
  const prompts = Array.from({ length: 70 }, (_, index) => `turn ${index + 1}.`)
  const chat = await dsh.conversation(...prompts)
  await chat.recall('turn 20.')
  const tab = await open(chat)

  await expect.poll(async () => (await tab.prompts()).slice(-12)).toEqual(prompts.slice(7, 19))
  expect(await tab.notices.innerText()).toContain('51 turns')

  // The copies that this stores fill whole pages of history.
  await chat.undo()
  await tab.reload()
  await expect.poll(async () => (await tab.prompts()).slice(-12)).toEqual(prompts.slice(-12))
})
