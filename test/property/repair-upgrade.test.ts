/** Our tombstones, and our check of the upgrade, before DSH 0.2's own upgrade. */
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { type SessionEvent, checkUpgrade, encodeLog } from '../../src/log/index.ts'
import type { WholeLog } from '../../src/repair/harm.ts'
import { checkLog } from '../../src/surface-fold/index.ts'
import { histories, story } from '../../src/testing/index.ts'
import { judge, opened } from '../support/dsh/judge.ts'
import { conversationOf, disguise, insert, readEvents, shapesFor } from '../support/harms.ts'
import { runs } from '../support/property.ts'
import { repaired } from '../support/repair.ts'

/** As `verify` finds them: from the stored bytes, with packed rows left packed. */
async function verdictOf({ header, events }: WholeLog) {
  const { ok, problems } = await checkLog(encodeLog(header, events, 'plain'), { upgrade: true })
  return { ok, rule: problems[0]?.rule }
}

const upgrades = async (log: WholeLog) => (await judge(log)).ok

/** The upgrade adds the system prompt to the messages, and takes each tool result out of its wrapper. */
function withoutSystem(log: WholeLog) {
  const { sent, stored, ...rest } = conversationOf(log)
  const isKept = ({ role }) => role !== 'system'
  const said = (message) =>
    (message.content?.[0]?.type === 'tool-result' ? message.content[0] : message).content ?? message
  return { ...rest, sent: sent.filter(isKept).map(said), stored: stored.filter(isKept).map(said) }
}

test('recalls and undos pass the upgrade, and mean the same afterwards', async () => {
  const property = fc.asyncProperty(histories({ versions: [0, 3] }), async (script) => {
    const log = script.play()
    expect(await verdictOf(log)).toEqual({ ok: true })
    expect(withoutSystem(await readEvents((await opened(log)).bytes))).toEqual(withoutSystem(log))
  })
  await fc.assert(property, runs(50))
})

const told = () =>
  story(0)
    .turn('one', { command: 'plan', retries: 1 })
    .turn('two', { tools: [{}], prune: true })
    .compact({ keep: 1 })
    .turn('three')
    .rewind('three')

test.each(shapesFor(0).filter((name) => name !== "dsh-rewind's empty user message"))(
  '%s stops the upgrade until it is repaired',
  async (shape) => {
    const clean = told().turn('four')
    const harmed = disguise(clean, told().events.length - 1, shape)
    expect(await upgrades(harmed)).toBe(false)
    const { dsh } = await repaired(harmed)
    expect(withoutSystem(await readEvents(dsh.bytes))).toEqual(withoutSystem(clean))
  },
)

const withData = (event: SessionEvent, data: object) => ({ ...event, data: { ...event.data, ...data } })
const withSource = (event: SessionEvent, source: object) =>
  withData(event, { source: { ...event.data.source, ...source } })
const isPrompt = ({ data }) => data.source?.kind === 'user' && data.role === 'user'
const isMarker = ({ data }) => data.source?.plugin === 'dsh-rewind'
const ofType = (type: string) => (event) => event.type === type

const change = (fits, edit) => (log: WholeLog) => {
  const event = log.events.findLast(fits)
  return { header: log.header, events: log.events.with(event.seq, edit(event, log)) }
}
const add = (draft, seq?: number) => (log: WholeLog) => insert(log, seq ?? log.events.length, [draft])
const blank = (event) => ({ ...event, type: 'plan/mode', data: { active: false } })
const note = {
  id: 'note',
  role: 'user',
  content: [{ type: 'text', text: 'note' }],
  source: { kind: 'plugin', plugin: 'notes' },
}
const lastChunk = ({ events }) => events.findLast(ofType('assistant/chunk')).seq

test.each([
  ['M1', 'an ignorable type of a plugin', add({ type: 'mine/own', data: {}, ignorable: true })],
  [
    'M2',
    'an extra key in the header',
    (log) => ({ header: { ...log.header, extra: 1 }, events: log.events }),
  ],
  ['M2', 'an extra key in a message', change(isPrompt, (event) => withData(event, { turn: 1 }))],
  ['M2', "an extra key in a user's source", change(isPrompt, (event) => withSource(event, { extra: 1 }))],
  [
    'M2',
    'an extra key in a block',
    change(isPrompt, (event) => withData(event, { content: [{ type: 'text', text: 'a', b: 1 }] })),
  ],
  [
    'M2',
    "a preset's origin",
    add({ type: 'permission/preset', data: { preset: 'default', origin: 'user' } }),
  ],
  ['M3', "an extra key in a plugin's source", change(isMarker, (event) => withSource(event, { extra: 1 }))],
  [
    'M3',
    'a summary that is no notice',
    change(isMarker, (event) => withSource(event, { form: 'relay', summary: 's' })),
  ],
  [
    'M4',
    'an old subagent descriptor',
    add({ type: 'subagent/descriptor', data: { mode: 'one-shot', version: 2, provider: 'p' } }),
  ],
  [
    'M5',
    'a reply that leaves out a chunk',
    change(ofType('assistant/message'), (event) => ({
      ...event,
      sourceEventSeqs: event.sourceEventSeqs.slice(1),
    })),
  ],
  [
    'M6',
    'a marker that cites a chunk',
    change(isMarker, (event, log) => ({
      ...event,
      sourceEventSeqs: [...event.sourceEventSeqs, lastChunk(log)],
    })),
  ],
  [
    'M7',
    'a message before the first step',
    () => add({ type: 'user/message', surfaceOp: 'append', data: note }, 0)(story(0).turn('one')),
  ],
  [
    'M8',
    "a plugin's own source kind",
    change(isMarker, (event) => withData(event, { source: { kind: 'dsh-rewind' } })),
  ],
  ['M8', 'an unknown block', change(isPrompt, (event) => withData(event, { content: [{ type: 'audio' }] }))],
  [
    'M10',
    'a turn that was never closed',
    (log) => add({ type: 'turn/start', data: { turn: 4 } })(change(ofType('turn/end'), blank)(log)),
  ],
  [
    'R17',
    'a call that differs from its announcement',
    change(ofType('tool/call'), (event) => withData(event, { name: 'other' })),
  ],
  ['R29', 'a command that never ran', change(ofType('command/run'), blank)],
  ['R6', 'a compaction that was never ended', change(ofType('compaction/end'), blank)],
  [
    'R34',
    'a price that leaves out a node',
    change(ofType('compaction/summary'), (event) =>
      withData(event, { shadowedSeqs: event.data.shadowedSeqs.toSpliced(1, 1) }),
    ),
  ],
])('%s: both refuse %s, until a repair', async (rule, _, harm) => {
  const harmed = harm(told())
  expect(await upgrades(harmed)).toBe(false)
  expect(await verdictOf(harmed)).toEqual({ ok: true, rule })
  expect(await repaired(harmed)).toMatchObject({ upgrades: true, left: [] })
})

test('both close a turn that was left open before a queued prompt', async () => {
  const queued = { type: 'agent/inbox/spliced', data: { target: 'next-turn', start: 0, inserted: [note] } }
  const log = [queued, { type: 'turn/start', data: { turn: 4 } }].reduce(
    (log, draft) => add(draft)(log),
    change(ofType('turn/end'), blank)(told()),
  )
  expect([await upgrades(log), checkUpgrade(log.header, log.events)]).toEqual([true, []])
})
