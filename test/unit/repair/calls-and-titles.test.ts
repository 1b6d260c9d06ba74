import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { verifyLog } from '../../../src/offline/index.ts'
import { Story, story } from '../../../src/testing/index.ts'
import { insert } from '../../support/harms.ts'
import { plainText, scratchHome } from '../../support/home.ts'
import { repaired } from '../../support/repair.ts'

const rewrite = ({ header, events }, edit) => ({ header, events: JSON.parse(edit(JSON.stringify(events))) })
const ofType = ({ events }, wanted) => events.filter(({ type }) => type === wanted)
const startIds = (log) => ofType(log, 'tool/call').map(({ data }) => data.callId)
const asRelay = (log) => rewrite(log, (json) => json.replace(/call_\d+_(\d)/g, 'call_$1'))

describe.for([0, 3, 4])('in v%i', (version) => {
  const threeCalls = () =>
    story(version)
      .turn('one', { tools: [{}] })
      .turn('two', { tools: [{}, {}], prune: true })

  test('ids that repeat across replies become unique, and the first stays', async () => {
    const result = await repaired(asRelay(threeCalls()))
    expect([result.found, result.left, result.kinds]).toEqual([['H13'], [], ['call-id', 'call-id']])
    const ids = startIds(result)
    expect([ids[0], new Set(ids).size]).toEqual(['call_0', 3])
    expect(result.dsh.messages.flatMap(({ toolCallId }) => toolCallId ?? [])).toEqual(ids)
  })

  test("a repeated id changes in DSH's result for a call that a crash cut off", async () => {
    const log = threeCalls()
      .turn('three', { tools: [[{}, {}]], end: 'open' })
      .restart()
    expect(await repaired(asRelay(log))).toMatchObject({ left: [], dsh: { ok: true } })
  })

  test('the copies that an undo writes are no repeats', async () => {
    const file = scratchHome().write('log', plainText(threeCalls().recall('one').undo()))
    expect((await verifyLog(file)).problems).toEqual([])
  })

  test('a recall of calls with repeated ids can be undone after the repair', async () => {
    const { header, events } = asRelay(threeCalls())
    const result = await repaired(new Story(header, events).recall('one'))
    const undone = new Story(result.header, result.events).undo()
    expect(await repaired(undone)).toMatchObject({ found: [], dsh: { ok: true } })
  })

  test.for(['name', 'id'])('a call with an empty %s gets the one that its stream has', async (field) => {
    const log = story(version).turn('one', { tools: [{ name: 'write' }] })
    const events = structuredClone(log.events)
    const [id] = startIds(log)
    for (const { type, data } of events) {
      const ends = (data.stream ?? [data]).map(({ chunk }) => chunk?.block)
      for (const block of [...(data.message?.content ?? []), ...ends])
        if (block?.type === 'tool-call') block[field] = ''
      if (type === 'tool/call') data[field === 'id' ? 'callId' : 'name'] = ''
      if (type === 'tool/result' && field === 'id')
        data.message = JSON.parse(JSON.stringify(data.message).replaceAll(id, ''))
    }
    const result = await repaired({ header: log.header, events })
    expect([result.left, result.kinds]).toEqual([[], [`call-${field}`]])
    expect(result.events).toEqual(log.events)
  })

  test.for([
    ['is pinned and cites a message', (data) => (data.source = { kind: 'user' }), 'user'],
    ['cites nothing', (data) => (data.messageSeqs = []), 'fallback'],
    ['cites what no human wrote', (data) => (data.messageSeqs = [0, 1]), 'fallback'],
    ['has no source', (data) => delete data.source, 'user'],
  ])('a title that %s is kept', async ([, harm, kind]) => {
    const { header, events } = story(version).turn('one')
    const harmed = { header, events: structuredClone(events) }
    harm(ofType(harmed, 'session/title')[0].data)
    const result = await repaired(harmed)
    expect([result.left, result.kinds]).toEqual([[], ['title']])
    expect(ofType(result, 'session/title')).toMatchObject([{ data: { title: 'one', source: { kind } } }])
  })
})

test('approvals, sub-calls and jobs follow their call to its new id', async () => {
  let log = story(4)
    .turn('one', { tools: [{}] })
    .turn('two', { tools: [{}] })
    .turn('three', { tools: [{}] })
  for (const { seq, data } of ofType(log, 'tool/call').toReversed()) {
    const { callId, turn } = data
    const sub = {
      rootCallId: callId,
      parentCallId: callId,
      subCallId: `${callId}:ptc:1`,
      name: 'read',
      arguments: {},
    }
    const job = (turn) => ({ jobId: `job-${turn}`, toolCall: { callId, rootCallId: callId } })
    log = insert(log, seq + 1, [
      { type: 'approval/asked', data: { id: `ask-${turn}`, toolName: 'bash', callId } },
      { type: 'tool/ptc-dispatch-start', data: sub },
      { type: 'tool/ptc-dispatch', data: { ...sub, isError: false, content: [] } },
      { type: 'job/registered', data: job(turn) },
      ...(turn === 3 ? [{ type: 'job/settled', data: job(2) }] : []),
    ])
  }
  const result = await repaired(asRelay(log))
  const ids = startIds(result)
  const read = (type, pick) => ofType(result, type).map(({ data }) => pick(data))
  expect(read('approval/asked', ({ callId }) => callId)).toEqual(ids)
  expect(read('tool/ptc-dispatch', ({ subCallId }) => subCallId)).toEqual(ids.map((id) => `${id}:ptc:1`))
  expect(read('job/registered', ({ toolCall }) => toolCall.callId)).toEqual(ids)
  expect(read('job/settled', ({ toolCall }) => toolCall.callId)).toEqual([ids[1]])
})

test("an importer's pinned title is kept", async () => {
  const file = join(import.meta.dirname, '../../fixtures/reported/imported-title-v0.jsonl.zstd')
  const result = await repaired(readFileSync(file))
  expect(ofType(result.dsh, 'session/title')).toMatchObject([
    { data: { title: 'Imported', messageSeqs: [], source: { kind: 'user' } } },
  ])
})
