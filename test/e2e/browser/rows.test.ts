import { expect, test } from 'vitest'
import { image } from '../../support/browser/images.ts'
import { railPreviews, watchRows } from '../../support/browser/rows.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const long = (word) => `${word} ${'and so on '.repeat(300)}`

test('rows of every kind vanish at once, in every tab, and stay gone after a reload', async () => {
  const chat = await dsh.conversation('apple')
  const [tab, other] = [await open(chat), await open(chat)]
  const kept = await tab.kinds()

  const workflow = {
    meta: { name: 'survey', description: 'Survey' },
    script: "return await agent('survey it')",
  }
  dsh.model.on('tools', call('workflow', workflow), long('Done'))
  dsh.model.on('flaky', { status: 500 }, 'Second try.')
  dsh.model.on('broken', { status: 400 })
  for (const prompt of ['tools', 'flaky', 'broken']) await chat.say(prompt)
  await chat.command('/goal')
  await chat.command('/compact')
  const kinds = ['tool-call', 'workflow-run', 'model-retry', 'turn-error', 'command', 'command-input']
  await expect.poll(() => tab.kinds()).toEqual(expect.arrayContaining([...kinds, 'manual-compaction']))
  await other.composer.fill('my own draft')

  await tab.recall('tools')
  for (const each of [tab, other]) await expect.poll(() => each.kinds()).toEqual([...kept, 'recall-notice'])
  expect(await other.draft()).toBe('my own draft')
  await tab.reload()
  expect(await tab.kinds()).toEqual([...kept, 'recall-notice'])
})

test('a turn that was stopped before any output leaves nothing behind', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const kept = await tab.kinds()
  const turn = dsh.model.hold('oops', { text: '' })
  await tab.send('oops')
  await turn.reached
  await tab.button('Stop generating').click()

  await tab.recall('oops')
  await expect.poll(() => tab.kinds()).toEqual([...kept, 'recall-notice'])
})

test('the command that submitted a message goes with it, and comes back to the composer', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const kept = await tab.kinds()
  await chat.command('/plan redesign everything')
  await chat.idle()

  await tab.recall('redesign everything')
  await expect.poll(() => tab.chatText()).not.toContain('redesign')
  expect(await tab.kinds()).toEqual([...kept, 'recall-notice'])
  await expect.poll(() => tab.draft()).toContain('redesign everything')
})

test('a recall hides nothing in another session', async () => {
  const second = await dsh.conversation('B-1', 'B-2', 'B-3')
  const tab = await open(await dsh.conversation('A-1', 'A-2', 'A-3'))
  await tab.recall('A-2')
  await expect.poll(() => tab.prompts()).toEqual(['A-1'])

  await tab.switchTo('About B-1')
  await expect.poll(() => tab.prompts()).toEqual(['B-1', 'B-2', 'B-3'])
  await second.say('B-4')
  await expect.poll(() => tab.chatText()).toMatch(/Reply to: B-2.*Reply to: B-3.*Reply to: B-4/s)
  expect(await tab.notices.count()).toBe(0)
  expect(await tab.draft()).toBe('')
})

test('Show reveals what was recalled, with replies drawn as DSH draws them and markup left as text', async () => {
  dsh.model.on(
    'banana',
    call('bash', { command: 'echo peel', description: 'Peel' }),
    '**Peeled** <img src=x>.',
  )
  const chat = await dsh.conversation('apple', 'banana', 'gone before')
  await chat.recall('gone before')
  await chat.say('cherry')
  await chat.recall('banana')
  const tab = await open(chat)
  expect(await tab.chatText()).not.toContain('banana')

  await tab.button('Show').click()
  const removed = tab.notices.getByRole('list')
  await removed.waitFor()
  expect(await removed.getByRole('listitem').allInnerTexts()).toEqual([
    'banana',
    'bash · echo peel',
    'Peeled <img src=x>.',
    'cherry',
    'Reply to: cherry',
  ])
  expect(await removed.locator('button, a, img').allInnerTexts()).toEqual(['bash · echo peel'])
  await tab.button('Hide').click()
  expect(await tab.chatText()).not.toContain('banana')
})

test('Show and the list of attempts mask a key as DSH does, and keep a reference a chip', async () => {
  const key = `sk-${'0123456789abcdef'.repeat(2)}`
  const other = await dsh.conversation('pears')
  const address = `dsh-session:${Buffer.from(JSON.stringify(other.id)).toString('base64url')}`
  dsh.model.on(() => true, 'Noted.')
  const chat = await dsh.conversation(`use ${key} and @[Pears](${address})`)
  await chat.recall('use ')
  const tab = await open(chat)
  const expectAsInDsh = async (place) => {
    await place.getByText('Pears').first().waitFor()
    expect(await place.innerHTML()).not.toContain(key)
    expect(await place.innerText()).not.toMatch(/dsh-session|\]\(/)
  }

  await tab.button('Show').click()
  await expectAsInDsh(tab.notices.getByRole('listitem').first())

  await chat.say('no key')
  await tab.button('2 / 2').click()
  await expectAsInDsh(tab.page.getByRole('list', { name: 'Attempts' }))
})

