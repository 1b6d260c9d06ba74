/** A write beside a plugin that gets in its way. Whatever happens, DSH must open the log again. */
import { describe, expect, test } from 'vitest'
import { call } from '../support/dsh/mock-model.ts'
import { textOf } from '../support/dsh/model-request.ts'
import { idOf, resend } from '../support/dsh/moves.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { refusal, SAVED } from '../support/replies.ts'

/** Does to a session what its command says. */
const MEDDLER = `
  export const inject = ['commands']
  export function apply(ctx) {
    const modes = new WeakMap()
    const note = (agent, text) => ({
      id: crypto.randomUUID(),
      role: 'user',
      content: [{ type: 'text', text: '<system-reminder>' + text + '</system-reminder>' }],
      source: agent.session.header.version < 4 ? { kind: 'plugin', plugin: 'meddler' } : { kind: 'plugin:meddler' },
    })
    const replace = ({ session }, count, message) => {
      const events = session.events ?? session.snapshotEvents(0)
      const { nodes } = session.surface
      const first = nodes.findIndex((seq) => events[seq].data.content?.[0].text === 'banana')
      const seqs = nodes.slice(first, first + count)
      const [start, end] = [seqs[0], seqs.at(-1)]
      const range = session.header.version < 3 ? { start, end } : { startSeq: start, endSeq: end }
      session.append('user/message', message, { surfaceOp: { op: 'replace', ...range }, sourceEventSeqs: seqs })
    }
    const tricks = {
      add: (agent) => modes.set(agent, 'add'),
      reject: (agent) => modes.set(agent, 'reject'),
      stall: (agent) => modes.set(agent, 'stall'),
      nothing: (agent) => modes.delete(agent),
      notes(agent) {
        agent.inbox.append('next-step', note(agent, 'step note'))
        agent.inbox.append('next-turn', note(agent, 'turn note'))
      },
      // Puts a message of its own in the place of the second turn, or new words in that of its prompt.
      cut: (agent) => replace(agent, 2, note(agent, 'cut here')),
      edit: (agent) => replace(agent, 1, { ...note(agent), content: [{ type: 'text', text: 'plantain' }], source: { kind: 'user' } }),
      // As a DSH would whose loop opens its turn later.
      sleepy(agent) {
        const { send } = agent
        agent.send = (message, queue, wake) => send.call(agent, message, queue, wake && message.source.kind === 'user')
      },
      fail({ session }, count) {
        const { append } = session
        session.append = function (type, ...rest) {
          if (count-- > 0) return append.call(this, type, ...rest)
          session.append = append
          throw new Error('no room for ' + type)
        }
      },
    }
    ctx.on('agent/pre-step', async ({ agent }, next) => {
      while (modes.get(agent) === 'stall') await new Promise((resolve) => setTimeout(resolve, 10))
      const decision = await next()
      if (modes.get(agent) === 'reject') return { kind: 'reject' }
      return modes.has(agent) ? { ...decision, messages: [...decision.messages, note(agent, 'added')] } : decision
    })
    ctx.commands.register({
      name: 'meddle',
      description: 'Get in the way',
      input: { hint: 'how' },
      handler({ agent, rawInput }) {
        const [trick, count] = rawInput.trim().split(' ')
        // The command's own end is one more append.
        tricks[trick](agent, Number(count) + 1)
        return { kind: 'success' }
      },
    })
  }`

const dsh = useDsh({ beforeBoot: (dsh) => dsh.addHostPlugin('meddler', MEDDLER) })

test.each(['add', 'reject'])('a listener that would %s at each step is not asked', async (trick) => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.command(`/meddle ${trick}`)
  const requests = chat.requests('chat').length

  expect(await chat.recall('banana')).toMatchObject(SAVED)
  expect(await chat.undo()).toMatchObject(SAVED)

  expect(chat.requests('chat')).toHaveLength(requests)
  await expectSound(chat)
  await chat.command('/meddle nothing')
  const { prompts, text } = await chat.say('cherry')
  expect(prompts).toEqual(['apple', 'banana', 'cherry'])
  expect(text).not.toContain('>added<')
})

