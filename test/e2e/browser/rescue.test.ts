/** Rescuing sessions with nothing but the page. */
import { globSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { story } from '../../../src/testing/index.ts'
import { image } from '../../support/browser/images.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { addBreaker, whileBroken } from '../../support/dsh/breaker.ts'
import { call, echo } from '../../support/dsh/mock-model.ts'
import { expectSound } from '../../support/dsh/sound.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'
import { disguise } from '../../support/harms.ts'
import { storeRefused, storeSession } from '../../support/refused.ts'

// DSH would otherwise try a failed request again, and wait longer each time.
const dsh = useDsh({ patch: [{ id: 'llm-retry', disabled: true }], beforeBoot: addBreaker })
const open = useBrowser()

const backupsOf = (chat) => globSync(join(dirname(chat.logFile()), '*.bak'))

async function openRefused(chat, options = {}) {
  const tab = await open(chat, { ...options, ready: '.dsh-recall-care' })
  tab.expectErrors(/422.*recall\/view/)
  return tab
}

test('a refused session is explained, repaired and opened, and what a plugin recalled stays hidden', async () => {
  const log = story(4).turn('apple').turn('quince').rewind('quince')
  const chat = storeSession(dsh, disguise(log, log.events.length - 1, "dsh-recall's empty system message"))
  const tab = await openRefused(chat)
  const card = tab.page.getByRole('region', { name: 'DSH cannot open this session' })
  expect(await card.innerText()).toMatch(
    /outside its turn[^]*A repair will\s+Store a recall[^]*kept as a backup/,
  )
  expect(backupsOf(chat)).toEqual([])

  await tab.button('Repair this session').click()
  await expect.poll(() => tab.prompts()).toEqual(['apple'])
  await card.waitFor({ state: 'detached' })
  expect(backupsOf(chat)).toHaveLength(1)
  await tab.send('banana')
  await tab.page.getByText('Reply to: banana').waitFor()
  expect(chat.requests('chat').at(-1).text).not.toContain('quince')
  await expectSound(chat)
})

test('a repair that is written counts, and the session opens, even if the check after it fails', async () => {
  const chat = storeRefused(dsh)
  const tab = await openRefused(chat)
  const held = await tab.delay('**/recall/repair', 'reply')
  // The host looks for the live session twice before it writes.
  await whileBroken(dsh, { paths: ['sessions.get'], how: 'throwing', spared: 2 }, async () => {
    await tab.button('Repair this session').click()
    await held.reached
  })
  const reply = tab.page.waitForResponse('**/recall/repair')
  held.release()

  expect(await (await reply).json()).toEqual({ ok: true, value: { sessionId: chat.id, needsRestart: false } })
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana'])
})

test('what is left of a session that no repair opens can be read and downloaded, in Chinese too', async () => {
  const chat = storeRefused(dsh, { isLost: true, title: '<b>apple</b>' })
  const tab = await openRefused(chat, { locale: 'zh-CN', colorScheme: 'dark' })
  expect(await tab.button('修复此会话').count()).toBe(0)
  await tab.button('查看剩余内容').click()
  expect(await tab.page.getByRole('list', { name: '会话的剩余内容' }).innerText()).toMatch(
    /<b>apple<\/b>[^]*banana/,
  )
  const [download] = await Promise.all([tab.page.waitForEvent('download'), tab.button('下载').click()])
  expect(download.suggestedFilename()).toBe(`${chat.id}.html`)
  expect(readFileSync(await download.path(), 'utf8')).toContain('banana')
})

test("the plugin's page lists the sessions that need help, repairs them all, and takes a repair back", async () => {
  const chats = [0, 3, 4].map((version) => storeRefused(dsh, { version, title: `Old work ${version}` }))
  const stored = readFileSync(chats[2].logFile())
  const tab = await open(await dsh.conversation('apple'))
  await tab.button('Account menu').click()
  await tab.page.getByRole('menuitem', { name: 'Settings' }).click()
  await tab.button('Session repair').click()
  const ailing = tab.page.getByRole('region', { name: 'Sessions that need help' })
  await tab.button('Repair all (3)').waitFor()
  await ailing.getByRole('button', { name: 'Old work 0' }).click()

  const held = await tab.delay('**/recall/repair')
  await tab.button('Repair all (3)').click()
  await tab.page.getByRole('progressbar', { name: 'Repairing sessions: 0 of 3' }).waitFor()
  held.release()
  await tab.button('Check again').waitFor()
  expect(await ailing.innerText()).not.toContain('Old work')
  for (const chat of chats) expect(backupsOf(chat)).toHaveLength(1)

  const repaired = tab.page.getByRole('region', { name: 'Repaired sessions' })
  await tab
    .button('Take the repair back', repaired.getByRole('listitem').filter({ hasText: 'Old work 4' }))
    .click()
  await ailing.getByText('Old work 4').waitFor()
  expect(readFileSync(chats[2].logFile())).toEqual(stored)

  const seams = tab.page.getByRole('region', { name: 'This version of DSH' })
  expect(await seams.innerText()).toContain('No problem so far.')
  await seams.getByText(/^All \d+ parts$/).click()
  expect(await seams.innerText()).toMatch(/sessions\.flush\s+Works[^]*page: settingsPage\s+Works/)

  await tab.page.keyboard.press('Escape')
  await tab.button('Plugins').click()
  await tab.page.getByText('Recall', { exact: true }).click()
  await ailing.getByText('Old work 4').waitFor()
})

test.for([
  ['is gone from the store', 'gone from DSH’s store', 1],
  ['is refused by the provider', 'refuses an image', 2],
])(
  'an old image that %s is dropped beside the failed turn, which is then tried again',
  async ([, cause, grey]) => {
    const chat = await dsh.conversation()
    await chat.say([{ type: 'text', text: 'look' }, image('chart.png', grey)])
    await chat.say('kept')
    const tab = await open(chat)
    const { attachmentId } = (await chat.message('look')).data.content.find(
      ({ type }) => type === 'image',
    ).attachment
    if (grey === 1) rmSync(globSync(join(dsh.home, 'attachments/v1/objects/*', attachmentId.slice(7)))[0])
    else refuseImages(chat)
    await tab.send('go on')
    const help = tab.page.getByRole('region', { name: 'Why this turn failed' })
    expect(await help.innerText()).toMatch(new RegExp(`${cause}[^]*Image chart.png`))
    await tab.button('Drop and retry').click()
    await tab.page.getByText('Reply to: go on').waitFor()
    expect([await tab.prompts(), await help.count()]).toEqual([[expect.any(String), 'kept', 'go on'], 0])
    await expectSound(chat)
  },
)

test('an image of the failed prompt itself is not sent again by the retry', async () => {
  const chat = await dsh.conversation('kept')
  refuseImages(chat)
  await chat.say([{ type: 'text', text: 'look' }, image('chart.png', 3)])
  const tab = await open(chat)
  await tab.button('Drop and retry').click()
  await tab.page.getByText('Reply to: look').waitFor()
  expect(JSON.stringify(chat.requests('chat').at(-1).body.messages)).not.toContain('"type":"image')
})

test('a refusal that names nothing gets advice only once it has happened twice', async () => {
  const chat = await dsh.conversation('kept')
  refuse(chat, ({ text }) => text.includes('rude') && 'Content Exists Risk')
  await chat.say('something rude')
  const tab = await open(chat)
  const help = tab.page.getByRole('region', { name: 'Why this turn failed' })
  await tab.page.getByText('Content Exists Risk').waitFor()
  expect(await help.count()).toBe(0)
  await tab.send('hello?')
  await tab.button('Recall from this message').click()
  await tab.dialog.getByText('something rude').waitFor()
  await tab.confirm('Recall')
  expect((await chat.say('polite')).prompts.at(-1)).toBe('polite')
  expect((await chat.events()).at(-1).data.reason.kind).toBe('completed')
})

test('calls whose ids repeat across turns each have a row once they are repaired', async () => {
  const { header, events } = ['one', 'two', 'three'].reduce(
    (log, text) => log.turn(text, { tools: [{}] }),
    story(4),
  )
  const relayed = { header, events: JSON.parse(JSON.stringify(events).replace(/call_\d+_0/g, 'call_0')) }
  const [harmed, repaired] = [storeSession(dsh, relayed), storeSession(dsh, relayed)]
  await repaired.post('/recall/repair')
  const callRows = async (chat) =>
    (await (await open(chat)).kinds()).filter((kind) => kind === 'tool-call').length
  expect([await callRows(harmed), await callRows(repaired)]).toEqual([1, 3])
})

test('a drop that cannot be followed by a retry says how to go on, and the session does', async () => {
  const chat = await dsh.conversation('kept')
  refuse(
    chat,
    ({ text }) =>
      text.includes('42424242') &&
      `This model's maximum context length is 9990 tokens. However, you requested 10000 tokens.`,
  )
  dsh.model.on('count', call('bash', { command: 'seq $((42424240 + 2)) 42425242', description: 'Count' }))
  await chat.say('count')
  const tab = await open(chat)
  expect(await tab.page.getByRole('region', { name: 'Why this turn failed' }).innerText()).toMatch(
    /too long[^]*Output of bash/,
  )
  await tab.button('Drop').click()
  await tab.page.getByText('Send a message to go on').waitFor()
  await tab.send('go on')
  await tab.page.getByText('Reply to: go on').waitFor()
  expect(await tab.page.getByText('Send a message to go on').isVisible()).toBe(false)
})

/** Makes the provider answer 400 to each request of the session for which `reason` gives a text. */
function refuse(chat, reason) {
  dsh.model.otherwise = (request) => {
    const text =
      request.sessionId === chat.id &&
      request.kind !== 'title' &&
      (request.kind === 'compaction' ? 'No summary' : reason(request))
    return text ? { status: 400, text } : echo(request)
  }
}

function refuseImages(chat) {
  refuse(chat, ({ body }) => /"type":"image/.test(JSON.stringify(body.messages)) && 'Could not process image')
}
