import type { Page } from 'playwright-core'

/**
 * Counts what a page gets from DSH's API and from ours, over HTTP and the WebSocket, before any compression. Scripts and
 * styles do not count. Call it before the page loads. The result gives the bytes since it was last called.
 */
export function watchTraffic(page: Page): () => Promise<number> {
  const sizes: Promise<number>[] = []
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => sizes.push(Promise.resolve(Buffer.byteLength(payload)))),
  )
  page.on('requestfinished', (request) => {
    if (request.method() === 'POST') sizes.push(request.sizes().then((it) => it.responseBodySize))
  })
  return async () => (await Promise.all(sizes.splice(0))).reduce((sum, size) => sum + size, 0)
}

/** Clicks "Load earlier", and waits for more messages. */
export async function loadEarlier(page: Page): Promise<void> {
  const rows = page.locator('[data-chat-flow-kind="user"]')
  const count = await rows.count()
  await page.getByRole('button', { name: 'Load earlier' }).dispatchEvent('click')
  await rows.nth(count).waitFor({ state: 'attached' })
}
