/** One browser tab on a real DSH, driven as a user drives it. */
import type { Page } from 'playwright-core'

export class Tab {
  readonly page: Page
  readonly errors: string[]
  readonly #excuses: RegExp[] = []

  constructor(page: Page, errors: string[]) {
    this.page = page
    this.errors = errors
  }

  /** The test causes these errors on purpose. The browser logs every 4xx reply as one. */
  expectErrors(pattern: RegExp) {
    this.#excuses.push(pattern)
  }

  get unexpectedErrors() {
    return this.errors.filter((error) => !this.#excuses.some((excuse) => excuse.test(error)))
  }

  get composer() {
    return this.page.locator('[data-composer-card] :is(textarea, [contenteditable=true])')
  }

  /** DSH 0.1 has a textarea, and 0.2 a rich editor. */
  draft() {
    return this.composer.evaluate((editor) => editor.value ?? editor.innerText.trimEnd())
  }

  get draftImages() {
    return this.page.locator('[data-composer-card] img')
  }

  get dialog() {
    return this.page.getByRole('dialog')
  }

  get notices() {
    return this.page.locator('[data-chat-flow-kind="recall-notice"]')
  }

  button(name: string, within: Pick<Page, 'getByRole'> = this.page) {
    return within.getByRole('button', { name, exact: true })
  }

  /** The row of the human message that holds `text`. */
  row(text: string) {
    return this.page.locator('[data-chat-flow-kind="user"], [data-chat-flow-kind="steering"]', {
      hasText: text,
    })
  }

  /** The text of the human messages on screen. */
  async prompts() {
    const texts = await this.row('').allInnerTexts()
    return texts.map((text) => text.split('\n')[0])
  }

  kinds() {
    const rows = this.page.locator('[data-chat-flow-kind]')
    return rows.evaluateAll((all) => all.map((row) => row.dataset.chatFlowKind))
  }

  chatText() {
    // DSH 0.2 nests another flow in a turn that called tools.
    return this.page.locator('[data-chat-flow]').first().innerText()
  }

  async askToRecall(text: string) {
    await this.button('Recall this turn', this.row(text)).click()
    await this.#previewed()
  }

  /** Undo on the newest notice. */
  async askToUndo() {
    await this.button('Undo', this.notices.last()).click()
    await this.#previewed()
  }

  async confirm(name: string) {
    await this.button(name, this.dialog).click()
    await this.dialog.waitFor({ state: 'detached' })
  }

  async recall(text: string) {
    await this.askToRecall(text)
    await this.confirm('Recall')
  }

  async undo() {
    await this.askToUndo()
    await this.confirm('Undo')
  }

  /** Edits a message in place, and sends it. */
  async edit(text: string, newText: string) {
    await this.button('Edit message', this.row(text)).click()
    const editor = this.page.locator('[data-chat-flow]').getByRole('textbox')
    await editor.fill(newText)
    await editor.press('Enter')
  }

  async send(text: string) {
    await this.composer.fill(text)
    await this.composer.press('Enter')
  }

  pasteImage(name: string, base64: string, field = this.composer) {
    return field.evaluate(
      (textarea, image) => {
        const clipboardData = new DataTransfer()
        const bytes = Uint8Array.from(atob(image.base64), (character) => character.charCodeAt(0))
        clipboardData.items.add(new File([bytes], image.name, { type: 'image/png' }))
        textarea.dispatchEvent(
          new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }),
        )
      },
      { name, base64 },
    )
  }

  /** Holds back matching requests, or only their replies, until `release`. */
  async delay(url: string, held: 'request' | 'reply' = 'request') {
    const [reached, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
    await this.page.route(url, async (route) => {
      const response = held === 'reply' && (await route.fetch())
      reached.resolve()
      await released.promise
      await (response ? route.fulfill({ response }) : route.continue())
    })
    return { reached: reached.promise, release: released.resolve }
  }

  async switchTo(title: string) {
    await this.page.getByRole('treeitem', { name: title }).last().click()
  }

  async reload() {
    await this.page.reload()
    await this.loaded()
  }

  loaded() {
    return this.page.locator('[data-chat-flow-kind]:visible').first().waitFor()
  }

  #previewed() {
    return this.dialog.getByText('Checking what this would change').waitFor({ state: 'detached' })
  }
}
