/** Changes, All attempts, Compare and Branch. It leaves screenshots in test/e2e/artifacts, for the docs and for people. */
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { stageStory } from '../../support/browser/story.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { Conversation } from '../../support/dsh/conversation.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const inProject = (name) => join(dsh.project, name)
const options = (tab) => tab.dialog.getByRole('listbox').getByRole('option')
const promptsIn = (tab) => options(tab).locator('.dsh-recall-tree-prompt span').allInnerTexts()

async function openTree(tab, line = '/attempts') {
  await tab.composer.fill(line)
  await tab.composer.press('Enter')
  await options(tab).first().waitFor()
}

test('the dialog and the notice show the changes, and the patch takes them back', async () => {
  const { chat } = await stageStory(dsh)
  const tab = await open(chat)
  await tab.askToRecall('Rewrite it in Perl')
  expect(await tab.dialog.innerText()).toContain('may be partial')
  await tab.button('Changes', tab.dialog).click()
  await tab.dialog.locator('[data-diff]', { hasText: 'exec perl' }).waitFor()
  await tab.confirm('Recall')

  await tab.button('Changes', tab.notices).click()
  await tab.dialog.getByText('chmod +x greet.pl').waitFor()
  // The patch is for the files as they are when it is downloaded.
  writeFileSync(inProject('greet.conf'), 'greeting = Hi\n')
  const [download] = await Promise.all([
    tab.page.waitForEvent('download'),
    tab.button('Download patch').click(),
  ])
  await tab.dialog.getByText('1 not in the patch').waitFor()
  expect(await tab.dialog.innerText()).toContain(`git apply -R ${download.suggestedFilename()}`)
  expect(readFileSync(inProject('greet.sh'), 'utf8')).toContain('exec perl')

  execFileSync('git', ['apply', '-R', await download.path()], { cwd: dsh.project, stdio: 'pipe' })
  expect(readFileSync(inProject('greet.sh'), 'utf8')).toContain('echo "Hello, $name!"')
  expect(['greet.pl', 'greet.conf'].map((name) => existsSync(inProject(name)))).toEqual([false, true])
})

test('by keyboard, an attempt inside one that was set aside is found, read whole and compared, with no write', async () => {
  const { chat } = await stageStory(dsh)
  const tab = await open(chat)
  const { keyboard } = tab.page
  const eventCount = (await chat.events()).length
  await openTree(tab)
  expect(await tab.draft()).toBe('')
  expect(await promptsIn(tab)).toEqual([
    'Write a shell script that greets the user.',
    'Rewrite it in Perl, with a config file.',
    'Does it run on Windows?',
    'Add a launcher for cmd.',
    'Add a launcher for cmd.',
    'Does it need any modules?',
  ])
  expect(await tab.dialog.locator('[role=option][aria-current]').count()).toBe(3)

  await keyboard.type('LAUNCHER')
  await expect
    .poll(() => options(tab).allInnerTexts())
    .toEqual([
      expect.stringMatching(/Failed\s+.*not available/),
      expect.stringMatching(/greet\.bat[^]*tokens[^]*1 file/),
    ])
  const reader = tab.dialog.getByRole('tabpanel')
  await reader.getByText('not available').waitFor()
  await keyboard.press('ArrowDown')
  await reader.getByRole('button', { name: 'write · greet.bat' }).press('Enter')
  await reader.getByText('Created file').waitFor()

  await tab.button('Compare').press('Enter')
  const sides = ['First attempt', 'Second attempt'].map((name) => tab.dialog.getByRole('region', { name }))
  const textOf = (side) => () => side.locator('.dsh-recall-pane').innerText()
  await expect.poll(textOf(sides[0])).toMatch(/^Does it run on Windows[^]*launcher[^]*Created/)
  await expect.poll(textOf(sides[1])).toMatch(/^Does it need any modules[^]*No file was changed/)
  await sides[1].getByRole('combobox').selectOption({ index: 2 })
  await expect.poll(textOf(sides[0])).toMatch(/^Add a launcher/)
  await expect.poll(textOf(sides[1])).toMatch(/^Add a launcher[^]*Failed/)

  for (let presses = 0; presses < 20; presses++) await keyboard.press('Tab')
  expect(await tab.dialog.locator(':focus').count()).toBe(1)
  await keyboard.press('Escape')
  await tab.dialog.waitFor({ state: 'detached' })
  await expect.poll(() => tab.composer.evaluate((editor) => editor === document.activeElement)).toBe(true)
  expect(await chat.events()).toHaveLength(eventCount)
})

