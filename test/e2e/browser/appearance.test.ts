/** Leaves its screenshots in test/e2e/artifacts, for people to look at. The pictures in the docs are among them. */
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { counts, edit, isOnScreen } from '../../support/browser/rows.ts'
import { stageStory } from '../../support/browser/story.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const WORDS = {
  'en-US': {
    button: 'Recall this turn',
    edit: 'Edit message',
    stays: 'What stays',
    recall: 'Recall',
    show: 'Show',
    attempts: 'Attempts',
  },
  'zh-CN': {
    button: '撤回此轮对话',
    edit: '编辑消息',
    stays: '以下内容保持不变',
    recall: '撤回',
    show: '查看',
    attempts: '尝试列表',
  },
}
const SCREENS = { desktop: { width: 1000, height: 840 }, phone: { width: 375, height: 667 } }

/** Whether the element lies within the screen and holds its content, and whether its text is light. */
const looks = (locator) =>
  locator.evaluate((element) => {
    const { left, right } = element.getBoundingClientRect()
    const [red] = getComputedStyle(element).color.match(/\d+/)
    const fits = left >= 0 && right <= innerWidth && element.scrollWidth <= element.clientWidth
    return { fits, isLight: Number(red) > 160 }
  })

test.each([
  ['en-US', 'light', 'desktop'],
  ['en-US', 'dark', 'phone'],
  ['zh-CN', 'dark', 'desktop'],
])('everything fits, and follows the theme: %s, %s, %s', async (locale, colorScheme, screen) => {
  const words = WORDS[locale]
  const expected = { fits: true, isLight: colorScheme === 'dark' }
  const { chat } = await stageStory(dsh)
  const tab = await open(chat, { locale, colorScheme, viewport: SCREENS[screen] })
  const shoot = async (name) => {
    await tab.page.mouse.move(0, 0)
    const path = join(import.meta.dirname, `../artifacts/${name}-${locale}-${colorScheme}-${screen}.png`)
    return tab.page.screenshot({ path, animations: 'disabled' })
  }

  await tab.button(words.button, tab.row('Perl')).click()
  expect(await looks(tab.dialog.getByRole('region', { name: words.stays }))).toEqual(expected)
  await shoot('dialog')

  await tab.confirm(words.recall)
  await tab.button(words.show).click()
  expect(await looks(tab.notices.getByRole('list'))).toEqual(expected)
  await expect.poll(() => tab.draft()).toContain('Perl')
  await expect.poll(() => isOnScreen(tab.notices.getByRole('list'))).toBe(true)
  await shoot('notice')

  dsh.model.on('Pyhton', 'Did you mean Python?')
  await tab.composer.press('ControlOrMeta+a')
  await tab.composer.press('Backspace')
  await chat.say('Rewrite it in Pyhton.')
  dsh.model.on('Python', 'In Python it is one line: `print(f"Hello, {name}!")`')
  await edit(tab, 'Pyhton', 'Show me the same in Python.', words.edit)
  await tab.page.getByText('it is one line').waitFor()
  await expect.poll(() => counts(tab)).toEqual(['3 / 3'])

  await chat.idle()
  dsh.model.on('shout', 'Add `.upper()` to the greeting.')
  await chat.say('Can it shout?')

  await tab.button('3 / 3').click()
  const list = tab.page.getByRole('list', { name: words.attempts })
  await tab.button(words.edit, tab.row('shout')).click()
  await tab.row('shout').locator('textarea:focus').waitFor()
  await tab.page.keyboard.insertText(' Only with a --loud flag.')
  await list.waitFor()
  await shoot('attempts')
  await tab.page.keyboard.press('Escape')

  await list.getByRole('button', { name: /Perl/ }).click()
  expect(await looks(list.getByRole('list'))).toEqual(expected)
  expect(await looks(tab.button('3 / 3'))).toEqual(expected)
  await expect.poll(() => isOnScreen(list.getByRole('button', { name: /Perl/ }))).toBe(true)
  await shoot('reading')
})
