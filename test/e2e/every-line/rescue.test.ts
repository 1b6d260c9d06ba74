/** The card of a refused session on every line. Only a DSH that takes the lock lets the plugin write. */
import { appendFileSync, readFileSync } from 'node:fs'
import { beforeAll, expect, test } from 'vitest'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { LINE } from '../../support/dsh/lines.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

let chat
beforeAll(async () => {
  chat = await dsh.conversation('apple')
  await chat.stored()
  await dsh.stop()
  appendFileSync(chat.logFile(), Buffer.alloc(4096))
  await dsh.start()
})

test('a session whose end a crash filled with zeros can be read, and is repaired only under a lock', async () => {
  const stored = readFileSync(chat.logFile())
  const tab = await open(chat, { ready: '.dsh-recall-care' })
  tab.expectErrors(/recall\/view/)
  await tab.button('Read what is left').click()
  await tab.page.getByText('Reply to: apple').waitFor()

  const hasLock = LINE.format > 0
  if (hasLock) {
    await tab.button('Repair this session').click()
    await tab.row('apple').waitFor()
  } else {
    await tab.page.getByText('Stop DSH, and use the command').waitFor()
  }
  const { error } = await chat.post('/recall/repair')
  expect([error.details.reason, readFileSync(chat.logFile()).equals(stored)]).toEqual(
    hasLock ? ['nothing-to-repair', false] : ['no-lock', true],
  )
})
