/** Sessions that open but fail on every turn. Each gets the advice of `verify`, follows it, and must then go on. */
import { globSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { image } from '../../support/browser/images.ts'
import { dshRecall, follow, jsonLines } from '../../support/cli.ts'
import { Conversation } from '../../support/dsh/conversation.ts'
import { LINE } from '../../support/dsh/lines.ts'
import { call, echo } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

// No plugin is installed, and DSH does not retry: it would wait longer each time.
const dsh = useDsh({ template: undefined, patch: [{ id: 'llm-retry', disabled: true }] })

/** By session: why the provider refuses a request, if it does. */
const refusals = new Map()
dsh.model.otherwise = (request) => {
  const text = request.kind !== 'title' && refusals.get(request.sessionId)?.(request)
  return text ? { status: 400, text } : echo(request)
}

async function withImage(chat: Conversation, grey: number) {
  await chat.say([{ type: 'text', text: 'look' }, image('chart.png', grey)])
  const { attachmentId } = (await chat.message('look')).data.content.find(
    ({ type }) => type === 'image',
  ).attachment
  await chat.say('kept')
  return globSync(join(dsh.home, 'attachments/v1/objects/*', attachmentId.slice(7)))[0]
}

async function withOutput(chat: Conversation, answer) {
  dsh.model.on(({ kind, sessionId }) => kind === 'chat' && sessionId === chat.id, answer)
  await chat.send('run')
  await chat.idle()
}

const bash = (command) => call('bash', { command, description: 'Run it' })

/** Each makes a session stuck, and gives the cause that must be named. */
const CASES = {
  async 'a stored image is gone'(chat) {
    rmSync(await withImage(chat, 1))
    return 'lost-image'
  },
  async 'a stored image is damaged'(chat) {
    const file = await withImage(chat, 2)
    rmSync(file)
    writeFileSync(file, 'no image')
    return 'lost-image'
  },
  async 'the provider rejects an old image'(chat) {
    await withImage(chat, 3)
    refusals.set(
      chat.id,
      ({ body }) => /"type":"image/.test(JSON.stringify(body.messages)) && 'Could not process image',
    )
    return 'refused-image'
  },
  async 'the context is too long'(chat) {
    await withOutput(chat, bash('seq 1 1500'))
    const limit = (await chat.say('kept')).tokens - 300
    refusals.set(chat.id, ({ kind, tokens }) =>
      kind === 'compaction' || tokens > limit
        ? `This model's maximum context length is ${limit} tokens. However, you requested ${tokens} tokens.`
        : undefined,
    )
    return 'too-long'
  },
  async "the provider rejects a tool's output"(chat) {
    await chat.say('kept')
    refusals.set(chat.id, ({ text }) => text.includes('42424242') && 'Content Exists Risk')
    await withOutput(chat, bash('echo $((42424240 + 2))'))
    return 'new-output'
  },
  async 'the provider rejects a prompt'(chat) {
    await chat.say('kept')
    refusals.set(chat.id, ({ text }) => text.includes('first try') && 'Content Exists Risk')
    return 'new-prompt'
  },
  // DSH 0.2 neither stores nor sends such arguments.
  ...(LINE.name !== '0.2' && {
    async "a tool call's arguments are no JSON"(chat) {
      await withOutput(chat, { calls: [{ name: 'bash', args: '{"command": "cut-off' }] })
      await chat.say('kept')
      refusals.set(
        chat.id,
        ({ text }) => text.includes('cut-off') && 'Unterminated string starting at: line 1',
      )
      return 'bad-call'
    },
  }),
}

const lastEnd = async (chat) =>
  (await chat.events()).findLast(({ type }) => type === 'turn/end').data.reason.kind
const results = new Map()

beforeAll(async () => {
  for (const [name, spoil] of Object.entries(CASES)) {
    const chat = await dsh.conversation()
    const cause = await spoil(chat)
    for (const prompt of ['first try', 'second try']) {
      await chat.send(prompt)
      await chat.idle()
    }
    results.set(name, { chat, cause, end: await lastEnd(chat) })
  }
  await dsh.stop()
  for (const result of results.values()) {
    const verify = (...flags) => dshRecall(['verify', result.chat.id, '--home', dsh.home, ...flags])
    result.problems = jsonLines((await verify('--json')).stdout)[0].problems
    result.followed = await follow((await verify()).stdout)
    result.after = await verify('--strict')
  }
  await dsh.start()
})

test.for(Object.keys(CASES))('%s', async (name) => {
  const { chat, cause, end, problems, followed, after } = results.get(name)
  expect([end, problems.flatMap((problem) => problem.cause ?? [])]).toEqual(['error', [cause]])
  expect(followed).toMatchObject([{ status: 0 }])
  expect(after.status, after.stdout).toBe(0)
  const { text } = await chat.say('go on')
  expect([await lastEnd(chat), text]).toEqual(['completed', expect.stringContaining('kept')])
})

// Older DSH goes on without the folder.
test.runIf(LINE.name === '0.2')("the session's folder has moved", async () => {
  const [before, after] = ['before', 'after'].map((name) => join(dsh.project, name))
  mkdirSync(before)
  const { workspace } = await dsh.call('workspace/create', { path: before })
  const { sessionId } = await dsh.call('session/create', { workspaceId: workspace.workspaceId })
  const chat = new Conversation(dsh, sessionId)
  await chat.say('kept')
  renameSync(before, after)
  for (const prompt of ['first try', 'second try']) await chat.say(prompt)
  await dsh.stop()
  const { stdout } = await dshRecall(['verify', chat.id, '--home', dsh.home])
  expect(await follow(stdout.replace('FOLDER', after))).toMatchObject([{ status: 0, stderr: '' }])
  expect((await dshRecall(['verify', chat.id, '--strict', '--home', dsh.home])).status).toBe(0)
  await dsh.start()
  expect((await chat.say('go on')).text).toContain('kept')
})
