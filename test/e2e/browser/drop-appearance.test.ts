/** Leaves its screenshots in test/e2e/artifacts, for people to look at. The picture in docs/drop.md is among them. */
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { DICTIONARIES } from '../../../src/plugin/client/locale/words.ts'
import { marks, openTools, pick } from '../../support/browser/drops.ts'
import { image } from '../../support/browser/images.ts'
import { stageStory } from '../../support/browser/story.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

const fits = (locator) =>
  locator.evaluateAll((all) =>
    all.every((it) => it.getBoundingClientRect().right <= innerWidth && it.scrollWidth <= it.clientWidth),
  )

test.each([
  ['en', 'light', { width: 1000, height: 840 }],
  ['zh', 'dark', { width: 375, height: 667 }],
])('the marks and the list fit: %s, %s', async (language, colorScheme, viewport) => {
  const words = DICTIONARIES[language]
  const { chat } = await stageStory(dsh, { hasDrop: true })
  dsh.model.on('It prints this.', 'That looks right.')
  await chat.say([
    { type: 'text', text: 'It prints this.' },
    image('before.png', 90),
    image('after.png', 190),
  ])
  const tab = await open(chat, { locale: language, colorScheme, viewport })
  const shoot = (name) =>
    tab.page.screenshot({
      path: join(import.meta.dirname, `../artifacts/drop-${name}-${language}.png`),
      animations: 'disabled',
    })

  await tab.button(words['context.title']).click()
  await tab.dialog.getByRole('checkbox').first().waitFor()
  await tab.page.keyboard.press('Space')
  expect(await fits(tab.dialog.locator('label'))).toBe(true)
  await shoot('context')
  await tab.page.keyboard.press('Tab')
  await tab.page.keyboard.press('Enter')
  await tab.dialog.getByText(words['context.dropped.one']).waitFor()
  await shoot('context-after')
  await tab.page.keyboard.press('Escape')

  await tab.button(words['button.more'], tab.row('It prints this')).click()
  await tab.page.getByRole('menuitem').locator('img').last().waitFor()
  await shoot('menu')
  await tab.page.getByRole('menuitem').last().click()
  await marks(tab, 'attachment').waitFor()
  await openTools(tab)
  await marks(tab, 'output').scrollIntoViewIfNeeded()
  await shoot('marks')
  for (const mark of await marks(tab).all()) await tab.button(words['notice.show'], mark).click()
  await marks(tab, 'attachment').locator('img').waitFor()
  await marks(tab, 'output').scrollIntoViewIfNeeded()
  expect(await fits(marks(tab))).toBe(true)
  await shoot('shown')

  await pick(tab, tab.row('Does it need any modules'), words['drop.turn'])
  await tab.button('1 / 2', marks(tab)).click()
  await marks(tab).getByText(words['tree.dropped'], { exact: true }).waitFor()
  await tab.page.getByText('Make the script executable').last().hover()
  expect(await fits(marks(tab))).toBe(true)
  await shoot('attempts')

  await chat.begin('Go on.')
  await pick(tab, tab.row('Rewrite it in Perl'), words['drop.turn'])
  await tab.button(words['stopAnd.drop']).waitFor()
  await shoot('dialog')
  await chat.cancel()
})