test.each([
  ['/recall/drop', 'prompt'],
  ['/recall/drop', 'steering message'],
  ['/recall', 'prompt'],
])('%s does not stop a turn that has claimed a %s and not logged it', async (route, kind) => {
  const chat = await dsh.conversation('apple', 'banana')
  const messageId = (await chat.message('banana')).data.id
  const running = kind === 'prompt' ? undefined : await chat.begin('cherry')
  await chat.command('/meddle stall')
  await chat.send('damson', running ? 'steer' : 'queue')
  running?.release()
  await expect.poll(async () => (await chat.preview('apple')).value.queued).toEqual([])

  const reply = await chat.post(route, { messageId, stop: true })

  expect(reply.error).toMatchObject({ code: 'agent-busy', details: { reason: 'running' } })
  await chat.command('/meddle nothing')
  await chat.idle()
  expect(chat.requests('chat').at(-1).prompts.at(-1)).toBe('damson')
})

test('waiting notices start no turn, stay in their own queues, and are delivered once', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.command('/meddle notes')

  expect(await chat.recall('banana')).toMatchObject(SAVED)
  expect(chat.requests('chat')).toHaveLength(2)

  const said = (await chat.say('cherry')).messages.map(textOf).join('\n')
  expect(said.match(/step note|turn note|^cherry/gm)).toEqual(['step note', 'turn note', 'cherry'])
})

test.each([
  ['cut', ['apple', 'cherry', 'damson']],
  ['edit', ['apple', 'plantain', 'cherry', 'damson']],
])('an unknown plugin’s %s stays in force, through an undo and past a compaction', async (trick, prompts) => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await chat.command(`/meddle ${trick}`)
  await chat.recall('apple')
  expect(await chat.undo()).toMatchObject(SAVED)
  await chat.say('elder')
  await chat.compact()

  expect(await chat.recall('elder')).toMatchObject(SAVED)
  expect((await chat.say('damson')).prompts).toEqual(prompts)
  await expectSound(chat)
})

describe('if the loop opens no turn', () => {
  test('a recall falls back to one line, and can still resend', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.command('/meddle sleepy')

    const { request } = await resend(chat, await idOf(chat, 'banana'), { text: 'cherry' })

    expect(request.prompts).toEqual(['apple', 'cherry'])
    expect(request.text.match(/nothing to act on/g)).toHaveLength(1)
    await expectSound(chat)
  })

  test('an undo is refused with its reason, and changes nothing', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.recall('banana')
    await chat.command('/meddle sleepy')

    expect(await chat.undo()).toMatchObject(refusal(422, 'recall-rejected', 'needs-turn'))
    expect((await chat.say('cherry')).prompts).toEqual(['apple', 'cherry'])
    await expectSound(chat)
  })
})

test('whichever append fails, the log opens, no waiting notice is lost, and a repeat mends the rest', async () => {
  const failed = new Set<string>()
  for (let count = 0; !failed.has('turn/end'); count++) {
    const reads = ['one.txt', 'two.txt'].flatMap((file_path) => call('read', { file_path }).calls)
    dsh.model.on('banana', { calls: reads })
    const chat = await dsh.conversation('apple', 'banana')
    const messageId = await idOf(chat, 'banana')
    await resend(chat, messageId, { text: 'cherry' })
    await chat.command('/meddle notes')
    await chat.command(`/meddle fail ${count}`)

    const first = await chat.post('/recall/switch', { messageId })
    const last = (await chat.events()).findLast(({ type }) => type.startsWith('turn/'))
    failed.add(
      last.type === 'turn/start'
        ? 'turn/end'
        : (/no room for (\S+)/.exec(first.error?.message)?.[1] ?? 'other'),
    )
    await expectSound(chat)
    // DSH's own loop has failed to end its turn, which only a restart does then. A clean stop would empty the inbox.
    if (failed.has('turn/end')) await dsh.restart('SIGKILL')

    const second = await chat.post('/recall/switch', { messageId })
    expect(second).toMatchObject(second.ok ? SAVED : refusal(422, 'recall-rejected', 'already-current'))
    const { messages, prompts, text } = await chat.say('damson')
    expect(prompts, `append ${count}`).toEqual(['apple', 'banana', 'damson'])
    expect(text, `append ${count}`).toMatch(/step note.*turn note/)
    expect(
      messages.filter(({ role }) => role === 'tool'),
      `append ${count}`,
    ).toHaveLength(2)
    await expectSound(chat)
  }
  for (const type of [
    'step/start',
    'compaction/prune',
    'user/message',
    'assistant/message',
    'tool/call',
    'tool/result',
  ]) {
    expect(failed).toContain(type)
  }
}, 280_000)
