import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { replayLog } from '../../src/offline/index.ts'
import { isCopy } from '../../src/recall/format/tombstone.ts'
import { visibility } from '../../src/recall/index.ts'
import { story } from '../../src/testing/index.ts'
import { launchChromium } from '../support/browser/chromium.ts'
import { collectErrors } from '../support/browser/page-errors.ts'
import { dshRecall } from '../support/cli.ts'
import { scratchHome } from '../support/home.ts'
import { withImages } from '../support/images.ts'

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
    .turn('mistake', { tools: [{}] })
    .recall('mistake')
    .turn('last')

function long(turns) {
  const session = story(4, { deltaLength: 0 })
  for (let turn = 1; turn <= turns; turn++) {
    session.turn(`question ${turn}`, { tools: [{ output: `found ${turn}.` }], reply: `**answer** ${turn}.` })
    if (turn % 30 === 0) session.compact()
  }
  return session
}

async function open(session, { args = [], hash = '', sameImage = false, ...options } = {}) {
  const { home, store, write } = scratchHome()
  const { images, ...log } = withImages(session, sameImage)
  for (const { path, bytes } of images) write(path, bytes)
  const [file, out] = [store(log), join(home, 'page.html')]
  await dshRecall(['export', file, '--out', out, ...args])
  const page = await browser.newPage(options)
  const errors = collectErrors(page)
  onTestFinished(async () => {
    await page.close()
    expect(errors).toEqual([])
  })
  const requests = []
  page.on('request', (request) => requests.push(request.url()))
  await page.goto(pathToFileURL(out).href + hash)
  return {
    page,
    file,
    requests,
    prompts: () => page.locator('article.user:visible .body > :first-child').allTextContents(),
    article: (text) => page.locator(`#m${session.seqOf(text)}`),
    link: (name, within = page) => within.getByRole('link', { name }).first(),
  }
}

const isInView = (locator) =>
  locator.evaluate((element) => {
    const { top } = element.getBoundingClientRect()
    return top >= document.querySelector('nav').getBoundingClientRect().bottom && top < innerHeight
  })

test.for([true, false])('it opens with the whole conversation (scripts: %s)', async (javaScriptEnabled) => {
  const session = eventful().turn('broke', { end: 'failed' }).turn('halt', { end: 'stopped' })
  const { page, prompts } = await open(session, { javaScriptEnabled })
  expect(await prompts()).toEqual(['first', 'second', 'last', 'broke', 'halt'])
  const { error } = session.events.find(({ data }) => data.reason?.error).data.reason
  const text = await page.locator('main').innerText()
  expect(text).toMatch(
    new RegExp(`has a summary[^]*broke\\s+Turn failed[^]*${error.message}[^]*Turn stopped`),
  )
  expect(text).not.toMatch(/taken back|\d \/ \d/)
  expect(await page.content()).not.toContain('mistake')
})

test.for([4, 0])('at each step through a v%i log, it shows what replay gives', async (version) => {
  const session = eventful(version).recall('second').undo()
  const tree = visibility(session.events)
  const { page, file } = await open(session, { hash: '#at=0' })
  const changes = session.events.filter(
    (event) => (event.surfaceOp && !isCopy(event)) || event.type === 'image/offload',
  )
  // A copy of a pruned result holds the pruned text.
  const articleOf = (seq) => {
    const original = tree.originalOf(seq)
    const pruned = tree.allReplacements.find(({ kind, first }) => kind === 'rewrite' && first === original)
    return original !== seq && pruned ? pruned.seq : original
  }
  const step = page.getByRole('button', { name: 'One step on' })
  const { x, y } = await step.boundingBox()
  for (const [index] of changes.entries()) {
    // A tombstone and its copies are one step.
    const { nodes, messages } = await replayLog(file, { at: (changes[index + 1]?.seq ?? Infinity) - 1 })
    const shown = await page.evaluate(() => ({
      seqs: Array.from(document.querySelectorAll('article'), ({ id }) => Number(id.slice(1))),
      status: document.querySelector('.steps output').textContent,
      offloaded: document.querySelectorAll('[data-from]:not([hidden])').length,
    }))
    expect(shown).toEqual({
      seqs: nodes.map(({ seq }) => articleOf(seq)),
      status: expect.stringContaining(` ${messages.length} message`),
      offloaded: JSON.stringify(messages).split('"offloaded":true').length - 1,
    })
    // The pointer stays where it is, so the button must.
    await page.mouse.click(x + 3, y + 3)
  }
})

