/** What browsing attempts costs a session in a real DSH 0.2. It counts bytes and DSH's CPU time, so the machine may be busy. */
import type { Browser } from 'playwright-core'
import { type Story, story } from '../src/testing/index.ts'
import { launchChromium } from '../test/support/browser/chromium.ts'
import { loadEarlier, watchTraffic } from '../test/support/browser/traffic.ts'
import { Dsh } from '../test/support/dsh/dsh.ts'
import { prepare } from '../test/support/dsh/install.ts'
import { seededRandom } from '../test/support/random.ts'
import { textFrom, writeStory } from './logs.ts'
import { median } from './measure.ts'
import { heading, table, whole } from './report.ts'

const PAGED = { turns: 60, outputBytes: 20_000 }
const SWITCHED = { turns: 400, outputBytes: 200 }
const SMALL = { turns: 40, outputBytes: 200 }
const SWITCHES_BEFORE_LOAD = [0, 2, 50]
const SWITCHES = 40
const ROUNDS = 5

const CPU_CLOCK = `export const inject = ['webServer']
export function apply(ctx) {
  const handler = (_, response) => response.end(JSON.stringify(process.cpuUsage()))
  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/cpu', handler }))
}`

export async function browse(): Promise<void> {
  async function beforeBoot(booting: Dsh) {
    const store = (id: string, shape, switches = 0) =>
      writeStory(booting.home, twoAttempts(story(4, { id, cwd: booting.project }), shape, switches))
    for (const switches of SWITCHES_BEFORE_LOAD) store(`paged-${switches}`, PAGED, switches)
    store('small', SMALL)
    store('large', SWITCHED)
    store('switched', SWITCHED)
    await booting.addHostPlugin('cpu-clock', CPU_CLOCK)
  }
  const dsh = new Dsh({ template: (await prepare()).template, beforeBoot })
  try {
    await dsh.start()
    heading('Browsing attempts')
    await switching(dsh)
    await routes(dsh)
    await pageLoads(dsh)
  } finally {
    await dsh.dispose()
  }
}

/** After an even number of switches, the second attempt is shown. */
function twoAttempts(session: Story, { turns, outputBytes }, switches: number): Story {
  const text = textFrom(seededRandom('attempts'))
  const output = () =>
    Array.from({ length: outputBytes / 50 }, () => text(20))
      .join('\n')
      .slice(0, outputBytes)
  session.turn('The first word')
  for (const name of ['apple', 'pear']) {
    if (name === 'pear') session.recall('apple 0')
    for (let turn = 0; turn < turns; turn++)
      session.turn(`${name} ${turn}`, { tools: [{ output: output() }], reply: text(20) })
  }
  for (let done = 0; done < switches; done++) session.switchTo(done % 2 === 0 ? 'apple 0' : 'pear 0')
  return session
}

async function ask(dsh: Dsh, path: string, body: object) {
  const reply = await dsh.post(path, body)
  if (!reply.ok) throw new Error(`${path}: ${reply.error.message}`)
  return reply.value
}

/** The CPU time of all of DSH's threads during one request. */
async function cpuMs(dsh: Dsh, path: string, body: object): Promise<number> {
  async function clock() {
    const { user, system } = await (await dsh.fetch('/cpu')).json()
    return (user + system) / 1000
  }
  const start = await clock()
  await ask(dsh, path, body)
  return (await clock()) - start
}

async function firstPrompts(dsh: Dsh, sessionId: string): Promise<string[]> {
  const { attempts } = await ask(dsh, '/recall/view', { sessionId })
  return attempts[0].siblings
}

async function switching(dsh: Dsh): Promise<void> {
  const sessionId = 'switched'
  const ids = await firstPrompts(dsh, sessionId)
  const costs: number[] = []
  for (let done = 0; done < SWITCHES; done++)
    costs.push(await cpuMs(dsh, '/recall/switch', { sessionId, messageId: ids[done % 2] }))
  const starts = [0, 10, 20, 30]
  const row = table('Switches', ...starts.map((start) => `${start + 1} to ${start + 10}`))
  row('CPU time of one', ...starts.map((start) => `${whole(median(costs.slice(start, start + 10)))} ms`))
}

async function routes(dsh: Dsh): Promise<void> {
  const columns = []
  for (const sessionId of ['small', 'large', 'switched']) {
    const [messageId] = await firstPrompts(dsh, sessionId)
    const { eventCount } = await ask(dsh, '/recall/view', { sessionId })
    const turn = (await ask(dsh, '/recall/prompts', { sessionId }))[5].id
    const bodies = {
      drop: { messageId: turn },
      'put-back': { messageId: turn },
      context: {},
      tree: {},
      changes: { messageId },
      view: {},
      page: { before: eventCount, messages: 50 },
    }
    const costs = new Map(Object.keys(bodies).map((name) => [name, []]))
    for (let round = 0; round < ROUNDS; round++) {
      for (const [name, body] of Object.entries(bodies))
        costs.get(name).push(await cpuMs(dsh, `/recall/${name}`, { sessionId, ...body }))
    }
    columns.push({ title: `${sessionId}, ${whole(eventCount)} events`, costs })
  }
  const row = table('Route', ...columns.map(({ title }) => title))
  for (const name of columns[0].costs.keys())
    row(`\`/recall/${name}\``, ...columns.map(({ costs }) => `${median(costs.get(name)).toFixed(1)} ms`))
}

async function pageLoads(dsh: Dsh): Promise<void> {
  const browser = await launchChromium()
  try {
    const row = table('Switches', 'Page load', 'Load earlier')
    for (const switches of SWITCHES_BEFORE_LOAD) {
      const bytes = await pageLoad(dsh, browser, `paged-${switches}`)
      row(String(switches), ...bytes.map((count) => `${whole(count / 1000)} kB`))
    }
  } finally {
    await browser.close()
  }
}

async function pageLoad(dsh: Dsh, browser: Browser, sessionId: string): Promise<number[]> {
  const current = { name: 'dsh.sessions.current', value: JSON.stringify({ sessionId }) }
  const page = await browser.newPage({
    locale: 'en-US',
    storageState: { cookies: [], origins: [{ origin: dsh.url, localStorage: [current] }] },
    extraHTTPHeaders: { 'accept-encoding': 'identity' },
  })
  page.setDefaultTimeout(90_000)
  const bytes = watchTraffic(page)
  await page.goto(dsh.printedUrl)
  await page.getByText(`pear ${PAGED.turns - 1}`, { exact: true }).waitFor()
  const load = await bytes()
  await loadEarlier(page)
  const earlier = await bytes()
  await page.close()
  return [load, earlier]
}
