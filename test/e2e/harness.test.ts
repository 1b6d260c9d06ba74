import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call } from '../support/dsh/mock-model.ts'
import { loadPublished } from '../support/dsh/published.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'

const dsh = useDsh({ contextWindow: 30_000 })

test('a scripted turn is recorded, stored and continued after a restart', async () => {
  dsh.model.on('apple', call('write', { file_path: 'apple.txt', content: 'red' }), 'Written.')
  const chat = await dsh.conversation('apple')
  expect((await chat.projections()).title).toBe('About apple')
  await dsh.restart()

  const copy = join(dsh.project, 'sessions')
  await cp(join(dsh.home, 'sessions'), copy, { recursive: true })
  const { session } = await loadPublished(copy, chat.id)
  expect(session.deriveMessages().at(-1).content).toEqual([{ type: 'text', text: 'Written.' }])
  expect((await chat.say('banana')).prompts).toEqual(['apple', 'banana'])
})

const user = (content) => ({ role: 'user', content })
const calling = { role: 'assistant', content: '', tool_calls: [{ id: 'a' }] }

test.each([
  ['must have content', [user('')]],
  ['has no result', [user('hi'), calling, user('go on')]],
  ['answers no call', [user('hi'), { role: 'tool', tool_call_id: 'a', content: 'done' }]],
  ['maximum context length', [user('long'.repeat(30_001))]],
])('the mock model refuses as strict providers do: %s', async (reason, messages) => {
  const body = JSON.stringify({ messages })
  const response = await fetch(`${dsh.model.url}/chat/completions`, { method: 'POST', body })
  expect(response.status).toBe(400)
  expect(await response.text()).toContain(reason)
})
