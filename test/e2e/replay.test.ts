/** The packed command, as DSH installed it, reads the log that DSH stored. The mock model is the judge. */
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { run } from '../support/dsh/install.ts'
import { call } from '../support/dsh/mock-model.ts'
import { textOf } from '../support/dsh/model-request.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'

const dsh = useDsh()

async function dshRecall(...args: string[]) {
  const program = join(dsh.home, 'profiles/web/node_modules/dsh-recall-kit/dist/cli.js')
  return JSON.parse(await run(process.execPath, [program, ...args, '--json', '--home', dsh.home]))
}

const blocksText = (blocks) => blocks.map((block) => (block.type === 'text' ? block.text : '')).join('')

/** What DSH's adapter makes of a stored message, and what the mock got, in one shape. */
function fromLog({ role, content, toolCallId }) {
  if (role === 'tool') return { role, text: blocksText(content), calls: [toolCallId] }
  return {
    role,
    text: blocksText(content),
    calls: content.filter(({ type }) => type === 'tool-call').map(({ id }) => id),
  }
}

function fromWire(message) {
  const calls = message.tool_call_id ? [message.tool_call_id] : (message.tool_calls ?? []).map(({ id }) => id)
  return { role: message.role, text: textOf(message), calls }
}

test.each([
  ['a recall', 1, (chat) => chat.recall('cherry')],
  ['a recall past a compaction', 1, (chat) => chat.compact().then(() => chat.recall('cherry'))],
  ['an undo', 2, (chat) => chat.recall('banana').then(() => chat.undo())],
])('after %s and kill -9, replay gives the messages that the model gets next', async (_, tombstones, act) => {
  dsh.model.on('banana', {
    reasoning: 'Hmm.',
    ...call('bash', { command: 'echo ripe', description: 'Check' }),
  })
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await act(chat)
  await dsh.stop('SIGKILL')

  const replay = await dshRecall('replay', chat.id)
  expect(await dshRecall('verify', chat.id)).toMatchObject({ ok: true, format: 4, problems: [] })

  await dsh.start()
  const sent = (await chat.say('damson')).messages.map(fromWire)
  const beforePrompt = sent.slice(
    0,
    sent.findIndex(({ text }) => text === 'damson'),
  )
  expect(replay.messages.filter(({ content }) => content.length > 0).map(fromLog)).toEqual(beforePrompt)
  expect(JSON.stringify(beforePrompt)).toContain('ripe')
  expect(await chat.tombstones()).toHaveLength(tombstones)
})
