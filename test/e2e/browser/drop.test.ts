/** Dropping in DSH 0.2's page. The plain cases are in core/drop-page.test.ts. */
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { dropTurn, marks, openTools, pick } from '../../support/browser/drops.ts'
import { image, png } from '../../support/browser/images.ts'
import { laterPage } from '../../support/browser/later-page.ts'
import { counts, railPreviews, watchRows } from '../../support/browser/rows.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { gatedJob } from '../../support/dsh/jobs.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { idOf } from '../../support/dsh/moves.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const LONG_OUTPUT = call('bash', { command: 'yes ripe-$((6 * 7)) | head -n 3000', description: 'Check' })

test('a drop from elsewhere leaves the chat, the rail, the trajectory and the meter at once', async () => {
  dsh.model.on('cherry', LONG_OUTPUT)
  const chat = await dsh.conversation('apple', 'banana', 'cherry', 'damson')
  const tab = await open(chat)
  const strays = await watchRows(tab, /^context|Stopped|removed this/)
  const messageTokens = async () => {
    await tab.page.getByRole('button', { name: /of context used/ }).click()
    const figure = await tab.dialog.locator('dd').last().innerText()
    await tab.page.keyboard.press('Escape')
    return Number.parseFloat(figure.slice(1)) * (figure.endsWith('K') ? 1000 : 1)
  }
  const before = await messageTokens()
  const [output] = (await chat.post('/recall/context')).value.items

  await chat.post('/recall/drop', { items: [output, { messageId: await idOf(chat, 'banana') }] })

  await marks(tab, 'turn').waitFor()
  expect(await tab.prompts()).toEqual(['apple', 'cherry', 'damson'])
  expect(await messageTokens()).toBeLessThan(before - 5000)
  expect((await railPreviews(tab)).join()).toMatch(/^apple(?![^]*banana)[^]*damson/)
  expect(strays()).toEqual([])
  await tab.page.getByRole('tab', { name: 'Trajectory' }).click()
  await tab.page.getByText('The user removed this output').first().waitFor()
  expect(await tab.page.locator('body').innerText()).not.toMatch(/banana|ripe-42/)
})

test('a dropped prompt keeps its arrows, and the lists say that it is dropped', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.resend('banana', 'blueberry')
  await chat.say('cherry')
  const tab = await open(chat)

  await dropTurn(tab, 'blueberry')
  await tab.button('2 / 2', marks(tab)).click()
  await expect
    .poll(() => marks(tab).getByRole('listitem').allInnerTexts())
    .toEqual([expect.not.stringContaining('Dropped'), expect.stringContaining('Dropped')])

  await tab.button('Previous attempt', marks(tab)).click()
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana'])
  expect(await marks(tab).count()).toBe(0)
  await tab.send('/attempts')
  await tab.dialog.getByRole('option', { name: /^blueberry\s*Dropped/ }).waitFor()
  await tab.page.keyboard.press('Escape')

  await tab.button('Next attempt').click()
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'cherry'])
  expect(await counts(tab)).toEqual(['2 / 2'])
})

test('it asks before it stops a turn or silences a job, and queued text returns to the composer', async () => {
  const job = gatedJob(dsh, 'pressed')
  dsh.model.on('banana', job.call)
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  await dropTurn(tab, 'banana')
  await tab.dialog.getByText('Background jobs keep running').waitFor()
  await tab.confirm('Drop')
  await marks(tab).waitFor()
  await job.finish()

  await chat.begin('cherry')
  await chat.send('damson')
  await tab.button('Put back').click()
  await tab.dialog.getByText('Queued messages will return to the composer').waitFor()
  await tab.confirm('Stop and put back')

  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana', 'cherry'])
  await expect.poll(() => tab.draft()).toBe('damson')
})

