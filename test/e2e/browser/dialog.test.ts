import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { loseReplies } from '../../support/browser/drafts.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { gatedJob } from '../../support/dsh/jobs.ts'
import { LINE } from '../../support/dsh/lines.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { after } from '../../support/dsh/moves.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const listed = (tab, name) => tab.dialog.getByRole('list', { name }).getByRole('listitem').allInnerTexts()

const endIsInView = (item) =>
  item.evaluate((li) => li.firstChild.getBoundingClientRect().right <= li.getBoundingClientRect().right + 1)

const isOnTop = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect()
    return document.elementFromPoint(x + width / 2, y + height / 2) === element
  })

test('it says which turns go or come back and what stays, and Cancel changes nothing', async () => {
  const path = `${'deeply/nested/'.repeat(8)}a.ts`
  dsh.model.on('keep', call('write', { file_path: 'kept.txt', content: 'kept' }), 'Done.')
  dsh.model.on(
    'build',
    call('write', { file_path: path, content: 'let a' }),
    call('bash', { command: 'echo "<b>built</b>"', description: 'Build' }),
    'Done.',
  )
  const chat = await dsh.conversation('keep', 'build <i>it</i>', 'thanks')
  await chat.command('/plan')
  const tab = await open(chat)

  await tab.askToRecall('build')
  const shown = await tab.dialog.innerText()
  expect(shown).toContain('build <i>it</i>')
  expect(shown).toContain('2 turns will leave the chat')
  expect(shown).toContain('Plan mode is still on')
  expect(shown).toContain('The text stays in the stored log.')
  expect(await listed(tab, 'Files written or edited')).toEqual([path])
  expect(await endIsInView(tab.dialog.getByRole('listitem').first())).toBe(true)
  expect(await listed(tab, 'Commands already run')).toEqual(['echo "<b>built</b>"'])

  const before = await chat.events()
  await tab.confirm('Cancel')
  expect(await chat.events()).toEqual(before)

  await tab.recall('build')
  await tab.askToUndo()
  expect(await tab.dialog.getByRole('figure').allInnerTexts()).toEqual([
    '2 turns will come back, and the model will know them again.\nbuild <i>it</i>',
  ])
  expect((await chat.say('next')).text).not.toMatch(/<i>it|thanks/)
  expect(await readFile(join(dsh.project, path), 'utf8')).toBe('let a')
})

test('it names the jobs, subagents and goal that go on, and stops work only if the box is ticked', async () => {
  const job = gatedJob(dsh, 'ripe').call
  const { command } = job.calls[0].args
  const errand = dsh.model.hold(after('count the pears'))
  dsh.model.on(
    'delegate',
    job,
    call('subagent', { description: 'Count pears', prompt: 'count the pears' }),
    'Started.',
  )
  const chat = await dsh.conversation('apple', 'delegate')
  await errand.reached
  // A goal's first round waits for the subagent.
  await chat.command('/goal ripen every pear')
  await chat.command('/goal pause')
  const tab = await open(chat)

  const stillThere = async () => {
    expect(await listed(tab, 'Background jobs keep running')).toEqual([command])
    expect(await listed(tab, 'Subagents keep running')).toEqual(['Count pears'])
    expect(await listed(tab, 'Goal')).toEqual(['ripen every pear'])
  }
  await tab.askToRecall('delegate')
  await stillThere()
  await tab.confirm('Recall')
  await tab.undo()
  await tab.askToRecall('delegate')
  await stillThere()

  await tab.dialog.getByRole('checkbox', { name: 'Stop these jobs and subagents' }).check()
  expect(await listed(tab, 'Background jobs will be stopped')).toEqual([command])
  await tab.confirm('Recall')
  await chat.undo()
  await expect
    .poll(async () => (await chat.preview('delegate')).value)
    .toMatchObject({ jobs: [], subagents: [] })
})

test('it names an access mode and a model that were changed, and the schedules that fall silent', async () => {
  const reminder = { title: 'Water the pears', prompt: 'Water them', after_seconds: 3600 }
  dsh.model.on('remind', call('schedule_create', reminder), 'Scheduled.')
  const chat = await dsh.conversation('apple', 'remind me')
  await chat.command('/permission danger-full-access')
  await chat.call('selectModel', { provider: 'deepseek-official', model: LINE.model, reasoningEffort: 'max' })
  await chat.say('thanks')
  const tab = await open(chat)

  await tab.askToRecall('remind')
  expect(await listed(tab, 'Schedules will not run')).toEqual(['Water the pears'])
  expect(await listed(tab, 'Access mode')).toEqual(['Full access'])
  expect(await listed(tab, 'Model')).toEqual([LINE.model])
  await tab.confirm('Cancel')
})

test('a turn that is added meanwhile is not swallowed: the dialog shows the new scope and asks again', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  tab.expectErrors(/409/)
  await tab.askToRecall('banana')
  expect(await tab.dialog.innerText()).toContain('1 turn will leave')

  await chat.say('from another tab')
  await tab.page.setViewportSize({ width: 667, height: 260 })
  await tab.dialog.getByText('The text stays').scrollIntoViewIfNeeded()
  await tab.button('Recall', tab.dialog).click()
  expect(await isOnTop(tab.dialog.getByText('The conversation has changed'))).toBe(true)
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
  expect(await tab.dialog.innerText()).not.toContain('will leave')
  await tab.page.keyboard.press('Enter')
  await tab.dialog.waitFor({ state: 'detached' })
  expect(await tab.draft()).toBe('')
})

