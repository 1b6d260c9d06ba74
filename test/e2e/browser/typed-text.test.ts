/** Nothing that the user has typed is lost, whatever is clicked. */
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import {
  draftChips,
  draftImageNames,
  editorField,
  lastSubmitted,
  loseReplies,
  openEditor,
  text,
} from '../../support/browser/drafts.ts'
import { image, png } from '../../support/browser/images.ts'
import { counts } from '../../support/browser/rows.ts'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const FILES = {
  '.agents/skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets\n---\nSay hello.\n',
  'page(1).tsx': '',
  Makefile: '',
}

const dsh = useDsh({
  async beforeBoot({ project }) {
    for (const [name, content] of Object.entries(FILES)) {
      await mkdir(dirname(join(project, name)), { recursive: true })
      await writeFile(join(project, name), content)
    }
  },
})
const open = useBrowser()

const listed = (tab, name) => tab.dialog.getByRole('list', { name }).getByRole('listitem').allInnerTexts()
const savedKeys = (tab) =>
  tab.page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes('recall')))

async function clear(tab) {
  await tab.composer.press('ControlOrMeta+a')
  await tab.composer.press('Backspace')
}

describe('queued messages return to the composer', () => {
  test('after the recalled one, with their images and files, as they were when the write came', async () => {
    const chat = await dsh.conversation('apple')
    await chat.begin('mistake')
    await chat.send([image('chart.png', 1), text('second thought')])
    const tab = await open(chat)
    await tab.page
      .locator('input[type=file]')
      .setInputFiles({ name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('pears') })
    await tab.composer.fill('with notes')
    await tab.page.getByRole('button', { name: /^(Queue|Send) message/ }).click()
    await expect.poll(async () => (await chat.preview('mistake')).value.queued).toHaveLength(2)

    await tab.askToRecall('mistake')
    expect(await listed(tab, 'Queued messages will return')).toEqual([
      '[chart.png] second thought',
      '[notes.txt] with notes',
    ])
    await chat.send('late thought')
    await tab.confirm('Stop and recall')
    await expect.poll(() => tab.draft()).toBe('mistake\n\nsecond thought\n\nwith notes\n\nlate thought')
    await expect.poll(() => draftImageNames(tab)).toEqual(['chart.png'])
    await tab.page.locator('[data-composer-card]').getByText('notes.txt').waitFor()

    await tab.undo()
    await expect.poll(() => tab.draft()).toBe('second thought\n\nwith notes\n\nlate thought')
    expect((await chat.say('replacement')).prompts).toEqual(['apple', 'mistake', 'replacement'])
  })

  test('also if the page is reloaded in the middle of the write, and keep the images that were not removed', async () => {
    const chat = await dsh.conversation('apple')
    await chat.begin('misstep')
    await chat.send([image('kept.png', 3), image('removed.png', 4), text('second thought')])
    const tab = await open(chat)
    await tab.page.route('**/recall', (route) => route.fetch())
    await tab.askToRecall('misstep')
    await tab.button('Stop and recall', tab.dialog).click()
    await tab.notices.waitFor()
    await tab.reload()
    await expect.poll(() => draftImageNames(tab)).toEqual(['kept.png', 'removed.png'])

    await tab.page.getByRole('button', { name: /^Remove.*removed\.png/ }).click()
    await tab.reload()
    await expect.poll(() => draftImageNames(tab)).toEqual(['kept.png'])
    expect(await tab.draft()).toBe('second thought')
  })

  const ACTIONS = {
    send: (tab) => tab.edit('banana', 'cherry'),
    regenerate: (tab) => tab.button('Regenerate reply').first().click(),
    switch: (tab) => tab.button('Previous attempt').click(),
  }

  test.for(Object.keys(ACTIONS))('after Stop and %s', async (action) => {
    const chat = await dsh.conversation('apple')
    await chat.resend('apple', 'banana')
    await chat.begin('slow')
    await chat.send([image('chart.png', 2), text('second thought')])
    const tab = await open(chat)
    await ACTIONS[action](tab)
    await tab.confirm(`Stop and ${action}`)

    await expect.poll(() => tab.draft()).toBe('second thought')
    await expect.poll(() => draftImageNames(tab)).toEqual(['chart.png'])
  })
})