test('it says when a summary goes, and the list keeps its ticks while it asks', async () => {
  const chat = await dsh.conversation(`apple${' and so on'.repeat(200)}`, 'banana', 'cherry')
  await chat.compact()
  await chat.say('damson')
  const tab = await open(chat)

  await dropTurn(tab, 'banana')
  await tab.dialog.getByText('The context may grow.').waitFor()
  await tab.confirm('Cancel')

  const running = await chat.begin('elder')
  await tab.button('What fills the context').click()
  await tab.dialog.getByRole('checkbox', { name: /^damson/ }).check()
  await tab.button('Drop selected').click()
  await tab.dialog.getByText('The running turn will be stopped first.').waitFor()
  expect(await tab.dialog.innerText()).not.toContain('may grow')
  await tab.button('Cancel').click()
  await tab.dialog.getByText('1 selected').waitFor()
  running.release()
  await chat.idle()

  await tab.button('Drop selected').click()
  await marks(tab).waitFor()
  await tab.button('Put back', tab.dialog).click()
  await marks(tab).waitFor({ state: 'detached' })
})

test('either prompt of a steered turn is dropped alone', async () => {
  const chat = await dsh.conversation('apple')
  const running = await chat.begin('banana')
  await chat.send('cherry', 'steer')
  running.release()
  await chat.idle()
  await chat.say('damson')
  const tab = await open(chat)

  for (const [dropped, kept] of [
    ['banana', 'cherry'],
    ['cherry', 'banana'],
  ]) {
    await dropTurn(tab, dropped)
    await expect.poll(() => tab.prompts()).toEqual(['apple', kept, 'damson'])
    await openTools(tab)
    expect(await tab.chatText()).toContain(`Reply to: ${kept}`)
    expect(await tab.chatText()).not.toContain(dropped)
    await tab.button('Put back').click()
    await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana', 'cherry', 'damson'])
  }
})

test('on a later DSH’s page, a tool’s image is dropped alone, and so is the only turn', async () => {
  await writeFile(join(dsh.project, 'grey.png'), png(9), 'base64')
  dsh.model.on('apple', call('read_image', { file_path: 'grey.png' }))
  const chat = await dsh.conversation('apple')
  const tab = await open(chat, { prepare: laterPage })
  const row = tab.page.locator('[data-chat-flow-kind=tool-call]')
  await openTools(tab)
  await row.locator('[aria-expanded=false]').first().press('Enter')
  await row.locator('img').waitFor()

  await pick(tab, row, 'Drop this attachment')
  await marks(tab, 'attachment').waitFor()
  expect(await row.locator('img').count()).toBe(0)
  await tab.button('Show').click()
  await marks(tab).locator('img').waitFor()

  await dropTurn(tab, 'apple')
  await expect.poll(() => tab.kinds()).toContain('dropped-turn')
  await tab.reload()
  expect(await tab.chatText()).toMatch(/^Dropped turn\s+Show\s+Put back$/)
})

test('an edit that was begun before a drop still removes the attachment that was meant', async () => {
  const chat = await dsh.conversation('apple')
  await chat.say([
    { type: 'text', text: 'banana' },
    image('a.png', 11),
    image('b.png', 12),
    image('c.png', 13),
  ])
  const tab = await open(chat)
  await tab.button('Edit message', tab.row('banana')).click()
  await tab.button('Remove b.png').click()
  await tab.page.keyboard.press('Escape')
  await pick(tab, tab.row('banana'), 'Drop this attachment: a.png')
  await marks(tab).waitFor()

  await tab.button('Continue editing').click()
  await tab.row('').getByRole('textbox').press('Enter')

  await expect.poll(() => counts(tab)).toEqual(['2 / 2'])
  const [{ content }] = (await chat.post('/recall/prompts')).value
  expect(content.flatMap(({ attachment }) => attachment?.name ?? [])).toEqual(['c.png'])
})

test('a long list is drawn a part at a time, with credentials masked', async () => {
  const key = `sk-${'a1B2c3D4'.repeat(4)}`
  const chat = await dsh.conversation(`apple ${key}`)
  const context = (await chat.post('/recall/context')).value
  const items = Array.from({ length: 5000 }, (_, index) => ({ ...context.items[0], messageId: `m${index}` }))
  const tab = await open(chat)
  await tab.page.route('**/recall/context', (route) =>
    route.fulfill({ json: { ok: true, value: { ...context, items } } }),
  )

  await tab.send('/context')
  await tab.button('Show more (4900 left)').click()

  await expect.poll(() => tab.dialog.getByRole('listitem').count()).toBe(200)
  expect(await tab.dialog.innerHTML()).toContain('apple sk-')
  expect(await tab.dialog.innerHTML()).not.toContain(key)
})
