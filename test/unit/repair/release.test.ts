/** Logs that release 0.1.0 repaired, each with the backup that it made, under the name that it gave. */
import { cpSync, readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { dshRecall } from '../../support/cli.ts'
import { opened } from '../../support/dsh/judge.ts'
import { conversationOf, readEvents } from '../../support/harms.ts'
import { scratchHome } from '../../support/home.ts'

const FIXTURES = join(import.meta.dirname, '../../fixtures/repaired-by-0.1.0')

function copyOf(name) {
  const { home } = scratchHome()
  cpSync(FIXTURES, home, { recursive: true })
  const backup = readdirSync(home).find((file) => file.startsWith(name) && file.endsWith('.bak'))
  return { file: join(home, `${name}.jsonl`), old: readFileSync(join(home, backup)) }
}

const succeeds = async (...args) => expect(await dshRecall(args)).toMatchObject({ status: 0, stderr: '' })

test.for(['recall-v0', 'recall-v4', 'stray-reply-v4'])(
  '%s opens as it is, and can be restored',
  async (name) => {
    const { file, old } = copyOf(name)
    await succeeds('verify', '--strict', file)
    const { messages } = await opened(readFileSync(file))
    const prompts = messages
      .filter(({ source }) => source.kind === 'user')
      .map(({ content }) => content[0].text)
    expect(prompts).toEqual(name.startsWith('recall') ? ['one', 'three'] : ['one', 'two', 'three'])
    expect(conversationOf(await readEvents(file)).prompts).toHaveLength(prompts.length)
    await succeeds('restore', file, '--dsh-stopped')
    expect(readFileSync(file)).toEqual(old)
  },
)

test('an event that it marked ignorable is cleared, and both repairs can be taken back', async () => {
  const { file, old } = copyOf('plugin-event-v0')
  await succeeds('repair', file, '--write', '--dsh-stopped')
  await opened(readFileSync(file))
  await succeeds('restore', file, '--dsh-stopped')
  expect(readFileSync(file, 'utf8')).toContain('"ignorable":true')
  await succeeds('restore', file, '--dsh-stopped')
  expect(readFileSync(file)).toEqual(old)
})