describe('only what the plugin put in the composer is taken out', () => {
  test('so the same words, typed by the user, stay', async () => {
    const chat = await dsh.conversation('apple', 'continue')
    await chat.resend('continue')
    const tab = await open(chat)
    await tab.composer.fill('continue')
    await tab.button('Previous attempt').click()
    await tab.page.locator('[role=group][aria-busy=false]').getByText('1 / 2').waitFor()
    expect(await tab.draft()).toBe('continue')
  })

  test('two equal messages both come back, and each undo takes one, also after a reload', async () => {
    const tab = await open(await dsh.conversation('apple', 'continue', 'continue'))
    for (const left of [1, 0]) {
      await tab.button('Recall this turn').last().click()
      await tab.confirm('Recall')
      await expect.poll(() => tab.row('continue').count()).toBe(left)
    }
    await expect.poll(() => tab.draft()).toBe('continue\n\ncontinue')

    await tab.undo()
    await expect.poll(() => tab.draft()).toBe('continue')
    await tab.reload()
    await tab.undo()
    await expect.poll(() => tab.draft()).toBe('')
    expect(await savedKeys(tab)).toEqual([])
  })
})

test('a skill in the composer is no command, and holds nothing back', async () => {
  const tab = await open(await dsh.conversation('apple', 'two', '/greet three'))
  await tab.recall('three')
  await expect.poll(() => tab.draft()).toBe('/greet three')
  await tab.reload()
  await tab.recall('two')
  await expect.poll(() => tab.draft()).toBe('two\n\n/greet three')
})

test('text that waits for a command to go still comes after a reload', async () => {
  const tab = await open(await dsh.conversation('apple', 'banana'))
  await tab.composer.pressSequentially('/goal ripen')
  await tab.recall('banana')
  await tab.reload()
  await tab.page.getByText('once this command is sent or cleared').waitFor()
  expect(await tab.draft()).not.toContain('banana')

  await clear(tab)
  await expect.poll(() => tab.draft()).toBe('banana')
})

test('a word comes back as a chip only if it names a file, and never in a block of code', async () => {
  const typed =
    'see @page(1).tsx and @Makefile, add @types/node @pytest.fixture\n```\n@media print\n@Makefile\n```'
  const chat = await dsh.conversation('apple', typed)
  const tab = await open(chat)
  await tab.recall('see')
  await expect.poll(() => draftChips(tab)).toEqual(['page(1).tsx', 'Makefile'])

  await tab.page.keyboard.type(' ok')
  await tab.page.keyboard.press('Enter')
  await expect.poll(() => lastSubmitted(chat)).toBe(`${typed} ok`)
})

test('answers that are being typed to the agent’s questions are announced, and move to the composer', async () => {
  const questions = ['Which colour?', 'Which size?'].map((question, index) => ({ id: `q${index}`, question }))
  dsh.model.on('ask me', call('ask_user_question', { questions }))
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  await chat.send('ask me')
  const answer = tab.page.locator('[data-question-key] textarea')
  await answer.fill('deep red')
  await answer.press('Enter')
  await tab.page.getByRole('heading', { name: 'Which size?' }).waitFor()
  await answer.fill('quite large')

  await tab.askToRecall('ask me')
  expect(await listed(tab, 'Your answer')).toEqual(['deep red', 'quite large'])
  await tab.confirm('Stop and recall')
  await expect.poll(() => tab.draft()).toBe('ask me\n\ndeep red\n\nquite large')
})