test('each mark of the timeline is explained, and a click on one goes to it', async () => {
  const session = eventful().turn('broke', { end: 'failed' })
  const { page, prompts } = await open(session, { hash: '#at=9999' })
  expect(await page.locator('.legend li').allTextContents()).toEqual([
    'The model has these',
    'User',
    'Assistant',
    'Tool or context',
    'Compaction',
    'Recall',
    'Failed turn',
  ])
  expect(await page.locator('.track path').count()).toBe(7)
  for (const kind of ['compaction', 'recall']) {
    const { x, y, width } = await page.locator(`path.${kind}`).boundingBox()
    await page.mouse.click(x + width / 2, y + 20)
    expect(await page.locator('.marked').getAttribute('class')).toContain(kind)
  }
  expect(await page.locator('.marked + article').innerText()).toMatch(/^Context\s+dsh-recall-kit/)
  await page.getByRole('slider').press('ArrowLeft')
  expect(await prompts()).toEqual([expect.stringContaining('removed later, and is left out')])
})

test('in 400 turns, search, links and the Back button lead to a message and to what the model saw', async () => {
  const { page, article, link, prompts } = await open(long(400))
  const search = page.getByRole('searchbox')
  const highlighted = () => page.evaluate(() => Array.from(CSS.highlights.get('found'), String))
  await search.fill('FOUND 333.')
  expect(await page.getByText('found 333.').isVisible()).toBe(true)
  await search.fill('answer 20')
  await search.press('Shift+Enter')
  expect([await page.locator('search output').textContent(), await highlighted()]).toEqual([
    '11 of 11',
    ['answer 20'],
  ])
  const reply = article('**answer** 209.')
  expect(await isInView(reply)).toBe(true)

  const before = await reply.boundingBox()
  await reply.locator('.moment').click()
  expect(await prompts()).toEqual(expect.arrayContaining(['question 181', 'question 209']))
  expect(await prompts()).not.toEqual(expect.arrayContaining(['question 100']))
  expect((await prompts()).at(-1)).toBe('question 209')
  await page.locator('.steps button').first().click()
  const status = () => page.locator('.steps output').textContent()
  const stepped = [await status(), await page.locator('[type=range]').inputValue()]
  await page.goBack()
  // A page scrolls by whole pixels.
  await expect.poll(async () => Math.abs((await reply.boundingBox()).y - before.y)).toBeLessThan(1)
  await page.goForward()
  await page.reload()
  expect([await status(), await page.locator('[type=range]').inputValue()]).toEqual(stepped)

  await link('Conversation', page.locator('nav')).click()
  await article('question 7').locator('.place').click()
  await page.evaluate(() => scrollTo(0, 1e6))
  const address = page.url()
  await page.goto('about:blank')
  await page.goto(address)
  expect(await isInView(article('question 7'))).toBe(true)
})

test('with --include-recalled, attempts switch as in the plugin', async () => {
  const session = story().turn('a').turn('b1').turn('c1').recall('c1').turn('c2').recall('b1').turn('b2')
  session.turn('d').recall('d')
  const { page, prompts, link, article } = await open(session, { args: ['--include-recalled'] })
  expect(await prompts()).toEqual(['a', 'b2'])
  const arrow = await link('Previous attempt').boundingBox()
  await link('Previous attempt').click()
  expect(await prompts()).toEqual(['a', 'b1', 'c2'])
  expect((await link('Previous attempt').boundingBox()).y).toBeCloseTo(arrow.y, 0)
  await article('c2').getByText('2 / 2').click()
  await link(/ · 1 turn · c1/).click()
  expect(await prompts()).toEqual(['a', 'b1', 'c1'])
  await page.goBack()
  await expect.poll(prompts).toEqual(['a', 'b1', 'c2'])
  await link('Next attempt').click()
  await link('Show').click()
  expect(await prompts()).toEqual(['a', 'b2', 'd'])
  await page.getByRole('searchbox').fill('c1')
  expect(await prompts()).toEqual(['a', 'b1', 'c1'])
})

