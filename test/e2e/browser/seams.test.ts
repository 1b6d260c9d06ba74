/** Walks the page's table of seams on real DSH, so a new seam is tested by being listed. */
import { expect, test } from 'vitest'
import { SEAMS } from '../../../src/plugin/client/dsh/seams.ts'
import { DICTIONARIES } from '../../../src/plugin/client/locale/words.ts'
import {
  breakableSeams,
  reloadPlugin,
  seamStates,
  WAYS_TO_BREAK,
} from '../../support/browser/broken-seams.ts'
import { openEditor, pickerOptions, text } from '../../support/browser/drafts.ts'
import { image } from '../../support/browser/images.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser({ prepare: breakableSeams, reducedMotion: 'reduce' })

async function clear(tab) {
  await tab.composer.press('ControlOrMeta+a')
  await tab.composer.press('Backspace')
}

/** Chooses an entry of a row's menu, does `use` in the window that opens, and closes it. */
const inWindow = (entry, use) => async (tab) => {
  await tab.button('More actions', tab.row('apple')).click()
  await tab.page.getByRole('menuitem', { name: entry }).click()
  await use(tab)
  await tab.confirm('Close')
}

const readTree = inWindow('All attempts', (tab) => tab.button('Branch from this attempt').waitFor())
const failToBranch = inWindow('All attempts', async (tab) => {
  await tab.button('Branch from this attempt').click()
  await tab.dialog.getByRole('alert').waitFor()
})

/**
 * What makes the plugin use a seam that a plain recall does not. It runs before the recall.
 * A seam that is never used gets no state, and fails the walk: give it an entry here.
 */
const USES = {
  commandNames: (tab) => tab.composer.fill('/greet '),
  async scroller(tab, chat) {
    const asked = chat.requests('chat').length
    await tab.button('Regenerate reply').last().click()
    await expect.poll(() => chat.requests('chat').length).toBe(asked + 1)
    await chat.idle()
  },
  async queue(tab, chat) {
    await chat.begin('slow')
    await chat.send('turn left', 'steer')
    await tab.button('Take back this message').click()
    await tab.composer.getByText('turn left').waitFor()
    await chat.cancel()
    await chat.recall('slow', { discardQueued: true })
  },
  fileIcon: async (tab) => (await openEditor(tab, 'banana')).press('Escape'),
  async markdown(tab, chat) {
    await chat.recall('banana')
    await tab.button('Show').click()
    await tab.notices.getByText('Reply to: banana').waitFor()
    await chat.undo()
  },
  input: readTree,
  tabs: readTree,
  diff: inWindow('Changes', (tab) => tab.dialog.getByText('core').waitFor()),
  fork: failToBranch,
  openSession: failToBranch,
}

/** Only the repair of a refused session uses these. The walk shows no more than that a recall does without them. */
const UNUSED_HERE = ['reopen', 'sessionList']

/** Breaks that the plugin cannot tell from health: no card is the usual case, and nothing is done with the result. */
const UNNOTICED = ['questionCard absent', 'openSession reshaped']

const used = Object.keys(SEAMS).filter((name) => !UNUSED_HERE.includes(name))

/** It has a row of each kind that the plugin wraps, a change to a file, an image, and both kinds of `@word`. */
async function conversation() {
  dsh.model.on(
    'apple',
    call('write', { file_path: `${crypto.randomUUID()}.txt`, content: 'core\n' }),
    call('schedule_create', { title: 'Plants', prompt: 'water them', after_seconds: 1 }),
    { status: 400 },
  )
  const chat = await dsh.conversation('apple')
  await expect.poll(() => chat.requests('chat').length).toBe(4)
  await chat.idle()
  await chat.say([image('dot.png', 1), text('banana @src/a.ts @media')])
  return chat
}

/** With the row's button, or with `/recall` if the rows are in doubt. */
async function askToRecall(tab, seam) {
  // It is the notice's new rule that makes DSH draw an open chat again. Without it, our rows come with the next change.
  const costsRows = [SEAMS.assembler, SEAMS.noticeNode].includes(seam)
  if (![SEAMS.messageRows.slot, SEAMS.views.slot].includes(seam.slot) && !costsRows) {
    // While the plugin was off, DSH drew the copy that each undo has left.
    await expect.poll(() => tab.row('banana').count()).toBe(1)
    return tab.button('Recall this turn', tab.row('banana')).click()
  }
  await tab.send('/recall banana')
  await pickerOptions(tab).click()
}

async function expectSurvives(tab, chat, name, way) {
  const seam = SEAMS[name]
  const message = `with ${name} ${way}`
  await reloadPlugin(tab.page, { seam, way })
  const isNoticed = used.includes(name) && !UNNOTICED.includes(`${name} ${way}`)
  if (isNoticed) await USES[name]?.(tab, chat)
  await askToRecall(tab, seam)
  if (!seam.isNeeded)
    await tab.button('Recall', tab.dialog).and(tab.page.locator(':not([aria-disabled])')).press('Enter')

  const isBroken = async () => /missing|failed/.test((await seamStates(tab.page))[name]?.state)
  await expect.poll(isBroken, { message }).toBe(isNoticed)
  if (seam.loss) await tab.page.getByRole('alert').getByText(DICTIONARIES.en[seam.loss]).waitFor()
  const prompts = async () => (await chat.post('/recall/prompts')).value.length
  await expect.poll(prompts, { message }).toBe(seam.isNeeded ? 2 : 1)
  expect(await tab.button('Copy', tab.row('apple').first()).count(), message).toBe(1)
  if (seam.isNeeded) return

  // The text is never lost: it waits for what may be a command, or a warning shows it.
  if (name === 'commandNames')
    await tab.page
      .getByText('once this command')
      .waitFor()
      .then(() => clear(tab))
  await (name === 'composer' ? tab.page.getByRole('alert') : tab.composer).getByText('banana').waitFor()
  await clear(tab)
  await chat.undo()
}

test('on this DSH, no seam is broken', async () => {
  const chat = await conversation()
  const tab = await open(chat)
  for (const use of new Set(Object.values(USES))) if (use !== failToBranch) await use(tab, chat)
  await tab.recall('banana')
  await tab.composer.getByText('banana').waitFor()
  await tab.button('More actions', tab.row('apple')).click()
  await tab.page.getByRole('menuitem', { name: 'All attempts' }).click()
  // In any branch, DSH asks in vain for the files that the parent's turns changed.
  tab.expectErrors(/404.*changes\.summary/)
  await tab.confirm('Branch from this attempt')

  const allWork = Object.fromEntries(used.map((name) => [name, { state: 'works' }]))
  await expect.poll(() => seamStates(tab.page)).toEqual(allWork)
})

test.for(WAYS_TO_BREAK)(
  'when each seam in turn is %s, a needed one stops the recall, no other does, and DSH’s page goes on',
  { timeout: Object.keys(SEAMS).length * 10_000 },
  async (way) => {
    const chat = await conversation()
    const tab = await open(chat)
    // React logs what a boundary catches.
    tab.expectErrors(/broken on purpose|React error #130/)
    for (const name of Object.keys(SEAMS)) await expectSurvives(tab, chat, name, way)
    expect(tab.unexpectedErrors).toEqual([])
  },
)