test('a recalled steering message leaves the reply before it whole, with its actions and its card of files', async () => {
  const chat = await dsh.conversation()
  const written = Promise.withResolvers()
  dsh.model.on('slowly', call('write', { file_path: 'steered.txt', content: 'x\n' }), {
    text: 'Written.',
    until: written.promise,
  })
  dsh.model.on('turn left', { status: 400 })
  await chat.send('slowly')
  const tab = await open(chat)
  await tab.page.getByText('Written.').waitFor()
  await chat.send('turn left', 'steer')
  written.resolve()
  await chat.idle()
  await expect.poll(() => tab.kinds()).toEqual(expect.arrayContaining(['steering', 'turn-error']))

  await tab.recall('turn left')
  await tab.notices.waitFor()
  await tab.page.mouse.move(0, 0)
  const shows = (locator) => locator.evaluate((element) => element.checkVisibility({ opacityProperty: true }))
  for (const part of [
    tab.page.getByText('Written.'),
    tab.page.getByText('Edited steered.txt'),
    tab.button('Branch into a new conversation'),
  ]) {
    await expect.poll(() => shows(part)).toBe(true)
  }
  expect(await tab.kinds()).not.toContain('turn-error')
  expect((await chat.say('cherry')).prompts).toEqual(['slowly', 'cherry'])
})

test('a sidebar tab with a recalled turn’s diff or plan closes, also if the page was away', async () => {
  dsh.model.on('apple', call('write', { file_path: 'apple.txt', content: 'core\n' }), 'Done.')
  dsh.model.on('banana', call('write', { file_path: 'banana.txt', content: 'peel\n' }), 'Done.')
  dsh.model.on('cherry', call('exit_plan_mode', { plan: '# Stone the cherries\n\nOne by one.' }))
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  const sidebarTabs = () => tab.page.getByRole('tab', { name: /Review|Stone/ }).allInnerTexts()
  for (const name of ['apple', 'banana']) await tab.page.getByText(`Edited ${name}.txt`).click()
  await chat.command('/plan cherry')
  await expect.poll(sidebarTabs).toHaveLength(3)

  await chat.recall('cherry', { stop: true })
  await expect.poll(sidebarTabs).toEqual(['Review · turn 1', 'Review · turn 2'])

  await tab.page.goto('about:blank')
  await chat.recall('banana')
  await tab.page.goto(dsh.url)
  await tab.notices.waitFor()
  await expect.poll(sidebarTabs).toEqual(['Review · turn 1'])
})

test('the turn rail previews nothing that is hidden, in turns that are loaded or not', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.recall('banana')
  // DSH previews a turn by its first words from a person, and this one opens with none.
  const turn = dsh.model.hold(({ kind }) => kind === 'chat')
  await chat.send([image('dot.png', 1)])
  await turn.reached
  await chat.send('banana split', 'steer')
  turn.release()
  await chat.idle()
  await chat.recall('banana split')
  for (let number = 1; number <= 30; number++) await chat.say(`turn ${number}.`)
  const tab = await open(chat, { viewport: { width: 1280, height: 1000 } })
  expect(await tab.prompts()).not.toContain('turn 1.')

  await expect.poll(() => railPreviews(tab)).toHaveLength(32)
  const previews = await railPreviews(tab)
  expect(previews[0]).toMatch(/apple\s+Reply to: apple/)
  expect(previews.join()).not.toContain('banana')

  await tab.page.getByRole('button', { name: 'Load and jump to turn 1', exact: true }).press('Enter')
  await expect.poll(async () => (await tab.prompts())[0]).toBe('apple')
  expect((await railPreviews(tab)).join()).not.toContain('banana')
})

test('the turn rail comes back with an undo', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  const tab = await open(chat)
  await expect.poll(() => railPreviews(tab)).toHaveLength(3)
  const before = await railPreviews(tab)
  await tab.recall('banana')
  await expect.poll(() => tab.prompts()).toEqual(['apple'])
  await tab.undo()
  await expect.poll(() => railPreviews(tab)).toEqual(before)
})

test('nothing is drawn before a slow host has said what is hidden, and a silent one is reported and asked again', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.recall('banana')
  const tab = await open(chat)
  const sightings = await watchRows(tab, /banana/)
  const view = await tab.delay('**/recall/view')
  await tab.page.reload()
  await view.reached
  await tab.page.getByText(/\d turns? .*steps?/).waitFor()
  view.release()
  await tab.notices.waitFor()
  expect(sightings()).toEqual([])

  tab.expectErrors(/ERR_FAILED/)
  await tab.page.route('**/recall/view', (route) => route.abort())
  await tab.reload()
  expect(await tab.page.getByRole('alert').innerText()).toContain('did not say which turns are recalled')

  await tab.page.unrouteAll()
  await chat.recall('apple')
  await expect.poll(() => tab.prompts()).toEqual([])
  expect(await tab.page.getByRole('alert').count()).toBe(0)
})
