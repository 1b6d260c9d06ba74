import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const listed = (tab, name) => tab.dialog.getByRole('list', { name }).getByRole('listitem').allInnerTexts()

test('it says how many turns go and what stays, and Cancel changes nothing', async () => {
  dsh.model.on('keep', call('write', { file_path: 'kept.txt', content: 'kept' }), 'Done.')
  dsh.model.on(
    'build',
    call('write', { file_path: 'a.ts', content: 'let a' }),
    call('bash', { command: 'echo "<b>built</b>"', description: 'Build' }),
    'Done.',
  )
  const chat = await dsh.conversation('keep', 'build <i>it</i>', 'thanks')
  await chat.command('/plan')
  const tab = await open(chat)

  await tab.askToRecall('build')
  const text = await tab.dialog.innerText()
  expect(text).toContain('build <i>it</i>')
  expect(text).toContain('2 turns will leave the chat')
  expect(text).toContain('Plan mode is still on')
  expect(text).toContain('The text stays in the stored log.')
  expect(text).not.toContain('transcript')
  expect(await listed(tab, 'Files written or edited')).toEqual(['a.ts'])
  expect(await listed(tab, 'Commands already run')).toEqual(['echo "<b>built</b>"'])

  const before = await chat.events()
  await tab.confirm('Cancel')
  expect(await chat.events()).toEqual(before)

  await tab.recall('build')
  expect((await chat.say('next')).text).not.toMatch(/<i>it|thanks/)
  expect(await readFile(join(dsh.project, 'a.ts'), 'utf8')).toBe('let a')
})

test('it names the jobs, subagents and goal that go on, and stops none of them', async () => {
  const job = 'until [ -e stop ]; do sleep 0.1; done'
  const errand = dsh.model.hold('count the pears')
  dsh.model.on(
    'delegate',
    call('bash', { command: job, description: 'Watch', run_in_background: true }),
    call('subagent', { description: 'Count pears', prompt: 'count the pears', run_in_background: true }),
    'Started.',
  )
  const chat = await dsh.conversation('apple', 'delegate')
  await errand.reached
  const round = dsh.model.hold(({ kind, sessionId }) => kind === 'chat' && sessionId === chat.id)
  await chat.command('/goal ripen every pear')
  await round.reached
  await chat.cancel()
  const tab = await open(chat)

  const stillThere = async () => {
    expect(await listed(tab, 'Background jobs keep running')).toEqual([job])
    expect(await listed(tab, 'Subagents keep running')).toEqual(['Count pears'])
    expect(await listed(tab, 'The goal is still in force')).toEqual(['ripen every pear'])
  }
  await tab.askToRecall('delegate')
  await stillThere()
  await tab.confirm('Recall')
  await tab.askToRecall('apple')
  await stillThere()
})

test('it lists queued messages, asks again if one joins them, and confirming discards them', async () => {
  const chat = await dsh.conversation('apple')
  const stopWithQueued = async (running, ...queued) => {
    await chat.begin(running)
    for (const text of queued) await chat.send(text)
    await chat.cancel()
  }
  await stopWithQueued('mistake', 'stale follow-up', 'second thought')
  const tab = await open(chat)
  await tab.askToRecall('mistake')
  expect(await listed(tab, 'Queued messages will be discarded')).toEqual([
    'stale follow-up',
    'second thought',
  ])

  const { value } = await chat.post('/recall/preview', { messageId: (await chat.message('mistake')).data.id })
  const content = [{ type: 'text', text: 'third thought' }]
  await chat.call('updateQueue', { itemId: value.queued[1].id, action: { kind: 'edit', content } })
  await tab.button('Recall', tab.dialog).click()
  await tab.dialog.getByText('The conversation has changed').waitFor()
  expect(await listed(tab, 'Queued messages will be discarded')).toEqual(['stale follow-up', 'third thought'])

  await tab.confirm('Recall')
  await tab.page.locator('[data-queue-dock]').waitFor({ state: 'detached' })
  expect((await chat.say('replacement')).prompts).toEqual(['apple', 'replacement'])
})

test('a turn that is added meanwhile is not swallowed: the dialog shows the new scope and asks again', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  tab.expectErrors(/409/)
  await tab.askToRecall('banana')
  expect(await tab.dialog.innerText()).toContain('1 turn will leave')

  await chat.say('from another tab')
  await tab.button('Recall', tab.dialog).click()
  await tab.dialog.getByText('The conversation has changed').waitFor()
  expect(await tab.dialog.innerText()).toContain('2 turns will leave')
  expect(await tab.prompts()).toEqual(['apple', 'banana', 'from another tab'])

  await tab.confirm('Recall')
  await expect.poll(() => tab.prompts()).toEqual(['apple'])
})

test('a refusal is shown in the dialog, and leaves the composer alone', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  tab.expectErrors(/409|422/)
  await tab.askToRecall('banana')
  await chat.recall('banana')
  await tab.button('Recall', tab.dialog).click()

  await tab.dialog.getByText('This message has already been recalled.').waitFor()
  expect(await tab.draft()).toBe('')
})

test('a write that fails after the dialog was closed is reported above the composer', async () => {
  const tab = await open(await dsh.conversation('apple'))
  tab.expectErrors(/ERR_FAILED/)
  const closed = Promise.withResolvers<void>()
  await tab.page.route('**/recall', (route) => closed.promise.then(() => route.abort()))
  await tab.askToRecall('apple')
  await tab.button('Recall', tab.dialog).click()
  await tab.confirm('Cancel')
  closed.resolve()

  expect(await tab.page.getByRole('alert').innerText()).toContain('DSH did not answer')
  await tab.button('Dismiss').click()
  expect(await tab.page.getByRole('alert').count()).toBe(0)
})

test('a recall that is not saved yet says so, and still restores the text', async () => {
  const tab = await open(await dsh.conversation('apple'))
  await tab.page.route('**/recall', async (route) => {
    const { value } = await (await route.fetch()).json()
    await route.fulfill({ json: { ok: true, value: { ...value, saved: false } } })
  })
  await tab.recall('apple')
  expect(await tab.page.getByRole('alert').innerText()).toContain('could not save it yet')
  await expect.poll(() => tab.draft()).toBe('apple')
})