test('Markdown is rendered, HTML stays text, and the page loads nothing', async () => {
  const html = `</title></script></p>"'><img src=x onerror="document.title='run'"><script>document.title='run'</script><!--&lt;`
  const reply = `**bold** ${html}\n\n![pixel](https://example.invalid/a.png) [bad](javascript:alert(1))\n\n|a|\n|-:|\n|b|`
  const session = story(4, { cwd: '/<img>' })
    .turn(html, { tools: [{ name: html, input: { [html]: html }, output: html }], reply })
    .rename(html)
  const { page, requests, prompts, article } = await open(session)
  expect([await page.title(), ...(await prompts())]).toEqual([html, html])
  const prose = article(reply).locator('.body > .prose')
  expect(await prose.locator('strong, a, td[style*=right]').allTextContents()).toEqual(['bold', 'pixel', 'b'])
  expect(await prose.innerText()).toContain('<img src=x onerror=')
  expect(await page.locator('img, main script').count()).toBe(0)
  expect(requests).toEqual([page.url()])
})

test('it fits a phone, follows the colour scheme, and prints tool calls whole', async () => {
  const command = Array.from({ length: 200 }, (_, line) => `line${line}`.repeat(20)).join('\n')
  const session = eventful().turn('x'.repeat(500), {
    tools: [{ input: { command }, output: 'y'.repeat(500) }],
  })
  const { page, link } = await open(session, { viewport: { width: 340, height: 700 } })
  for (const view of ['What the model saw', 'Conversation']) {
    await link(view).click()
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(340)
  }
  const redOf = async (media) => {
    await page.emulateMedia(media)
    return page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)))
  }
  expect(await redOf({ colorScheme: 'light' })).toBeGreaterThan(200)
  expect(await redOf({ colorScheme: 'dark' })).toBeLessThan(50)
  expect(await redOf({ media: 'print' })).toBe(255)
  const call = page.locator('article', { hasText: 'line199' })
  expect((await call.boundingBox()).height).toBeGreaterThan(200 * 15)
  expect(await call.innerText()).toContain(command)
})

