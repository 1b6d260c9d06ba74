/** What the tests of the composer, the dialog and the editor share. */
import type { Conversation } from '../dsh/conversation.ts'
import type { Tab } from './tab.ts'

export const text = (words: string) => ({ type: 'text', text: words })

/** A reference to another session, as DSH's composer spells it. */
export const mention = (label: string, chat: Conversation) =>
  `@[${label}](dsh-session:${Buffer.from(JSON.stringify(chat.id)).toString('base64url')})`

/** The text of the newest prompt as it was submitted, before DSH resolved its references. */
export async function lastSubmitted(chat: Conversation) {
  const submitted = (await chat.events()).flatMap(({ data }) => data.inserted ?? [])
  return submitted.findLast(({ source }) => source.kind === 'user').content.at(-1).text
}

/** The labels of the composer's chips. DSH 0.1.0 draws them behind its textarea. */
export async function draftChips(tab: Tab) {
  const chips = tab.page.locator('[data-composer-card] :is([data-composer-chip], [data-decoration=chip])')
  return (await chips.allTextContents()).map((label) => label.replace(/^@/, ''))
}

export const draftImageNames = (tab: Tab) =>
  tab.draftImages.evaluateAll((images) => images.map(({ alt }) => alt))

/** Lets the first `times` requests reach the host, and loses their replies. */
export function loseReplies(tab: Tab, url: string, times: number) {
  tab.expectErrors(/ERR_FAILED/)
  return tab.page.route(url, (route) => route.fetch().then(() => route.abort()), { times })
}

export const pickerOptions = (tab: Tab) =>
  tab.page.getByRole('listbox', { name: '/recall' }).getByRole('option')

/** Waits until the dialog's button has the focus and is ready. */
export async function pressEnterOn(tab: Tab, name: string) {
  await tab.button(name, tab.dialog).and(tab.page.locator(':focus:not([aria-disabled])')).waitFor()
  await tab.page.keyboard.press('Enter')
}

export const editorField = (tab: Tab) => tab.page.getByRole('textbox', { name: 'Edit message' })

/** Gives the keyboard, once the editor has taken it. */
export async function openEditor(tab: Tab, words: string) {
  await tab.button('Edit message', tab.row(words)).click()
  await editorField(tab).and(tab.page.locator(':focus')).waitFor()
  return tab.page.keyboard
}
