import { expect, test } from 'vitest'
import { run } from '../support/dsh/install.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { codeBlocks } from '../support/manual.ts'

const dsh = useDsh()

test("the manual's curl lines work with the address that DSH prints", async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const blocks = codeBlocks('bash').filter(
    ({ page, code }) => page === 'docs/http-api.md' && code.includes('curl'),
  )
  const env = {
    DSH_URL: dsh.printedUrl,
    SESSION_ID: chat.id,
    MESSAGE_ID: (await chat.message('banana')).data.id,
  }

  const printed = await run('sh', ['-ec', blocks.map(({ code }) => code).join('\n')], {
    cwd: dsh.project,
    env,
  })

  expect(printed).toMatch(/^\{"ok":true.*"saved":true/)
  expect(printed).not.toContain('"ok":false')
})
