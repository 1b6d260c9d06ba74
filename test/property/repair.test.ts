import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { encodeLog, messageOf } from '../../src/log/index.ts'
import { replacedRange } from '../../src/log/formats.ts'
import { compressFrame } from '../../src/log/codec/zstd.ts'
import { Rule } from '../../src/log/rules/ids.ts'
import { History, type WholeLog, planRepair } from '../../src/recall/index.ts'
import { isOurs } from '../../src/recall/format/tombstone.ts'
import { viewOf } from '../../src/conversation/view.ts'
import { Story, histories, story } from '../../src/testing/index.ts'
import { conversationOf, disguise, insert, readEvents, shapesFor } from '../support/harms.ts'
import { runs } from '../support/property.ts'
import { repaired } from '../support/repair.ts'

const pickFrom = <Item>(items: readonly Item[], pick: number) => items[pick % items.length]
const endsOfTurns = ({ events }: WholeLog) => events.filter(({ type }) => type === 'turn/end')

/** Gives each cut by another plugin a harmful shape, the last first, so that seqs hold while it goes. */
function disguiseAll(clean: WholeLog, picks: readonly number[]): WholeLog {
  const { allReplacements } = new History(clean.header, clean.events).visibility
  const markers = allReplacements.filter(
    ({ kind, seq, first, target }) =>
      (kind === 'recall' || kind === 'cut') && target === first && !isOurs(messageOf(clean.events[seq])),
  )
  return markers.reduceRight((log, { seq, kind }, index) => {
    const shapes = shapesFor(clean.header.version, kind === 'cut')
    return shapes.length > 0 ? disguise(log, seq, pickFrom(shapes, pickFrom(picks, index))) : log
  }, clean)
}

/** Harms that change the conversation as well. `half` stands where the lone surrogate will. */
const ADDITIONS = {
  'a lone surrogate': (log: WholeLog, pick: number, half: string) => {
    const prompt = pickFrom(
      log.events.filter(({ surfaceOp, data }) => surfaceOp === 'append' && data.source?.kind === 'user'),
      pick,
    )
    const data = { ...prompt.data, content: [...prompt.data.content, { type: 'text', text: half }] }
    return { ...log, events: log.events.with(prompt.seq, { ...prompt, data }) }
  },
  'a reply between turns': (log: WholeLog, pick: number) => {
    // A later replacement could not have passed over the reply without citing it.
    const from = log.events.findLastIndex(
      (event) => replacedRange(event) || event.type === 'compaction/prune',
    )
    const places = [...endsOfTurns(log).map(({ seq }) => seq + 1), log.events.length].filter(
      (seq) => seq > from,
    )
    const source = { kind: 'model', provider: 'p', model: 'm' }
    const message = { id: 'stray', role: 'assistant', content: [{ type: 'text', text: 'stray' }], source }
    const stray = { type: 'assistant/message', surfaceOp: 'append', data: { turn: 1, step: 1, message } }
    return insert(log, pickFrom(places, pick), [stray])
  },
}

/** In the order in which they can be done: the last leaves seqs that are no indexes. */
const EVENT_HARMS = {
  // On v4 the type may be a later DSH's, and is left alone.
  'a foreign event type': (log: WholeLog, pick: number) =>
    log.header.version === 4
      ? log
      : insert(log, pickFrom(endsOfTurns(log), pick).seq, [{ type: 'plugin/own', data: {} }]),
  'colliding turn numbers': (log: WholeLog, pick: number) => {
    const from = pickFrom(endsOfTurns(log), pick).data.turn
    const events = log.events.map((event) =>
      event.data.turn > from ? { ...event, data: { ...event.data, turn: event.data.turn - 1 } } : event,
    )
    return { ...log, events }
  },
  "a second writer's marker": (log: WholeLog, pick: number) => {
    const seq = pickFrom(endsOfTurns(log), pick).seq + 1
    const marker = { type: 'session/end-seed', seq, time: 0, data: {} }
    return seq === log.events.length
      ? log
      : { ...log, events: log.events.toSpliced(seq + (pick % 3), 0, marker) }
  },
}

const plain = ({ header, events }: WholeLog) => encodeLog(header, events, 'plain')
const zstd = ({ header, events }: WholeLog) => encodeLog(header, events, 'zstd')

const STORINGS = {
  'as it is': zstd,
  'with a BOM and blank lines': (log) =>
    Buffer.from(`\uFEFF${plain(log).toString().replaceAll('\n', '\n\n')}`),
  'with a torn line': (log) => Buffer.from(`${plain(log).toString()}{"type":"tu`),
  'with a torn frame': (log) => Buffer.concat([zstd(log), zstd(log).subarray(0, 20)]),
  'filled up with zeros': (log) => Buffer.concat([zstd(log), Buffer.alloc(512)]),
  'as one frame': (log) => compressFrame(plain(log)),
}