test('a recall that has been sent does not pretend that it can be cancelled', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  const write = await tab.delay('**/recall')
  await tab.askToRecall('banana')
  await tab.button('Recall', tab.dialog).click()
  await write.reached

  expect(await tab.button('Cancel', tab.dialog).isDisabled()).toBe(true)
  await tab.button('Cancel', tab.dialog).click({ force: true })
  await tab.page.keyboard.press('Escape')
  expect(await tab.dialog.isVisible()).toBe(true)
  write.release()
  await expect.poll(() => tab.draft()).toBe('banana')
})

test('a lost reply is asked for again, and the recall ends as any other', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  await loseReplies(tab, '**/recall', 1)
  await tab.recall('banana')
  await expect.poll(() => tab.draft()).toBe('banana')
  expect(await chat.tombstones()).toHaveLength(1)
})

test('while DSH does not answer, it says that the outcome is unknown, and the text is not lost', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  const tab = await open(chat)
  const recallUnanswered = async (words) => {
    await loseReplies(tab, '**/recall', 2)
    await tab.askToRecall(words)
    await tab.button('Recall', tab.dialog).click()
    await tab.dialog.getByText('may or may not have been done').waitFor()
    expect(await tab.dialog.innerText()).not.toContain('will leave')
  }
  await recallUnanswered('cherry')
  await tab.confirm('Try again')
  await recallUnanswered('banana')
  await tab.confirm('Dismiss')

  await expect.poll(() => tab.draft()).toBe('banana\n\ncherry')
  expect(await chat.tombstones()).toHaveLength(2)
})

test('a double click counts once, and Enter waits for a slow preview', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  const preview = await tab.delay('**/recall/preview')
  await tab.button('Recall this turn', tab.row('banana')).dblclick({ delay: 100 })
  await preview.reached
  await tab.page.keyboard.press('Enter')
  preview.release()
  await tab.dialog.getByText('1 turn will leave').waitFor()
  expect(await chat.tombstones()).toEqual([])

  // The second half of this one comes when the dialog has gone.
  await tab.confirm('Recall')
  await tab.page.mouse.down({ clickCount: 2 })
  await tab.page.mouse.up({ clickCount: 2 })
  await tab.page.keyboard.type(' split')
  expect(await tab.draft()).toBe('banana split')
})

const WAITS = {
  'a question': call('ask_user_question', { questions: [{ id: 'which', question: 'Which marker?' }] }),
  'an approval': call('bash', {
    command: 'true',
    description: 'Reach out',
    sandbox_permissions: 'danger-full-access',
    justification: 'Which marker?',
  }),
  'a plan review': call('exit_plan_mode', { plan: '# Which marker?\n\nPeel it.' }),
}

test.for(Object.keys(WAITS))('while the agent waits on %s, Stop and recall is the way out', async (wait) => {
  const chat = await dsh.conversation('apple')
  if (wait === 'a plan review') await chat.command('/plan')
  const tab = await open(chat)
  dsh.model.on('banana', WAITS[wait])
  await tab.send('banana')
  await tab.composer.waitFor({ state: 'hidden' })

  await tab.askToRecall('banana')
  await tab.confirm('Stop and recall')
  await tab.composer.and(tab.page.locator(':focus')).waitFor()
  await tab.page.keyboard.type(' split')
  expect(await tab.draft()).toBe('banana split')
  await expect.poll(() => tab.page.locator('body').innerText()).not.toContain('Which marker?')
})

test('it says in words what could not be checked, and names a needed seam that is broken', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  tab.expectErrors(/500/)
  const unchecked = ['jobs', 'jobs', 'schedules'].map((topic, index) => ({ seam: `seam ${index}`, topic }))
  await tab.page.route('**/recall/preview', async (route) => {
    const { value } = await (await route.fetch()).json()
    await route.fulfill({ json: { ok: true, value: { ...value, unchecked } } })
  })
  await tab.button('Regenerate reply').last().click()
  await tab.dialog.waitFor()
  expect(await listed(tab, 'could not be checked')).toEqual([
    'Whether background jobs still run',
    'Whether these turns made schedules',
  ])
  await tab.confirm('Regenerate')
  await chat.idle()
  // It has been said, so it is no reason to ask again.
  await tab.button('Previous attempt').click()
  await expect.poll(() => chat.tombstones()).toHaveLength(2)
  await tab.page.locator('[role=group][aria-busy=false]').waitFor()

  const error = { code: 'INTERNAL', message: '', details: { seam: 'session.append' } }
  await tab.page.route('**/recall', (route) => route.fulfill({ status: 500, json: { ok: false, error } }))
  await tab.askToRecall('apple')
  await tab.button('Recall', tab.dialog).click()
  await tab.dialog.getByText('The plugin needs session.append').waitFor()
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