test.for([
  [4, []],
  [0, []],
  [4, ['--include-recalled']],
])('at each step of a v%i log (%s), a part is dropped if it was then', async ([version, args]) => {
  const session = story(version).turn('look', { images: 2, tools: [{ output: 'once' }, { output: 'gone' }] })
  const [once, gone] = session.events.filter(({ type }) => type === 'tool/result').map(({ seq }) => seq)
  session
    .drop(once)
    .turn('b')
    .drop(gone)
    .drop('look', { attachment: 1 })
    .turn('c')
    .putBack(once)
    .turn('d')
    .drop('b')
  const { page, file } = await open(session, { args })
  const isAsked = args.length > 0
  expect((await page.locator('main').innerText()).includes('removed this output')).toBe(!isAsked)
  expect((await page.content()).includes('gone')).toBe(isAsked)
  const { moments } = JSON.parse(await page.locator('#data').textContent())
  const seen = new Set()
  for (const [index, moment] of moments.entries()) {
    await page.evaluate((hash) => (location.hash = hash), `#at=${moment}`)
    await expect.poll(() => page.getByRole('slider').inputValue()).toBe(String(index))
    const { messages } = await replayLog(file, { at: (moments[index + 1] ?? Infinity) - 1 })
    const [shown, had] = [await page.locator('main').innerText(), JSON.stringify(messages)]
    const lines = (text) => text.match(/\[The user removed (?:this output|an attachment)/g) ?? []
    expect(lines(shown), `at ${moment}`).toEqual(lines(had))
    expect(shown.includes('had the output here')).toBe(!isAsked && had.includes('"gone"'))
    expect(await page.locator('.steps output').textContent()).toContain(` ${messages.length} message`)
    seen.add(lines(had).length)
  }
  expect(seen).toEqual(new Set([0, 1, 2, 3]))
})

test('an image is drawn wherever it is, though the file has it once', async () => {
  const session = story().turn('a', { images: 1 }).turn('b', { images: 1 })
  const { page } = await open(session, { sameImage: true })
  const widths = () => page.evaluate(() => Array.from(document.images, (image) => image.naturalWidth))
  await expect.poll(widths).toEqual([1, 1])
})

test('search steps through matches, counts no hidden text, and leaves the keyboard at the match', async () => {
  const session = eventful().turn('pear, pear', { reply: 'a **pe**ar then' })
  const { page } = await open(
    session
      .turn('x', { tools: [{ output: 'pear' }] })
      .turn('y')
      .recall('y'),
  )
  const [search, status] = [page.getByRole('searchbox'), page.locator('search output')]
  for (const hidden of ['no longer sent', await page.locator('main .for-model p').first().textContent()]) {
    await search.fill(hidden)
    expect(await status.textContent()).toBe('0 found')
  }
  await search.fill('pear')
  const steps = []
  for (let step = 0; step < 5; step++) {
    const offset = await page.evaluate(() => [...CSS.highlights.get('current')][0].startOffset)
    steps.push(`${await status.textContent()} at ${offset}`)
    await page.keyboard.press('Enter')
  }
  expect(steps).toEqual(['1 of 4 at 0', '2 of 4 at 6', '3 of 4 at 0', '4 of 4 at 0', '1 of 4 at 0'])
  for (const key of ['Escape', 'Tab']) await page.keyboard.press(key)
  const focused = () => page.evaluate(() => document.activeElement.closest('article')?.id)
  const reply = await page.locator('article', { hasText: 'a pear then' }).getAttribute('id')
  expect([await focused(), await search.inputValue()]).toEqual([reply, 'pear'])
  await page.keyboard.press('Enter')
  expect([await focused(), page.url()]).toEqual([reply, expect.stringContaining('#at=')])
})

test('a link to a result or to its call arrives unfolded', async () => {
  const session = story().turn('a', { tools: [{ input: { command: 'ls -l' }, output: 'listing' }] })
  const { seq } = session.events.find(({ type }) => type === 'tool/result')
  const { page, link } = await open(session, { hash: `#m${seq}` })
  const shown = () => Promise.all(['.tool .text', '.call'].map((each) => page.locator(each).isVisible()))
  expect(await shown()).toEqual([true, false])
  await link('bash ls -l').click()
  expect(await shown()).toEqual([true, true])
})

test('a phone shows the whole mark of a failure, and print breaks no number', async () => {
  const row = (cell) => `|${Array(4).fill(cell).join('|')}|`
  const reply = `|h|h${row('h')}\n|-|-${row('-')}\n|${'path/'.repeat(40)}|${'some words '.repeat(40)}${row('1,234,567.89')}`
  const tools = [{ name: `mcp__${'long'.repeat(20)}`, isError: true }, { output: 'no\n[exit code: 127]' }]
  const { page } = await open(story().turn('a', { tools, reply }), { viewport: { width: 340, height: 700 } })
  const isWhole = (mark) =>
    mark.getBoundingClientRect().right <= mark.parentElement.getBoundingClientRect().right
  const marks = await page.locator('header .error').all()
  expect(await Promise.all(marks.map((mark) => mark.evaluate(isWhole)))).toEqual([true, true])
  await page.setViewportSize({ width: 700, height: 1000 })
  await page.emulateMedia({ media: 'print' })
  const lineCount = await page.locator('td:last-child').evaluate((cell) => {
    const range = new Range()
    range.selectNodeContents(cell)
    return range.getClientRects().length
  })
  expect([lineCount, await page.evaluate(() => document.documentElement.scrollWidth <= 700)]).toEqual([
    1,
    true,
  ])
})

test('an empty session has a page too', async () => {
  const { page, link } = await open(story())
  await link('What the model saw').click()
  expect(await page.locator('main').innerText()).toContain('no messages')
})
