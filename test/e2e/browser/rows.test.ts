import { expect, test } from 'vitest'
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
  const errand = { description: 'Count pears', prompt: 'count the pears', run_in_background: false }
  dsh.model.on('tools', call('subagent', errand), call('workflow', workflow), long('Done'))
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
  expect((await tab.kinds()).filter((kind) => kind !== 'context')).toEqual(
    [...kept, 'recall-notice'].filter((kind) => kind !== 'context'),
  )
  expect(await tab.draft()).toContain('redesign everything')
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

test('two recalls keep the turn between them, and an earlier recall swallows both notices', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  await tab.recall('banana')
  for (const prompt of ['cherry', 'date']) await chat.say(prompt)
  await tab.recall('date')
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'cherry'])
  expect(await tab.notices.count()).toBe(2)

  await tab.recall('apple')
  await expect
    .poll(() => tab.notices.allInnerTexts())
    .toEqual([expect.stringMatching(/Recalled message\s+2 turns/)])
  await chat.say('elder')
  await expect.poll(() => tab.chatText()).toContain('Reply to: elder')
})

test('Show reveals what was recalled, as text with nothing to click', async () => {
  dsh.model.on('banana', call('bash', { command: 'echo peel', description: 'Peel' }), 'Peeled <img src=x>.')
  const chat = await dsh.conversation('apple', 'banana', 'gone before')
  await chat.recall('gone before')
  await chat.say('cherry')
  await chat.recall('banana')
  const tab = await open(chat)
  expect(await tab.chatText()).not.toContain('banana')

  await tab.button('Show').click()
  const removed = tab.notices.getByRole('list')
  expect(await removed.getByRole('listitem').allInnerTexts()).toEqual([
    'banana',
    'bash · echo peel',
    'Peeled <img src=x>.',
    'cherry',
    'Reply to: cherry',
  ])
  expect(await removed.locator('button, a, img').count()).toBe(0)
  await tab.button('Hide').click()
  expect(await tab.chatText()).not.toContain('banana')
})

test('the Trajectory tab and the to-do bar show nothing of a recalled turn, until it is restored', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  const show = (name) => tab.page.getByRole('tab', { name }).click()
  const ledger = () => tab.page.getByRole('table').innerText()
  const todos = tab.page.getByRole('region', { name: 'To-dos' })
  await show('Trajectory')
  await expect.poll(ledger).toContain('Reply to: apple')
  const kept = await ledger()

  dsh.model.on(
    'banana',
    call('todo_write', { todos: [{ content: 'peel it', status: 'pending' }] }),
    call('bash', { command: 'echo peel', description: 'Peel' }),
    'Peeled.',
  )
  await chat.say('banana')
  await expect.poll(ledger).toContain('Peeled.')
  await todos.waitFor()

  await chat.recall('banana')
  await expect.poll(ledger).toBe(kept)
  await todos.waitFor({ state: 'detached' })

  await chat.undo()
  await expect.poll(ledger).toContain('Peeled.')
  await todos.waitFor()
})

test('after a long recall the kept turns appear without a click', async () => {
  const prompts = Array.from({ length: 120 }, (_, index) => `turn ${index + 1}.`)
  const chat = await dsh.conversation(...prompts)
  await chat.recall('turn 5.')
  const tab = await open(chat)

  await expect.poll(() => tab.prompts()).toEqual(prompts.slice(0, 4))
  expect(await tab.notices.innerText()).toContain('116 turns')
})
