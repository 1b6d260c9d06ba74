import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { replayLog } from '../../src/offline/index.ts'
import { story } from '../../src/testing/index.ts'
import { launchChromium } from '../support/browser/chromium.ts'
import { collectErrors } from '../support/browser/page-errors.ts'
import { dshRecall } from '../support/cli.ts'
import { scratchHome } from '../support/home.ts'

let browser
beforeAll(async () => {
  browser = await launchChromium()
})
afterAll(() => browser.close())

const eventful = (version = 4) =>
  story(version)
    .turn('first', { images: 1, tools: [{}], prune: true })
    .turn('second', { promptUpdate: 'replace' })
    .offload(1)
    .compact({ summary: 'the gist' })
    .turn('mistake')
    .recall('mistake')
    .turn('last')

async function open(session, { args = [], ...options } = {}) {
  const { home, store } = scratchHome()
  const [file, out] = [store(session), join(home, 'page.html')]
  await dshRecall(['export', file, '--out', out, ...args])
  const page = await browser.newPage(options)
  onTestFinished(() => page.close())
  const errors = collectErrors(page)
  const requests = []
  page.on('request', (request) => requests.push(request.url()))
  await page.goto(pathToFileURL(out).href)
  const shown = () =>
    page.locator('article:visible').evaluateAll((all) => all.map(({ dataset }) => Number(dataset.seq)))
  return { page, file, errors, requests, shown }
}

test.for([4, 0])('at each point of a v%i log, the page shows what replay gives', async (version) => {
  const session = eventful(version).recall('second').undo()
  const { page, file, shown, errors } = await open(session)
  await page.getByRole('slider').press('Home')
  for (const { seq } of session.events.filter(
    ({ surfaceOp, type }) => surfaceOp || type === 'image/offload',
  )) {
    const { nodes, messages } = await replayLog(file, { at: seq })
    expect(await shown()).toEqual(nodes.map((node) => node.seq))
    expect(await page.getByRole('status').textContent()).toContain(` ${messages.length} message`)
    await page.getByRole('slider').press('ArrowRight')
  }
  expect(errors).toEqual([])
})

test('dragging goes back in time, and recalled text shows only in an export that asked for it', async () => {
  const session = eventful()
  const dragToMistake = async ({ page }) => {
    const track = await page.locator('.track').boundingBox()
    const tick = await page.locator(`.tick[data-seq="${session.seqOf('mistake')}"]`).boundingBox()
    await page.mouse.move(track.x + track.width - 2, tick.y)
    await page.mouse.down()
    await page.mouse.move(tick.x + tick.width / 2, tick.y, { steps: 4 })
    await page.mouse.up()
    return page.locator('article:visible').last().innerText()
  }
  expect(await dragToMistake(await open(session, { args: ['--include-recalled'] }))).toContain('mistake')
  const plain = await open(session)
  expect(await dragToMistake(plain)).toContain('left out of this export')
  expect(await plain.page.content()).not.toContain('mistake')
})

test('a recall and a compaction are each drawn over what they removed, and over no other message', async () => {
  const session = eventful()
  const { page } = await open(session)
  const covered = async (kind) => {
    const band = await page.locator(`.band.${kind} .wash`).boundingBox()
    const prompts = []
    for (const prompt of ['first', 'second', 'mistake', 'last']) {
      const { x } = await page.locator(`.tick[data-seq="${session.seqOf(prompt)}"]`).boundingBox()
      if (band.x <= x && x < band.x + band.width) prompts.push(prompt)
    }
    return prompts
  }
  expect(await covered('compaction')).toEqual(['first', 'second'])
  expect(await covered('recall')).toEqual(['mistake'])

  const second = page.getByText('second', { exact: true })
  expect(await second.isVisible()).toBe(false)
  await page.getByLabel('Show what was removed').check()
  expect(await second.isVisible()).toBe(true)
})

test('log text stays text, and the page loads nothing', async () => {
  const hostile = `</title></script></p>"'><img src=x onerror="document.title='run'"><script>document.title='run'</script><!--&lt;`
  const session = story(4, { cwd: '/<img>' })
    .turn(hostile, { tools: [{ name: hostile, output: hostile }] })
    .rename(hostile)
  const { page, errors, requests } = await open(session)
  expect(await page.title()).toBe(hostile)
  expect(await page.locator('.user .text').textContent()).toBe(hostile)
  expect(await page.locator('img, script').count()).toBe(1)
  expect(requests).toEqual([page.url()])
  expect(errors).toEqual([])
})

test('it fits a phone, and follows the colour scheme', async () => {
  const session = eventful().turn('x'.repeat(500), { tools: [{ output: 'y'.repeat(500) }] })
  const { page } = await open(session, { viewport: { width: 340, height: 700 } })
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340)
  const redOf = async (colorScheme) => {
    await page.emulateMedia({ colorScheme })
    return page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)))
  }
  expect(await redOf('light')).toBeGreaterThan(200)
  expect(await redOf('dark')).toBeLessThan(50)
})

test('with scripts off it shows the history as it is now, and an empty session has a page too', async () => {
  const session = eventful()
  const { page } = await open(session, { javaScriptEnabled: false })
  expect(await page.locator('article:visible').count()).toBe(session.nodes.length)
  const empty = await open(story())
  expect(await empty.page.locator('main').innerText()).toContain('no messages')
  expect(empty.errors).toEqual([])
})
