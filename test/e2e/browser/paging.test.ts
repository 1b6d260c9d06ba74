/** The page fetches what people see, and not the copies that each switch of attempts leaves in the log. */
import { beforeAll, expect, test } from 'vitest'
import { breakableSeams, reloadPlugin } from '../../support/browser/broken-seams.ts'
import { loadEarlier, watchTraffic } from '../../support/browser/traffic.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

/** More than one page of DSH's. */
const APPLES = Array.from({ length: 30 }, (_, index) => `apple ${index}.`)
const PEARS = ['pear 0.', 'pear 1.', 'pear 2.']
const PEAR_BYTES = 100_000

let chat
/** Each time goes to the pears, and back to the apples. */
async function browse(times: number) {
  for (let done = 0; done < times; done++) {
    for (const text of [PEARS[0], APPLES[0]]) expect(await chat.switchTo(text)).toMatchObject({ ok: true })
  }
}

beforeAll(async () => {
  for (const apple of APPLES) dsh.model.on(apple, 'core '.repeat(1000))
  dsh.model.on(PEARS[1], 'pips '.repeat(PEAR_BYTES / 5))
  chat = await dsh.conversation('first', ...APPLES)
  await chat.recall(APPLES[0])
  for (const pear of PEARS) await chat.say(pear)
  await chat.switchTo(APPLES[0])
})

async function openCounted() {
  let bytes
  const tab = await open(chat, { prepare: async (page) => (bytes = watchTraffic(page)) })
  await tab.row(APPLES.at(-1)).waitFor()
  return { tab, bytes }
}

test('a page load and "Load earlier" cost the same after many switches, and fetch no hidden attempt', async () => {
  async function measure() {
    const { tab, bytes } = await openCounted()
    expect((await tab.prompts()).slice(-20)).toEqual(APPLES.slice(-20))
    const load = await bytes()
    await loadEarlier(tab.page)
    expect(await tab.prompts()).toEqual(['first', ...APPLES])
    expect(await tab.button('Load earlier').count()).toBe(0)
    const earlier = await bytes()

    await tab.button('Next attempt').click()
    await expect.poll(() => tab.prompts()).toEqual(['first', ...PEARS])
    expect(await tab.chatText()).toContain('pips pips')
    await chat.switchTo(APPLES[0])
    await expect.poll(() => tab.prompts()).toEqual(['first', ...APPLES])
    await tab.page.close()
    return { load, earlier }
  }
  const few = await measure()
  await browse(4)
  const many = await measure()

  expect(many.load - few.load).toBeLessThan(PEAR_BYTES / 4)
  expect(many.earlier).toBeLessThan(few.earlier * 1.1)
})

test('if the host does not give what was left out, the page lets DSH fetch it', async () => {
  const { tab } = await openCounted()
  tab.expectErrors(/ERR_FAILED|historyPages/)
  await tab.page.route('**/recall/events', (route) => route.abort())
  await chat.switchTo(PEARS[0])
  await expect.poll(async () => (await tab.prompts()).slice(-3)).toEqual(PEARS)
  await chat.switchTo(APPLES[0])
})

test('if the host gives no page, DSH’s own pages show the same', async () => {
  const prepare = (page) => page.route('**/recall/page', (route) => route.abort())
  const tab = await open(chat, { prepare })
  tab.expectErrors(/ERR_FAILED/)
  await expect.poll(async () => (await tab.prompts()).slice(-10)).toEqual(APPLES.slice(-10))
})

test('when the plugin is loaded anew, no gap is left that nothing would fill', async () => {
  const tab = await open(chat, { prepare: breakableSeams })
  await reloadPlugin(tab.page)
  await chat.switchTo(PEARS[0])
  await expect.poll(async () => (await tab.prompts()).slice(-3)).toEqual(PEARS)
  await chat.switchTo(APPLES[0])
})

test('DSH does not look up the title for a copied prompt, and still does for a new one', async () => {
  await dsh.addHostPlugin(
    'title-counter',
    `export const inject = ['sessionTitle', 'webServer']
    export function apply(ctx) {
      const { get } = Object.getPrototypeOf(ctx.sessionTitle)
      let count = 0
      ctx.sessionTitle.get = function (session) { count++; return get.call(this, session) }
      const handler = (_, response) => { response.end(String(count)); count = 0 }
      ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/lookups', handler }))
    }`,
  )
  const lookups = async () => Number((await dsh.post('/lookups', {})).text || undefined)
  await expect.poll(lookups).toBe(0)
  await browse(1)
  expect(await lookups()).toBeLessThan(PEARS.length)
  await chat.say('quince')
  expect(await lookups()).toBeGreaterThan(0)
})