test('a branch goes on with an attempt in a session of its own, and a switch does so in this one', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await chat.resend('cherry', 'damson')
  await chat.resend('banana', 'elder')
  const eventCount = (await chat.events()).length
  const tab = await open(chat)
  await openTree(tab, '/attempts cherry')
  await tab.confirm('Branch from this attempt')
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana', 'cherry'])
  dsh.model.on('fig', 'Figs are sweet.')
  await tab.send('fig')
  await tab.page.getByText('Figs are sweet.').waitFor()
  const { sessionId, prompts } = dsh.model.requests.findLast(({ kind }) => kind === 'chat')
  expect(prompts).toEqual(['apple', 'banana', 'cherry', 'fig'])
  expect(sessionId).not.toBe(chat.id)
  expect(await chat.events()).toHaveLength(eventCount)

  await new Conversation(dsh, sessionId).idle()
  await tab.button('More actions', tab.row('apple')).click()
  await tab.page.getByRole('menuitem', { name: 'All attempts' }).click()
  await options(tab).filter({ hasText: 'damson' }).click()
  await tab.confirm('Switch to this attempt')
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana', 'damson'])
})

test('a long attempt is read a part at a time', async () => {
  const steps = Array.from({ length: 60 }, (_, step) => call('glob', { pattern: `step-${step}` }))
  dsh.model.on('many steps', ...steps, 'That was the last step.')
  const tab = await open(await dsh.conversation('many steps'))
  await openTree(tab)
  const reader = tab.dialog.getByRole('tabpanel')
  await reader.getByText('glob · step-0').waitFor()
  expect(await reader.innerText()).not.toContain('the last step')
  await tab.button('Show more', reader).click()
  await reader.getByText('the last step').waitFor()
})

test('a switch asks first if DSH cannot know what the commands of the returning turns wrote', async () => {
  dsh.model.on('grape', call('bash', { command: 'echo 1 > grape.txt', description: 'Write' }))
  const chat = await dsh.conversation('grape')
  await chat.resend('grape', 'hazel')
  const tab = await open(chat)
  await tab.button('Previous attempt').click()
  await expect.poll(() => tab.dialog.innerText()).toContain('may have changed since')
})

const WORDS = {
  'en-US': ['More actions', 'Changes', 'All attempts', 'Compare', 'Back', 'Recall this turn'],
  'zh-CN': ['更多操作', '文件改动', '全部尝试', '对比', '返回', '撤回此轮对话'],
}
const SCREENS = { desktop: { width: 1200, height: 800 }, phone: { width: 375, height: 667 } }

test.each([
  ['en-US', 'light', 'desktop'],
  ['en-US', 'dark', 'phone'],
  ['zh-CN', 'dark', 'desktop'],
  ['zh-CN', 'light', 'phone'],
])('every view fits: %s, %s, %s', async (locale, colorScheme, screen) => {
  const [more, changes, all, compare, back, recall] = WORDS[locale]
  const { chat } = await stageStory(dsh)
  const tab = await open(chat, { locale, colorScheme, viewport: SCREENS[screen] })
  const expectFit = async (name, shown) => {
    await tab.dialog.getByText(shown).filter({ visible: true }).first().waitFor()
    await tab.page.mouse.move(0, 0)
    const path = join(import.meta.dirname, `../artifacts/${name}-${locale}-${colorScheme}-${screen}.png`)
    await tab.page.screenshot({ path, animations: 'disabled' })
    const overflowing = await tab.dialog.evaluate((dialog) => {
      const boxes = [
        dialog,
        ...dialog.querySelectorAll('.dsh-recall-pane, [role=listbox], .dsh-recall-scope'),
      ]
      const isCut = (box) =>
        box.scrollWidth > box.clientWidth || box.getBoundingClientRect().right > innerWidth
      return boxes.filter(isCut).map(({ className }) => className)
    })
    expect(overflowing, name).toEqual([])
  }
  const choose = async (name) => {
    await tab.button(more, tab.row('Perl')).click()
    await tab.page.getByRole('menuitem', { name }).click()
  }

  await tab.button(recall, tab.row('Perl')).click()
  await tab.button(changes, tab.dialog).click()
  await expectFit('dialog-changes', 'exec perl')
  await tab.page.keyboard.press('Escape')

  await choose(all)
  await options(tab).first().waitFor()
  if (screen === 'phone') await expectFit('tree-list', 'launcher')
  await options(tab).filter({ hasText: 'Rewrite' }).click()
  await tab.dialog.getByRole('button', { name: 'edit · greet.sh' }).click()
  await expectFit('tree', 'exec perl')
  await tab.dialog.getByRole('tab', { name: changes }).click()
  await expectFit('tree-changes', 'git apply')
  await tab.button(compare, tab.dialog).click()
  await expectFit('compare', 'git apply')
  await tab.button(back, tab.dialog).click()
  await tab.dialog.getByRole('textbox').fill('no such words')
  await expectFit('tree-nothing', /No matching|没有匹配/)
  await tab.page.keyboard.press('Escape')

  writeFileSync(inProject('greet.sh'), 'edited by hand\n')
  await choose(changes)
  await expectFit('changes-left-out', 'git apply')
})