const harms = fc.record({
  picks: fc.array(fc.nat(99), { minLength: 1, maxLength: 6 }),
  additions: fc.subarray(Object.keys(ADDITIONS)),
  ofEvents: fc.subarray(Object.keys(EVENT_HARMS)),
  storing: fc.constantFrom(...Object.keys(STORINGS)),
})

/** A history whose last turns all failed is reported with or without the harm, and no repair helps that. */
async function expectHarmGone({ left }, clean: WholeLog) {
  const keepsFailing = left.length > 0 && (await repaired(clean)).found.includes(Rule.turnsSucceed)
  expect(left).toEqual(keepsFailing ? [Rule.turnsSucceed] : [])
}

test('harming any history and repairing it gives back the same conversation', async () => {
  const property = fc.asyncProperty(histories({ otherPlugins: true }), harms, async (script, harm) => {
    const { header, events } = script.play()
    const [pick] = harm.picks
    const told = (half: string) =>
      harm.additions.reduce((log, name) => ADDITIONS[name](log, pick, half), { header, events })
    const harmed = harm.ofEvents.reduce(
      (log, name) => EVENT_HARMS[name](log, pick),
      disguiseAll(told('\udc3e'), harm.picks),
    )
    const result = await repaired(STORINGS[harm.storing](harmed))

    expect(result.ok).toBe(true)
    expect(conversationOf(result)).toEqual(conversationOf(told('\ufffd')))
    await expectHarmGone(result, told('\ufffd'))
    expect(conversationOf(await readEvents(result.dsh.bytes)).notices).toEqual(conversationOf(result).notices)
  })
  await fc.assert(property, runs(60))
})

/** What our tombstones mean, with no seq in it. */
function meaningOf({ header, events }: WholeLog) {
  const history = new History(header, events)
  const { hidden, notices, attempts } = viewOf(history)
  const isHidden = ({ seq }) => hidden.some(({ from, to }) => from <= seq && seq < to)
  const undo = new Story(header, events).plan({ undo: true })
  return {
    ...conversationOf({ header, events }),
    shown: events.filter((event) => event.surfaceOp && !isHidden(event)).map((event) => messageOf(event).id),
    standing: notices.map(({ messageId, turns }) => [messageId, turns]),
    attempts,
    undone: undo.ok
      ? conversationOf({ header, events: [...events, ...undo.value.events] }).sent
      : undo.error.code,
  }
}

/** Without the start of its first step, a log needs an event added before every message. */
async function expectMeaningKept(clean: WholeLog) {
  const { header, events } = clean
  const step = events.find(({ type }) => type === 'step/start')
  const harmed = {
    header,
    events: events.with(step.seq, { ...step, type: 'plan/mode', data: { active: false } }),
  }
  const result = await repaired(harmed)
  await expectHarmGone(result, clean)
  // With no reply in its first step, a log may be repaired by other means.
  const firstEnd = events.findIndex(({ type }) => type === 'step/end')
  const hasReply = events.slice(0, firstEnd).some(({ type }) => type === 'assistant/message')
  expect(result.events.length - events.length).toBeOneOf(hasReply ? [1] : [0, 1, 2])
  // Two kinds of id hold a seq: that of a call which an undo copied before v4, and that of a fork's closer.
  const said = (log) =>
    JSON.parse(
      JSON.stringify(meaningOf(log)).replace(/(?<=call_\d+_\d)\d{6}|(?<=forked-tool-result-\w+)-\d+/g, ''),
    )
  expect(said(result)).toEqual(said(clean))
}

test('tombstones of format 2 keep their meaning through a repair that moves seqs', async () => {
  await fc.assert(
    fc.asyncProperty(histories(), (script) => expectMeaningKept(script.play())),
    runs(40),
  )
})

test.for([3, 4])("on v%i, the result that closes a fork's unstarted call follows its seq", (version) =>
  expectMeaningKept(
    story(version)
      .turn('one', { tools: [[{}, {}]] })
      .fork(12),
  ),
)

test.for([0, 4])('the tombstones that release 0.1.0 wrote on v%i keep their meaning too', async (version) => {
  await expectMeaningKept(await readEvents(`${import.meta.dirname}/../fixtures/recalled.v${version}.jsonl`))
})

test('a sound history needs no repair', async () => {
  // On v0 the upgrade refuses what other plugins write.
  const sound = fc.oneof(histories(), histories({ otherPlugins: true, versions: [3, 4] }))
  const property = fc.property(sound, (script) => {
    const { header, events } = script.play()
    expect(planRepair({ header, events })).toEqual({ header, events, fixes: [] })
  })
  await fc.assert(property, runs(100))
})
