import { describe, expect, test } from 'vitest'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh({ contextWindow: 30_000 })
const open = useBrowser()

const WORDS = ['apple', 'banana', 'cherry', 'damson', 'elder', 'feijoa', 'guava']

/** Has the model answer this prompt at length, so that there is something to compact. */
function answeredAtLength(prompt, tokens) {
  dsh.model.on(prompt, 'text '.repeat(tokens * 0.8))
  return prompt
}

describe.each(['live', 'after a crash'])('%s', (when) => {
  /** The page shows these prompts, and the model's next request holds these words and no other. */
  async function expectOnly(tab, chat, words) {
    await expect.poll(() => tab.prompts()).toEqual(words)
    if (when === 'after a crash') {
      // A page that stayed would log DSH's own attempts to reconnect as errors.
      await tab.page.goto('about:blank')
      await dsh.restart('SIGKILL')
      await tab.page.goto(dsh.url)
    }
    await expect.poll(() => tab.prompts()).toEqual(words)
    const { text } = await chat.say('probe')
    expect(WORDS.filter((word) => text.includes(word))).toEqual(words)
  }

  test('a recall into a manual compaction drops the summary and carries the earlier turns', async () => {
    const chat = await dsh.conversation(
      ...['apple', 'banana', 'cherry'].map((it) => answeredAtLength(it, 500)),
    )
    await chat.command('/compact')
    const tab = await open(chat)
    await tab.askToRecall('banana')
    expect(await tab.dialog.innerText()).toContain('earlier messages as a quoted transcript')
    await tab.confirm('Recall')

    await expect.poll(() => tab.kinds()).not.toContain('manual-compaction')
    await expectOnly(tab, chat, ['apple'])
  })

  test('so does a recall into an automatic compaction', async () => {
    const chat = await dsh.conversation(...WORDS.map((word) => answeredAtLength(word, 3000)))
    const tab = await open(chat)
    expect(await tab.kinds()).toContain('compaction')
    await tab.recall('banana')

    await expect.poll(() => tab.kinds()).not.toContain('compaction')
    await expectOnly(tab, chat, ['apple'])
  })

  test('an undo brings the rows back and clears the composer', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    const tab = await open(chat)
    const before = await tab.kinds()
    await tab.recall('banana')
    await expect.poll(() => tab.draft()).toBe('banana')
    await tab.askToUndo()
    expect(await tab.dialog.innerText()).toMatch(/2 turns will come back.*quoted transcript/s)
    await tab.confirm('Undo')

    await expect.poll(() => tab.kinds()).toEqual([...before, 'recall-notice'])
    expect(await tab.notices.innerText()).toContain('Restored messages')
    await expect.poll(() => tab.draft()).toBe('')
    await expectOnly(tab, chat, ['apple', 'banana', 'cherry'])
  })

  test('turns added since a recall go instead', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    const tab = await open(chat)
    await tab.recall('banana')
    await chat.say('cherry')
    await tab.askToUndo()
    expect(await tab.dialog.innerText()).toContain('1 turn added since will go instead')
    await tab.confirm('Undo')

    await tab.notices.getByText('1 turn set aside').waitFor()
    await expectOnly(tab, chat, ['apple', 'banana'])
  })

  test('a restored message can be recalled', async () => {
    const chat = await dsh.conversation('apple', 'banana', 'cherry')
    const tab = await open(chat)
    await tab.recall('banana')
    await tab.undo()
    await tab.recall('cherry')

    await expect.poll(() => tab.draft()).toBe('cherry')
    await expectOnly(tab, chat, ['apple', 'banana'])
  })

  test('an undo can be taken back', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.recall('banana')
    await chat.say('cherry')
    await chat.undo()
    const tab = await open(chat)
    await tab.askToUndo()
    expect(await tab.dialog.innerText()).toMatch(/cherry.*1 turn will come back/s)
    await tab.confirm('Undo')

    await expectOnly(tab, chat, ['apple', 'cherry'])
  })
})

test('an undo leaves restored text that has been edited', async () => {
  const tab = await open(await dsh.conversation('apple', 'banana'))
  await tab.recall('banana')
  await expect.poll(() => tab.draft()).toBe('banana')
  await tab.page.keyboard.type(' split')
  await tab.undo()

  await tab.row('banana').waitFor()
  expect(await tab.draft()).toBe('banana split')
})

test('a carry that is too large is refused before confirmation, with a pointer to branching', async () => {
  // Quoting doubles every backslash, so this reply fits the window but its carry does not.
  dsh.model.on('apple', '\\'.repeat(40_000))
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await chat.command('/compact')
  const tab = await open(chat)
  tab.expectErrors(/422/)
  await tab.askToRecall('banana')

  expect(await tab.dialog.getByRole('alert').innerText()).toMatch(/too large.*Branch into a new conversation/)
  expect(await tab.button('Recall', tab.dialog).isDisabled()).toBe(true)
})

test('a branch from the last kept reply does not bring the recalled turn along', async () => {
  const tab = await open(await dsh.conversation('apple', 'banana'))
  await tab.recall('banana')
  await expect.poll(() => tab.draft()).toBe('banana')
  await tab.notices.waitFor()
  await tab.button('Branch into a new conversation').click()
  await expect.poll(() => tab.draft()).toBe('')
  await tab.send('cherry')
  await tab.page.getByText('Reply to: cherry').waitFor()

  expect(dsh.model.requests.findLast(({ kind }) => kind === 'chat').text).not.toContain('banana')
  expect(await tab.prompts()).toEqual(['apple', 'cherry'])
})
