/** Jobs, subagents, schedules, questions and goals that a removed turn started. */
import { describe, expect, test } from 'vitest'
import { addClock } from '../support/dsh/clock.ts'
import { gatedJob } from '../support/dsh/jobs.ts'
import { call } from '../support/dsh/mock-model.ts'
import { after, eventsOf, IS_NEWEST, withPreset } from '../support/dsh/moves.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { until } from '../support/dsh/until.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { refusal, SAVED } from '../support/replies.ts'

/** Prints each message that DSH hands to an agent, since one that is held back leaves no other trace. */
const EAVESDROPPER = `
  export function apply(ctx) {
    ctx.on('agent/created', ({ agent }) => {
      for (const way of ['followup', 'steer', 'inject']) {
        const deliver = agent[way]
        agent[way] = (message) => {
          deliver.call(agent, message)
          console.log(agent.id, JSON.stringify(message.content))
        }
      }
    })
  }`

/** A preset whose questions time out, and can be answered later. */
const TIMED = {
  id: 'preset-timed',
  name: '@deepseek-ai/dsh-agent-preset',
  config: {
    id: 'timed',
    plugins: [{ id: 'ask', name: '@deepseek-ai/dsh-tool-ask-user', config: { mode: 'timed' } }],
  },
}

const dsh = useDsh({
  patch: IS_NEWEST ? [{ insert: [TIMED] }] : [],
  async beforeBoot(dsh) {
    await dsh.addHostPlugin('eavesdropper', EAVESDROPPER)
    await addClock(dsh)
  },
})

const offered = (chat, words: string) =>
  until(`a message with "${words}"`, () => new RegExp(`^${chat.id} .*${words}`, 'm').test(dsh.output))

/** Scripts a job. Its report quotes its command, and so `word`. */
function job(prompt: string, word: string) {
  const gated = gatedJob(dsh, word)
  dsh.model.on(prompt, gated.call)
  return async function finish(chat) {
    await gated.finish()
    await offered(chat, `echo ${word}`)
  }
}

describe('a job', () => {
  test('of a removed turn is named and runs on, and reports only once that turn is back', async () => {
    const [finishKept, finishGone] = [job('apple', 'quince'), job('banana', 'sloe')]
    const chat = await dsh.conversation('apple', 'banana')

    expect((await chat.preview('banana')).value.jobs).toEqual([expect.stringContaining('echo sloe')])
    expect(await chat.recall('banana')).toMatchObject(SAVED)
    const turns = (await eventsOf(chat, 'turn/start')).length
    await finishGone(chat)
    expect(await eventsOf(chat, 'turn/start')).toHaveLength(turns)

    await finishKept(chat)
    await chat.idle()
    expect(chat.requests('chat').at(-1).prompt).toContain('echo quince')
    expect((await chat.say('cherry')).text).not.toContain('sloe')

    expect(await chat.undo()).toMatchObject(SAVED)
    expect((await chat.say('damson')).prompts).toContainEqual(expect.stringContaining('echo sloe'))
  })

  test('whose report waits when the turn is stopped is silent, while that of a kept turn is heard', async () => {
    const jobs = [job('apple', 'quince'), job('banana', 'sloe')]
    const chat = await dsh.conversation('apple', 'banana')
    await chat.begin('cherry')
    await Promise.all(jobs.map((finish) => finish(chat)))

    expect(await chat.recall('banana', { stop: true })).toMatchObject(SAVED)
    await dsh.restart('SIGKILL')

    const { prompts, text } = await chat.say('damson')
    expect(prompts).toEqual(['apple', expect.stringContaining('echo quince'), 'damson'])
    expect(text).not.toContain('sloe')
  })

  test('is stopped by `stopWork`, unless a kept turn started it', async () => {
    job('apple', 'quince')
    job('banana', 'sloe')
    const chat = await dsh.conversation('apple', 'banana')

    expect(await chat.recall('banana', { stopWork: true })).toMatchObject(SAVED)
    await chat.undo()

    await expect
      .poll(async () => (await chat.preview('apple')).value.jobs)
      .toEqual([expect.stringContaining('echo quince')])
  })
})

describe('a subagent', () => {
  async function delegate(task: string) {
    dsh.model.on('delegate', call('subagent', { description: `Count ${task}`, prompt: `count the ${task}` }))
    const child = dsh.model.hold(after(`count the ${task}`), { text: 'There are nine.' })
    const chat = await dsh.conversation('apple', 'delegate')
    return { chat, release: child.release, sessionId: (await child.reached).sessionId }
  }

  test('is named, runs on and is silent until its turn is back, and its own session is refused', async () => {
    const { chat, release, sessionId } = await delegate('plums')

    expect((await chat.preview('delegate')).value.subagents).toEqual(['Count plums'])
    for (const path of ['/recall', '/recall/preview']) {
      expect(await dsh.post(path, { sessionId, boundary: 0 })).toMatchObject(refusal(403, 'subagent-owned'))
    }
    expect(await dsh.post('/recall/view', { sessionId })).toMatchObject({ value: { hidden: [] } })
    expect(await chat.recall('delegate')).toMatchObject(SAVED)

    const before = chat.requests('chat').length
    release()
    await offered(chat, 'There are nine')
    expect((await chat.say('banana')).text).not.toContain('nine')
    expect(chat.requests('chat')).toHaveLength(before + 1)

    await chat.undo()
    expect((await chat.say('cherry')).text).toContain('There are nine.')
  })

  test('is stopped by `stopWork`', async () => {
    const { chat } = await delegate('figs')
    expect(await chat.recall('delegate', { stopWork: true })).toMatchObject(SAVED)
    await chat.undo()
    await until('it to stop', async () => (await chat.preview('delegate')).value?.subagents.length === 0)
  })
})

