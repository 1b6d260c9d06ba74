import { access, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { call } from '../support/dsh/mock-model.ts'
import { until } from '../support/dsh/until.ts'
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
    const ends = (await chat.events()).filter(({ type }) => type === 'turn/end')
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
    expect(await chat.recall('fig', { discardQueued: true })).toMatchObject(SAVED)

    await dsh.restart('SIGKILL')
    expect((await chat.say('kiwi')).prompts).toEqual(['apple', 'kiwi'])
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

describe('what a recalled turn started', () => {
  test('a job is named, runs on, and still reports', async () => {
    const command = 'until [ -e go ]; do sleep 0.05; done; touch finished'
    dsh.model.on('start a job', call('bash', { command, description: 'Wait', run_in_background: true }))
    const chat = await dsh.conversation('apple', 'start a job')
    await chat.begin('slow nectarine')
    await chat.send('queued olive')

    expect((await chat.preview('start a job')).value.jobs).toEqual([command])
    expect(await chat.recall('start a job', { stop: true, discardQueued: true })).toMatchObject(SAVED)

    const before = chat.requests('chat').length
    await writeFile(join(dsh.project, 'go'), '')
    const report = await until('the job to report', () => chat.requests('chat')[before])
    await access(join(dsh.project, 'finished'))
    expect(report.prompt).toContain('background job')
    expect(report.text).not.toMatch(/start a job|nectarine|olive/)
  })

  test('a subagent is named, runs on and still reports, and its own session is refused', async () => {
    dsh.model.on('delegate', call('subagent', { description: 'Count the plums', prompt: 'count plums' }))
    const child = dsh.model.hold('count plums', { text: 'There are nine.' })
    const chat = await dsh.conversation('apple', 'delegate')
    const { sessionId } = await child.reached

    expect((await chat.preview('delegate')).value.subagents).toEqual(['Count the plums'])
    for (const path of ['/recall', '/recall/preview']) {
      expect(await dsh.post(path, { sessionId, boundary: 0 })).toMatchObject(refusal(403, 'subagent-owned'))
    }
    expect(await chat.recall('delegate')).toMatchObject(SAVED)

    child.release()
    const hasReport = ({ text }) => text.includes('There are nine.')
    expect((await until('the report', () => chat.requests('chat').find(hasReport))).prompts).not.toContain(
      'delegate',
    )
  })

  test('plan mode is named, and stays on', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.command('/plan')
    await chat.say('cherry')

    expect((await chat.preview('banana')).value.stays.planMode).toBe(true)
    await chat.recall('banana')
    expect((await chat.say('damson')).text).toContain('You are in plan mode')
  })

  test('a goal is named and stays, paused as by the Stop button', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    const round = dsh.model.hold(({ sessionId, kind }) => sessionId === chat.id && kind === 'chat')
    await chat.command('/goal tidy the orchard')
    await round.reached

    expect((await chat.preview('banana')).value.stays.goal).toBe('tidy the orchard')
    expect(await chat.recall('banana', { stop: true })).toMatchObject(SAVED)
    expect((await chat.projections()).goal.goal).toMatchObject({
      objective: 'tidy the orchard',
      phase: 'paused',
    })
  })
})
