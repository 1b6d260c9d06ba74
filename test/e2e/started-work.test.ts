/** Jobs, subagents, schedules and goals that a removed turn started. */
import { access, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { call } from '../support/dsh/mock-model.ts'
import { IS_NEWEST } from '../support/dsh/moves.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { until } from '../support/dsh/until.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { refusal, SAVED } from '../support/replies.ts'

const dsh = useDsh()

const eventsOf = async (chat, wanted: string) => (await chat.events()).filter(({ type }) => type === wanted)

/** Scripts a job that runs until `finish`. */
function job(prompt: string, name: string) {
  const command = `until [ -e ${name}.go ]; do sleep 0.05; done; touch ${name}.done`
  dsh.model.on(prompt, call('bash', { command, description: 'Wait', run_in_background: true }))
  const isDone = () =>
    access(join(dsh.project, `${name}.done`)).then(
      () => true,
      () => false,
    )
  const release = () => writeFile(join(dsh.project, `${name}.go`), '')
  async function finish() {
    await release()
    await until(`job ${name} to end`, isDone)
    // Before 0.2, nothing shows that DSH has noticed.
    await sleep(700)
  }
  return { command, finish, release, isDone }
}

describe('a job', () => {
  test('of a removed turn is named and runs on, and reports only once that turn is back', async () => {
    const kept = job('apple', 'kept')
    const gone = job('banana', 'gone')
    const chat = await dsh.conversation('apple', 'banana')

    expect((await chat.preview('banana')).value.jobs).toEqual([gone.command])
    expect(await chat.recall('banana')).toMatchObject(SAVED)
    const turns = (await eventsOf(chat, 'turn/start')).length
    await gone.finish()
    expect(await eventsOf(chat, 'turn/start')).toHaveLength(turns)

    await kept.finish()
    await until('the report', () => chat.requests('chat').at(-1).prompt.includes('kept.go'))
    await chat.idle()
    expect((await chat.say('cherry')).text).not.toContain('gone.go')

    expect(await chat.undo()).toMatchObject(SAVED)
    expect((await chat.say('damson')).text).toMatch(/background job \S+ \(bash: until \[ -e gone.go/)
  })

  test('whose report waits when the turn is stopped is silent, while that of a kept turn is heard', async () => {
    const [kept, gone] = [job('apple', 'heard'), job('banana', 'unheard')]
    const chat = await dsh.conversation('apple', 'banana')
    await chat.begin('cherry')
    await Promise.all([kept.finish(), gone.finish()])

    expect(await chat.recall('banana', { stop: true })).toMatchObject(SAVED)
    await dsh.restart('SIGKILL')

    const { text } = await chat.say('damson')
    expect(text.match(/background job \S+ \(bash: until \[ -e \w+/g)).toEqual([
      expect.stringMatching(/ heard$/),
    ])
    expect(text).not.toContain('unheard')
  })

  test('is stopped by `stopWork`, unless a kept turn started it', async () => {
    const [kept, gone] = [job('apple', 'spared'), job('banana', 'killed')]
    const chat = await dsh.conversation('apple', 'banana')

    expect(await chat.recall('banana', { stopWork: true })).toMatchObject(SAVED)
    await sleep(700)
    await gone.release()
    await kept.finish()
    await chat.idle()

    expect(await gone.isDone()).toBe(false)
    expect((await chat.say('cherry')).text).not.toContain('killed.go')
  })
})

describe('a subagent', () => {
  async function delegate(task: string) {
    dsh.model.on('delegate', call('subagent', { description: `Count ${task}`, prompt: `count the ${task}` }))
    const child = dsh.model.hold(`count the ${task}`, { text: 'There are nine.' })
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
    await sleep(1500)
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
  const schedule = (title: string, after_seconds: number) =>
    call('schedule_create', { title, prompt: `water the ${title}`, after_seconds })
  const heard = (chat) =>
    chat.requests('chat').flatMap(({ prompt }) => /"water the (\w+)"/.exec(prompt)?.[1] ?? [])

  test('is named, does not run while its turn is away, and comes back with it if there is still time', async () => {
    dsh.model.on('banana', schedule('roses', 4), schedule('tulips', 9))
    const chat = await dsh.conversation('apple', 'banana')

    expect((await chat.preview('banana')).value.schedules.toSorted()).toEqual(['roses', 'tulips'])
    await chat.recall('banana')
    const turns = (await eventsOf(chat, 'turn/start')).length
    const active = () => dsh.call('schedule/list', { sessionId: chat.id })
    await until('the first to fall due', async () => (await active()).length === 1)
    expect(await eventsOf(chat, 'turn/start')).toHaveLength(turns)

    expect(await chat.undo()).toMatchObject(SAVED)
    await until('the second to run', () => heard(chat).length > 0)
    expect(heard(chat)).toEqual(['tulips'])
  })

  test('begins a turn that can be recalled, but not regenerated', async () => {
    dsh.model.on('banana', schedule('ferns', 1))
    const chat = await dsh.conversation('apple', 'banana')
    await until('it to run', () => heard(chat).length > 0)
    await chat.idle()
    const messageId = (await eventsOf(chat, 'user/message')).find(
      ({ data }) => data.source.kind === 'schedule',
    ).data.id

    expect(await chat.post('/recall', { messageId, resend: true })).toMatchObject({ status: 422 })
    expect(await chat.post('/recall', { messageId })).toMatchObject(SAVED)
    expect((await chat.say('cherry')).text).not.toContain('SCHEDULE REMINDER')
  })
})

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