describe.runIf(IS_NEWEST)('a schedule', () => {
  const schedule = (title: string, timing: object) =>
    call('schedule_create', { title, prompt: `water the ${title}`, ...timing })
  const heard = (chat) =>
    chat.requests('chat').flatMap(({ prompt }) => prompt.match(/(?<="water the )\w+/g) ?? [])
  async function later(chat, minutes: number, due: string) {
    await chat.command(`/later ${minutes}`)
    await offered(chat, `water the ${due}`)
    await chat.idle()
  }

  test('is named, does not run while its turn is away, and comes back with it if there is still time', async () => {
    dsh.model.on(
      'banana',
      schedule('roses', { after_seconds: 3600 }),
      schedule('tulips', { after_seconds: 7200 }),
    )
    const chat = await dsh.conversation('apple', 'banana')

    expect((await chat.preview('banana')).value.schedules.toSorted()).toEqual(['roses', 'tulips'])
    await chat.recall('banana')
    const turns = (await eventsOf(chat, 'turn/start')).length
    await later(chat, 61, 'roses')
    expect(await eventsOf(chat, 'turn/start')).toHaveLength(turns)

    expect(await chat.undo()).toMatchObject(SAVED)
    await later(chat, 61, 'tulips')
    expect(heard(chat)).toEqual(['tulips'])
  })

  test('that recurs is left out of the prompt that it shares with a kept one', async () => {
    dsh.model.on('apple', schedule('pinks', { every_seconds: 3600 }))
    dsh.model.on('banana', schedule('lilies', { every_seconds: 3600 }))
    const chat = await dsh.conversation('apple', 'banana')
    await chat.recall('banana')

    await later(chat, 61, 'lilies')
    expect(heard(chat)).toEqual(['pinks'])
  })

  test('begins a turn that can be recalled, but not regenerated', async () => {
    dsh.model.on('banana', schedule('ferns', { after_seconds: 600 }))
    const chat = await dsh.conversation('apple', 'banana')
    await later(chat, 11, 'ferns')
    const messageId = (await eventsOf(chat, 'user/message')).find(
      ({ data }) => data.source.kind === 'schedule',
    ).data.id

    expect(await chat.post('/recall', { messageId, resend: true })).toMatchObject({ status: 422 })
    expect(await chat.post('/recall', { messageId })).toMatchObject(SAVED)
    expect((await chat.say('cherry')).text).not.toContain('SCHEDULE REMINDER')
  })
})

test.runIf(IS_NEWEST)(
  'a late answer to a removed turn’s question waits until that turn is back',
  async () => {
    const chat = await withPreset(dsh, 'timed')
    dsh.model.on(
      'banana',
      call('ask_user_question', { questions: [{ id: 'q', question: 'Which pear?' }], timeout: 1 }),
    )
    for (const prompt of ['apple', 'banana']) await chat.say(prompt)
    const [{ callId }] = (await chat.projections()).userQuestions.active
    await chat.recall('banana')

    const answer = { answers: [{ id: 'q', selected: [], custom: 'The red one' }] }
    await dsh.call('userQuestions/answer', { agentId: chat.id, callId, answer })
    expect((await chat.say('cherry')).text).not.toContain('Which pear?')

    await chat.undo()
    expect((await chat.say('damson')).text).toContain('The red one')
    expect((await chat.projections()).userQuestions.active).toEqual([])
    await expectSound(chat)
  },
)

test('a goal is named and stays; its round is recalled and brought back, and `/goal` still works', async () => {
  const chat = await dsh.conversation('apple')
  const nextRound = () =>
    dsh.model.hold(({ sessionId, kind }) => sessionId === chat.id && kind === 'chat').reached
  const first = nextRound()
  await chat.command('/goal tidy the orchard')
  await first
  const messageId = (await eventsOf(chat, 'user/message')).findLast(({ data }) => data.source.round === 1)
    .data.id

  expect((await chat.post('/recall/preview', { messageId })).value.stays.goal).toBe('tidy the orchard')
  expect(await chat.post('/recall', { messageId, stop: true })).toMatchObject(SAVED)
  expect((await chat.projections()).goal.goal).toMatchObject({
    objective: 'tidy the orchard',
    phase: 'paused',
  })
  expect((await chat.say('banana')).text).not.toContain('<goal_round>')

  expect(await chat.post('/recall/switch', { messageId })).toMatchObject(SAVED)
  await dsh.restart('SIGKILL')
  const second = nextRound()
  await chat.command('/goal resume')
  expect((await second).text.match(/Round: \d/g)).toEqual(['Round: 1', 'Round: 2'])
  await chat.cancel()
  await expectSound(chat)
})
