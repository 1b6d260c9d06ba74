/** What the tests of the conversation's rows do in a tab. */
import type { Locator } from 'playwright-core'
import type { Tab } from './tab.ts'

/** The accessible name of what has the focus. */
export function focused(tab: Tab) {
  return tab.page.evaluate(() => {
    const element = document.activeElement
    return element === document.body ? undefined : (element.ariaLabel ?? element.textContent)
  })
}

/** Whether a click on its middle would reach it, once DSH has had some frames in which to scroll. */
export function isOnScreen(locator: Locator) {
  return locator.evaluate(async (element) => {
    for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame)
    const { x, y, width, height } = element.getBoundingClientRect()
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2))
  })
}

/** Each count of attempts on screen, such as `2 / 3`. */
export function counts(tab: Tab) {
  return tab.page.getByRole('button', { name: /^\d+ \/ \d+$/ }).allInnerTexts()
}

export async function edit(tab: Tab, from: string, to: string, label = 'Edit message') {
  await tab.button(label, tab.row(from)).click()
  const editor = tab.row('').getByRole('textbox')
  await editor.fill(to)
  await editor.press('Enter')
  await editor.waitFor({ state: 'detached' })
}

/** Gives a function that lists the rows matching `pattern` that were added to the page since, however briefly. */
export async function watchRows(tab: Tab, pattern: RegExp) {
  const sightings = new Set<string>()
  await tab.page.exposeFunction('sighted', (text: string) => sightings.add(text))
  const watch = (source: string) => {
    const before = new WeakSet(document.querySelectorAll('[data-chat-flow-kind]'))
    new MutationObserver(() => {
      for (const row of document.querySelectorAll('[data-chat-flow-kind]')) {
        const text = `${row.dataset.chatFlowKind}: ${row.textContent}`
        if (!before.has(row) && new RegExp(source).test(text)) window.sighted(text)
      }
    }).observe(document, { subtree: true, childList: true, characterData: true })
  }
  await tab.page.addInitScript(watch, pattern.source)
  await tab.page.evaluate(watch, pattern.source)
  return () => [...sightings]
}

/** What the turn rail previews for each of its marks. */
export async function railPreviews(tab: Tab) {
  const rail = tab.page.getByRole('navigation', { name: 'Turn navigation' })
  const previews = []
  for (const mark of await rail.getByRole('button').all()) {
    await mark.focus()
    previews.push(await rail.getByRole('tooltip').innerText())
  }
  return previews
}
