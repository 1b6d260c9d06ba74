import { describe, expect, test } from 'vitest'
import { call } from '../support/dsh/mock-model.ts'
import { eventsOf, IMAGE, logged } from '../support/dsh/moves.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { refusal, SAVED } from '../support/replies.ts'

const dsh = useDsh()

describe('while the agent runs', () => {
  test('a recall is refused, and a preview is given', async () => {
    const chat = await dsh.conversation('apple')
    const turn = await chat.begin('slow banana')

    expect(await chat.recall('apple')).toMatchObject(refusal(409, 'agent-busy', 'running'))
    expect((await chat.preview('apple')).value).toMatchObject({ running: true, removedTurns: 2 })

    turn.release()
    await chat.idle()
    expect(await chat.tombstones()).toEqual([])
  })

  test('`stop` ends the turn and recalls it, half-written reply and all', async () => {
    const chat = await dsh.conversation('apple')
    await chat.begin('slow cherry')

    expect(await chat.recall('cherry', { stop: true })).toMatchObject(SAVED)
    expect((await chat.say('damson')).text).not.toContain('cherry')
  })

  test('`stop` leaves the turn running if the recall would be refused anyway', async () => {
    const chat = await dsh.conversation('apple')
    const turn = await chat.begin('slow damson')

    expect(await chat.post('/recall', { messageId: 'nobody', stop: true })).toMatchObject({ status: 404 })
    expect(await chat.recall('apple', { stop: true, expectLast: null })).toMatchObject({ status: 409 })
    await chat.send('queued elder')
    expect(await chat.recall('apple', { stop: true })).toMatchObject(refusal(409, 'agent-busy', 'queued'))

    turn.release()
    await chat.idle()
    const ends = await eventsOf(chat, 'turn/end')
    expect(ends.map(({ data }) => data.reason.kind)).toEqual(['completed', 'completed', 'completed'])
  })
})

test('a running /compact is busy, and finishes unharmed', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  const summary = dsh.model.hold(({ kind }) => kind === 'compaction')
  const compacted = chat.compact()
  await summary.reached

  for (const stop of [false, true]) {
    expect(await chat.recall('cherry', { stop })).toMatchObject(refusal(409, 'agent-busy', 'compacting'))
  }

  summary.release()
  await compacted
  expect((await chat.say('damson')).text).toContain('Summary of: apple')
})

describe('queued messages', () => {
  test('block a recall until the caller agrees to discard them, and then never reach the model', async () => {
    const chat = await dsh.conversation('apple')
    await chat.begin('slow fig')
    await chat.send('queued grape')
    await chat.send('steering hazel', 'steer')
    await chat.cancel()

    const { queued } = (await chat.preview('fig')).value
    expect(queued.map(({ text }) => text)).toEqual(['steering hazel', 'queued grape'])
    expect(await chat.recall('fig')).toMatchObject(refusal(409, 'agent-busy', 'queued'))
    const reply = await chat.recall('fig', { discardQueued: true })
    expect(reply).toMatchObject(SAVED)
    expect(reply.value.discarded).toEqual(queued.map(({ id, content }) => ({ id, content })))

    await dsh.restart('SIGKILL')
    expect((await chat.say('kiwi')).prompts).toEqual(['apple', 'kiwi'])
  })

  test('are previewed with their content, so that an image shows', async () => {
    const chat = await dsh.conversation('apple')
    await chat.begin('slow kiwi')
    await chat.send([IMAGE])
    await chat.cancel()

    const { queued } = (await chat.preview('kiwi')).value
    expect(queued).toMatchObject([
      { text: '', content: [{ type: 'image', attachment: { name: 'dot.png' } }] },
    ])
  })

  test('are kept when the recall is refused', async () => {
    const chat = await dsh.conversation('apple')
    await chat.begin('slow lemon')
    await chat.send('queued mango')
    await chat.cancel()

    expect(await chat.post('/recall', { messageId: 'nobody', discardQueued: true })).toMatchObject({
      ok: false,
    })
    expect((await chat.preview('lemon')).value.queued).toHaveLength(1)
  })
})

const questions = [{ id: 'q', question: 'Which pear?', options: [{ label: 'Red' }, { label: 'Green' }] }]
const wider = { sandbox_permissions: 'danger-full-access', justification: 'Which pear?' }

test.each([
  ['a question', call('ask_user_question', { questions }), 'tool/call'],
  ['an approval', call('bash', { command: 'true', description: 'Pick', ...wider }), 'approval/asked'],
  ['a plan review', call('exit_plan_mode', { plan: '# Which pear?' }), 'tool/call'],
])('`stop` ends a turn that waits on %s, and an undo brings it back', async (what, asking, sign) => {
  dsh.model.on('ask me', asking)
  const chat = await dsh.conversation('apple')
  if (what === 'a plan review') await chat.command('/plan')
  await chat.send('ask me')
  await logged(chat, sign)

  expect((await chat.preview('ask me')).value).toMatchObject({ running: true, stays: { commands: [] } })
  expect(await chat.recall('ask me', { stop: true })).toMatchObject(SAVED)
  expect((await chat.say('banana')).text).not.toContain('Which pear?')
  expect(await chat.undo()).toMatchObject(SAVED)
  expect((await chat.say('cherry')).text).toContain('Which pear?')
  await expectSound(chat)
})
