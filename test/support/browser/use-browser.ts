import type { Browser, BrowserContextOptions, Page } from 'playwright-core'
import { afterAll, afterEach, beforeAll, expect } from 'vitest'
import type { Conversation } from '../dsh/conversation.ts'
import { launchChromium } from './chromium.ts'
import { collectErrors } from './page-errors.ts'
import { Tab } from './tab.ts'

interface TabOptions extends BrowserContextOptions {
  /** Runs before the page is loaded. */
  readonly prepare?: (page: Page) => Promise<unknown>
  /** The selector to wait for, in a session that shows no rows. */
  readonly ready?: string
}

/** Gives a function that opens a conversation in a new tab. Any page or console error fails the test. */
export function useBrowser(defaults: TabOptions = {}) {
  let browser: Browser
  const tabs: Tab[] = []

  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser?.close())
  afterEach(async () => {
    const errors = tabs.splice(0).flatMap((tab) => tab.unexpectedErrors)
    await Promise.all(browser.contexts().map((context) => context.close()))
    expect(errors).toEqual([])
  })

  return async function open(chat: Conversation, own: TabOptions = {}) {
    const { prepare, ready, ...options } = { ...defaults, ...own }
    const current = { name: 'dsh.sessions.current', value: JSON.stringify({ sessionId: chat.id }) }
    const storageState = { cookies: [], origins: [{ origin: chat.dsh.url, localStorage: [current] }] }
    // DSH would otherwise compress its 13 MB of scripts again for each page.
    const extraHTTPHeaders = { 'accept-encoding': 'identity' }
    const page = await browser.newPage({ locale: 'en-US', storageState, extraHTTPHeaders, ...options })
    page.setDefaultTimeout(60_000)
    const tab = new Tab(page, collectErrors(page))
    tabs.push(tab)
    await prepare?.(page)
    await page.goto(chat.dsh.printedUrl)
    await (ready ? page.locator(ready).waitFor() : tab.loaded())
    return tab
  }
}
