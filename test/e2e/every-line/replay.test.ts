/** The packed command, as DSH installed it, reads the log that DSH stored. The mock model is the judge. */
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { replayRequest } from '../../../src/offline/index.ts'
import { image, png } from '../../support/browser/images.ts'
import { run } from '../../support/dsh/install.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

/** After a turn whose prompt is "toggle NAME", that tool or that section of the system prompt comes or goes. */
const TOGGLES = `
export const inject = ['tools', 'systemPrompt']
export function apply(ctx) {
  const output = { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }
  const add = (name) => name === 'section'
    ? ctx.systemPrompt.section({ name, order: 500, text: 'Answer in rhyme.' })
    : ctx.tools.register({ name, description: name, parameters: { type: 'object' }, output, execute: async () => 'ok' })
  const removers = new Map()
  let name
  ctx.on('session/event', (_, { type, data }) => {
    if (type === 'user/message' && !data.id.includes('copy')) name ??= /^toggle (\\w+)/.exec(data.content[0]?.text)?.[1]
    if (type !== 'turn/end' || !name) return
    const remove = removers.get(name)
    removers.set(name, remove ? void remove() : add(name))
    name = undefined
  })
}`

const dsh = useDsh({ beforeBoot: (dsh) => dsh.addHostPlugin('toggles', TOGGLES) })
const format = dsh.line.name === '0.2' ? 'anthropic' : 'openai'

async function dshRecall(...args: string[]) {
  const program = join(dsh.home, 'profiles/web/node_modules/dsh-recall-kit/dist/cli.js')
  return JSON.parse(await run(process.execPath, [program, ...args, '--home', dsh.home]))
}

/** Without what DSH uploads beside the request. */
const sentBy = (chat) =>
  chat
    .requests('chat')
    .map(({ body }) => Object.fromEntries(Object.entries(body).filter(([key]) => !key.startsWith('dsh_'))))

test('at every step, the request is byte for byte the one that the model got', async () => {
  const bash = (command) => ({ name: 'bash', args: { command, description: 'Check' } })
  dsh.model.on('banana', {
    reasoning: 'Hmm.',
    calls: [bash('echo ripe'), bash('exit 3'), { name: 'nonsense', args: {} }],
  })
  dsh.model.on('look', call('read_image', { file_path: 'grey.png' }))
  await writeFile(join(dsh.project, 'grey.png'), png(9), 'base64')
  const chat = await dsh.conversation('apple 苹果', 'banana')
  // The first line of DSH sends an image without a caption.
  if (dsh.line.name !== '0.1.0') {
    await chat.say([{ type: 'text', text: 'see' }, image('grey.png', 7)])
    await chat.say('look')
  }
  for (const prompt of ['toggle first', 'toggle section', 'toggle second', 'toggle first', 'cherry'])
    await chat.say(prompt)
  await chat.recall('cherry')
  await chat.say('damson')
  await chat.compact()
  await chat.say('toggle section')
  await chat.stored()
  await dsh.restart('SIGKILL')
  await chat.say('elder')
  await chat.recall('damson')
  await chat.say('fig')
  await chat.undo()
  await chat.say('grape')
  await chat.stored()

  const replies = (await chat.events()).filter(({ type, data }) => type === 'assistant/message' && data.usage)
  const sent = sentBy(chat)
  expect(replies).toHaveLength(sent.length)
  for (const [index, { seq }] of replies.entries()) {
    const { body, caveats } = await replayRequest(chat.id, { home: dsh.home, format, at: seq - 1 })
    expect({ body, caveats }, `request ${index}`).toEqual({ body: sent[index], caveats: [] })
    expect(JSON.stringify(body)).toBe(JSON.stringify(sent[index]))
  }
  const everything = JSON.stringify(sent)
  for (const sign of [
    'Answer in rhyme',
    '"name":"second"',
    'Summary of',
    ...(format === 'anthropic' ? ['tool_addition', 'signed-'] : []),
  ])
    expect(everything).toContain(sign)
  expect(await dshRecall('replay', chat.id, '--at', String(replies[2].seq - 1), '--format', format)).toEqual(
    sent[2],
  )
  expect(await dshRecall('verify', chat.id, '--json')).toMatchObject({ ok: true, problems: [] })
})

test('after a recall and kill -9, the request is the start of the next one', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await chat.recall('cherry')
  await dsh.stop('SIGKILL')
  const { messages } = await dshRecall('replay', chat.id, '--format', format)
  await dsh.start()
  const next = (await chat.say('damson')).body.messages
  expect(next.slice(0, messages.length)).toEqual(messages)
  expect(JSON.stringify(messages)).toContain('Reply to: banana')
})
