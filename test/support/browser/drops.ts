/** What the tests of dropping do in a tab. */
import type { Locator } from 'playwright-core'
import type { Tab } from './tab.ts'

/** The marks of what is dropped: all of them, or those of one kind. */
export function marks(tab: Tab, kind?: 'turn' | 'output' | 'attachment') {
  return tab.page.locator(`.dsh-recall-mark${kind ? `[data-kind=${kind}]` : ''}`)
}

/** Chooses an entry of a row's menu. */
export async function pick(tab: Tab, row: Locator, name: string) {
  await row.locator('[aria-haspopup=menu]').click()
  await tab.page.getByRole('menuitem', { name, exact: true }).click()
}

export const dropTurn = (tab: Tab, text: string) => pick(tab, tab.row(text), 'Drop this turn')

/** Later lines of DSH fold the calls of a finished turn away, twice over. */
export async function openTools(tab: Tab) {
  for (const folded of ['[data-chat-flow-kind=turn-process]', '[data-chat-group-key]']) {
    const closed = tab.page.locator(`${folded} button[aria-expanded=false]:not([class*=dsh-recall]):visible`)
    for (const button of await closed.elementHandles()) await button.click()
  }
}
