/** Leaves its screenshots in test/e2e/artifacts, for people to look at. */
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { stageStory } from '../../support/browser/story.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { PROJECT } from '../../support/dsh/install.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const WORDS = {
  'en-US': { button: 'Recall this turn', stays: 'What stays', recall: 'Recall', show: 'Show' },
  'zh-CN': { button: '撤回此轮对话', stays: '以下内容保持不变', recall: '撤回', show: '查看' },
}
const SCREENS = { desktop: { width: 1000, height: 860 }, phone: { width: 375, height: 667 } }

/** Whether the element lies within the screen and holds its content, and whether its text is light. */
const looks = (locator) =>
  locator.evaluate((element) => {
    const { left, right } = element.getBoundingClientRect()
    const [red] = getComputedStyle(element).color.match(/\d+/)
    const fits = left >= 0 && right <= innerWidth && element.scrollWidth <= element.clientWidth
    return { fits, isLight: Number(red) > 160 }
  })

test('the dialog keeps clear of its title and of the frame under DSH 0.2’s spacing', async () => {
  const { chat } = await stageStory(dsh)
  const tab = await open(chat, { viewport: { width: 1000, height: 420 } })
  await tab.page.addStyleTag({
    content: `div:has(> [role=dialog]) { padding: 80px 24px } [role=dialog] div:has(> .dsh-recall-scope) { margin-top: 8px }`,
  })
  await tab.askToRecall('Perl')
  await tab.dialog.getByRole('region', { name: 'What stays' }).waitFor()

  const header = await tab.dialog.locator('div:has(> h2)').boundingBox()
  expect((await tab.dialog.getByRole('blockquote').boundingBox()).y).toBeGreaterThanOrEqual(
    header.y + header.height,
  )
  expect((await tab.dialog.boundingBox()).y).toBeGreaterThanOrEqual(80)
})

test.each([
  ['en-US', 'light', 'desktop'],
  ['en-US', 'dark', 'phone'],
  ['zh-CN', 'dark', 'desktop'],
  ['zh-CN', 'light', 'phone'],
])('the dialog and the notice fit, and follow the theme: %s, %s, %s', async (locale, colorScheme, screen) => {
  const words = WORDS[locale]
  const expected = { fits: true, isLight: colorScheme === 'dark' }
  const { chat } = await stageStory(dsh)
  const tab = await open(chat, { locale, colorScheme, viewport: SCREENS[screen] })
  const shoot = (name) => {
    const path = join(PROJECT, `test/e2e/artifacts/${name}-${locale}-${colorScheme}-${screen}.png`)
    return tab.page.screenshot({ path, animations: 'disabled' })
  }

  await tab.composer.fill('/recall')
  await tab.page.getByRole('option', { name: /recall/ }).click()
  await tab.page.getByRole('option', { name: /Perl/ }).waitFor()
  await shoot('picker')
  await tab.composer.click()
  await tab.composer.clear()

  await tab.button(words.button, tab.row('Perl')).click()
  expect(await looks(tab.dialog.getByRole('region', { name: words.stays }))).toEqual(expected)
  await shoot('dialog')

  await tab.confirm(words.recall)
  await tab.notices.waitFor()
  await tab.button(words.show).click()
  expect(await looks(tab.notices.getByRole('list'))).toEqual(expected)
  await shoot('shown')
})