describe('an edit that has not been sent', () => {
  async function editing() {
    const chat = await dsh.conversation('apple', 'banana')
    const tab = await open(chat)
    const keyboard = await openEditor(tab, 'banana')
    await keyboard.type(' split')
    return { chat, tab, keyboard }
  }

  test('outlives Escape and a reload, and only Cancel or Discard ends it', async () => {
    const { tab, keyboard } = await editing()
    await tab.reload()
    expect(await editorField(tab).inputValue()).toBe('banana split')
    await editorField(tab).press('Escape')
    await tab.page.getByText('Your edit is not sent.').waitFor()
    await tab.reload()
    await tab.button('Continue editing').click()
    expect(await editorField(tab).inputValue()).toBe('banana split')

    await tab.button('Cancel').click()
    await openEditor(tab, 'banana')
    expect(await editorField(tab).inputValue()).toBe('banana')
    await keyboard.type('s')
    await keyboard.press('Escape')
    await tab.button('Discard').click()
    expect(await savedKeys(tab)).toEqual([])
  })

  test('moves to the composer when another tab edits its message', async () => {
    const { chat, tab } = await editing()
    await chat.resend('banana', 'cherry')
    await expect.poll(() => tab.draft()).toBe('banana split')
  })

  test('moves to the composer if its message was recalled while the page was closed', async () => {
    const { chat, tab } = await editing()
    await tab.page.goto('about:blank')
    await chat.recall('banana')
    await tab.page.goto(dsh.url)
    await expect.poll(() => tab.draft()).toBe('banana split')
  })

  test('is not offered again if it was sent and only the reply was lost', async () => {
    const { tab, keyboard } = await editing()
    await loseReplies(tab, '**/recall', 2)
    await keyboard.press('Enter')
    await tab.dialog.getByText('may or may not have been done').waitFor()
    await expect.poll(() => counts(tab)).toEqual(['2 / 2'])
    await tab.confirm('Dismiss')

    await expect.poll(() => savedKeys(tab)).toEqual([])
    expect(await tab.draft()).toBe('')
    expect(await tab.page.getByRole('alert').count()).toBe(0)
  })

  test('moves to the composer if DSH made the recall and took no message', async () => {
    const { tab, keyboard } = await editing()
    await tab.page.route('**/recall', (route) =>
      route.continue({ postData: { ...route.request().postDataJSON(), resend: undefined } }),
    )
    await keyboard.press('Enter')
    await expect.poll(() => tab.draft()).toBe('banana split')
  })
})

describe('a steering message that the model has not read', () => {
  const TAKE_BACK = 'Take back this message'

  test('is taken back whole and once, from this tab or another, and the turn goes on', async () => {
    const chat = await dsh.conversation('apple')
    const turn = await chat.begin('steady')
    await chat.send('from elsewhere', 'steer')
    const tab = await open(chat)
    await tab.composer.fill('turn left')
    await tab.pasteImage('map.png', png(5))
    await tab.composer.press('ControlOrMeta+Enter')
    await expect.poll(() => tab.button(TAKE_BACK).count()).toBe(2)
    await tab.button(TAKE_BACK).last().hover()

    for (const left of [1, 0]) {
      await tab.button(TAKE_BACK).last().click()
      await expect.poll(() => tab.button(TAKE_BACK).count()).toBe(left)
    }
    await expect.poll(() => tab.draft()).toBe('from elsewhere\n\nturn left')
    await expect.poll(() => draftImageNames(tab)).toEqual(['map.png'])
    expect((await chat.preview('steady')).value).toMatchObject({ running: true, queued: [] })

    turn.release()
    await chat.idle()
    expect((await chat.say('next')).prompts).toEqual(['apple', 'steady', 'next'])
    expect(await draftImageNames(tab)).toEqual(['map.png'])
  })

  test('stays, and the page says why, if the model reads it first', async () => {
    const chat = await dsh.conversation('apple')
    const turn = await chat.begin('hasty')
    await chat.send('turn right', 'steer')
    const tab = await open(chat)
    const removal = await tab.delay(/updateQueue/)
    await tab.button(TAKE_BACK).click()
    await removal.reached
    turn.release()
    await chat.idle()
    removal.release()

    await tab.page.getByText('The model has just read this message').waitFor()
    expect(await tab.draft()).toBe('')
  })
})
