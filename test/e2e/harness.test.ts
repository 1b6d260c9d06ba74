/** The driver and the mock model do what the other tests rely on. */
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { gatedJob } from '../support/dsh/jobs.ts'
import { call } from '../support/dsh/mock-model.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { until } from '../support/dsh/until.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'

const dsh = useDsh({ compactAt: 24_000 })

test('a scripted turn runs a real command, and is stored', async () => {
  const write = call('bash', { command: 'echo red > apple.txt', description: 'Paint' })
  dsh.model.on('apple', { reasoning: 'Hmm.', ...write }, 'Written.')
  const chat = await dsh.conversation('apple')

  expect(await readFile(join(dsh.project, 'apple.txt'), 'utf8')).toBe('red\n')
  expect((await chat.projections()).title).toBe('About apple')
  const { messages } = await expectSound(chat)
  expect(messages.at(-1).content).toEqual([{ type: 'text', text: 'Written.' }])
})

test('a real background job reports to the model when it ends', async () => {
  const job = gatedJob(dsh, 'ripe')
  dsh.model.on('banana', job.call)
  const chat = await dsh.conversation('banana')
  const before = chat.requests('chat').length

  await job.finish()

  const report = await until('the report', () => chat.requests('chat')[before])
  expect(report.prompt).toMatch(/job/i)
})

test('DSH compacts by itself at `compactAt`', async () => {
  dsh.model.on('essay', ...Array(4).fill('word '.repeat(4000)))
  const chat = await dsh.conversation('essay 1', 'essay 2', 'essay 3')
  expect(chat.requests('compaction')).toEqual([])
  await chat.say('essay 4')
  await chat.say('cherry')
  expect(chat.requests('compaction')).not.toEqual([])
})

const text = (words) => ({ role: 'user', content: [{ type: 'text', text: words }] })
const WIRES = [
  {
    path: '/chat/completions',
    calling: { role: 'assistant', content: '', tool_calls: [{ id: 'a' }] },
    result: { role: 'tool', tool_call_id: 'a', content: 'done' },
  },
  {
    path: '/v1/messages',
    calling: { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'read', input: {} }] },
    result: { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: [] }] },
  },
]

test.for(WIRES)(
  'at $path, the mock model refuses as strict providers do',
  async ({ path, calling, result }) => {
    for (const [reason, messages] of [
      ['must have content', [text('')]],
      ['has no result', [text('hi'), calling, text('go on')]],
      ['answers no call', [text('hi'), result]],
      ['maximum context length', [text('long'.repeat(dsh.model.contextWindow + 1))]],
    ]) {
      const response = await fetch(dsh.model.url + path, {
        method: 'POST',
        body: JSON.stringify({ messages }),
      })
      expect(response.status).toBe(400)
      expect(await response.text()).toContain(reason)
    }
  },
)
