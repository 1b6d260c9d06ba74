/** `dsh headless` has no page and no web server. It answers one task and exits. */
import { expect, onTestFinished, test } from 'vitest'
import { dshRecall } from '../support/cli.ts'
import { Conversation } from '../support/dsh/conversation.ts'
import { Dsh } from '../support/dsh/dsh.ts'
import { dshPlugin, prepare } from '../support/dsh/install.ts'

const { tarball } = await prepare()

test('a headless session goes on after a recall, still knows the date, and prints only its answer', async () => {
  const dsh = new Dsh({
    // The profile does not tell the model the time unless asked to. With that on, the plugin has work that shows.
    patch: [{ insert: [{ id: 'time-context', name: '@deepseek-ai/dsh-time-context' }] }],
    beforeBoot: ({ home }) => dshPlugin(home, ['add', tarball], { profile: 'headless' }),
  })
  onTestFinished(() => dsh.dispose())
  await dsh.run('headless', 'apple')
  const chat = new Conversation(dsh, dsh.model.requests[0].sessionId)
  const flags = ['--last', '--write', '--home', dsh.home]
  expect(await dshRecall(['recall', chat.id, ...flags])).toMatchObject({ status: 0 })

  const printed = await dsh.run('headless', '--session-id', chat.id, 'banana')

  expect(printed).toEqual({ stdout: 'Reply to: banana\n', stderr: '' })
  const [first, second] = chat.requests('chat')
  expect(second.prompts).toEqual(['banana'])
  // DSH told the model the time in the recalled turn, and would not do so again for ten minutes.
  const [reading] = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/.exec(first.text)
  expect(second.text).toContain(reading)
})
