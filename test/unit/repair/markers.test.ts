import { describe, expect, test } from 'vitest'
import { formatOf, replaceOp, textOf } from '../../../src/log/index.ts'
import { History, planRecall } from '../../../src/recall/index.ts'
import { estimateNodes } from '../../../src/recall/format/tokens.ts'
import { foldSurface } from '../../../src/surface-fold/index.ts'
import { Story, story } from '../../../src/testing/index.ts'
import { type ShapeName, conversationOf, disguise, insert, shapesFor } from '../../support/harms.ts'
import { repaired } from '../../support/repair.ts'

const threeTurns = (version) =>
  story(version)
    .turn('one')
    .turn('two', { tools: [{}] })
    .turn('three')
const markerIn = ({ events }) => events.findLast(({ surfaceOp }) => surfaceOp?.op === 'replace')
const harm = (clean, shape: ShapeName) => disguise(clean, markerIn(clean).seq, shape)
const seqsOfMessages = ({ events }) => events.filter(({ surfaceOp }) => surfaceOp).map(({ seq }) => seq)
const turnsOf = ({ events }) =>
  events.filter(({ type }) => type === 'turn/start').map(({ data }) => data.turn)

function replacing(log: Story, nodes, draft) {
  const seqs = nodes.map(({ seq }) => seq)
  const surfaceOp = replaceOp(formatOf(log.header), { start: seqs[0], end: seqs.at(-1) })
  return { ...draft, surfaceOp, sourceEventSeqs: seqs }
}

describe.each([0, 4])('format v%i', (version) => {
  test.each(shapesFor(version))('%s at the tail becomes our tombstone', async (shape) => {
    const clean = threeTurns(version).rewind('two').turn('four')
    const harmed = harm(clean, shape)
    const result = await repaired(harmed)

    expect(result.found).not.toEqual([])
    expect(result.left).toEqual([])
    expect(conversationOf(result)).toEqual(conversationOf(clean))
    expect(seqsOfMessages(result)).toEqual(seqsOfMessages(harmed))
    expect(result.events).toHaveLength(harmed.events.length)
    expect(turnsOf(result)).toEqual([1, 2, 3, 4])
    const { data, sourceEventSeqs } = markerIn(result)
    expect(sourceEventSeqs[0]).toBe(clean.seqOf('two'))
    expect(textOf(data.content)).toContain('Files may have changed')
    expect(new History(result.header, result.events).visibility.tombstones).toMatchObject([
      { writer: 'dsh-recall-kit' },
    ])
  })

  test.each(shapesFor(version, true))('%s in the middle stays a cut by its plugin', async (shape) => {
    const clean = threeTurns(version).deleteTurn('two').turn('four')
    const result = await repaired(harm(clean, shape))

    expect(result.left).toEqual([])
    expect(conversationOf(result)).toEqual(conversationOf(clean))
    const cut = new History(result.header, result.events).visibility.replacementAt(markerIn(result).seq)
    expect(cut).toMatchObject({ kind: 'cut', writer: shape.split("'")[0] })
  })

  test('a repaired recall can be undone', async () => {
    const { header, events } = await repaired(harm(threeTurns(version).rewind('two'), shapesFor(version)[0]))
    const undone = new Story(header, events).undo()
    expect(undone.history.visibility.prompts).toHaveLength(3)
  })

  test('a recall of what a summary holds cites the first message of that summary', async () => {
    const log = threeTurns(version).compact().turn('four')
    const nodes = log.nodes.filter(({ type }) => type !== 'system/message')
    const data = { id: 'x', role: 'user', content: [], source: { kind: 'dsh-rewind' } }
    const result = await repaired(log.append(replacing(log, nodes, { type: 'user/message', data })))
    expect(markerIn(result).sourceEventSeqs).toEqual([log.seqOf('one'), ...nodes.map(({ seq }) => seq)])
  })

  test('markers that do no harm are left as they are', async () => {
    const log = threeTurns(version).deleteTurn('two').rewind('three').turn('four').recall('four').undo()
    expect(await repaired(log)).toMatchObject({ found: [], kinds: [] })
  })

  test('an empty cut by a plugin that we do not know stays a cut', async () => {
    const clean = threeTurns(version).deleteTurn('two')
    const { seq, data } = markerIn(clean)
    const source = version === 0 ? { kind: 'plugin', plugin: 'tidy' } : { kind: 'tidy' }
    const blank = { ...data, content: [{ type: 'text', text: '' }], source }
    const result = await repaired({
      header: clean.header,
      events: clean.events.with(seq, { ...markerIn(clean), data: blank }),
    })
    expect(result).toMatchObject({ found: ['H3'], left: [] })
    expect(markerIn(result).data.source).toEqual(source)
    expect(conversationOf(result)).toEqual(conversationOf(clean))
  })

  test('a price for another range is set right', async () => {
    const clean = threeTurns(version).recall('two')
    const price = clean.events.findLast(({ type }) => type === 'compaction/prune')
    const [start] = price.data.shadowedSeqs
    const data = { shadowedRange: { start, end: start }, shadowedSeqs: [start], shadowedTokenCount: 1 }
    const result = await repaired({
      header: clean.header,
      events: clean.events.with(price.seq, { ...price, data }),
    })
    expect(result).toMatchObject({ found: ['H2'], kinds: ['price'], events: clean.events })
  })

  test('a price that a crash left without its tombstone does no harm', async () => {
    expect(await repaired(threeTurns(version).recall('two', { crash: true }))).toMatchObject({
      found: [],
      kinds: [],
    })
  })
})

test.each([
  [0, "dsh-recall's empty reply", ['M2', 'H1']],
  [4, "dsh-recall's empty system message", ['R5']],
  [0, "dsh-rewind's reply in the next turn's name", ['M5', 'H1']],
  [0, "dsh-rewind's step in a closed turn", ['R13', 'M5', 'R5']],
  [4, "dsh-rewind's empty user message", ['H3']],
  [4, "dsh-delete-turn's own turn", ['R11']],
  [0, "dsh-rewind-pro's message with no id", ['S10', 'M2']],
])('verify tells what is wrong with v%i and %s', async (version, shape, rules) => {
  const harmed = harm(threeTurns(version).rewind('two').turn('four'), shape)
  expect((await repaired(harmed)).found).toEqual(rules)
})

test("the seq of a cleared step takes the price, so DSH's meter falls", async () => {
  const clean = threeTurns(0).rewind('two')
  const { events } = await repaired(harm(clean, "dsh-rewind's step in a closed turn"))
  const removed = threeTurns(0).nodes.filter(({ seq }) => seq >= clean.seqOf('two'))
  expect(events.slice(-3)).toMatchObject([
    { type: 'compaction/prune', data: { shadowedTokenCount: estimateNodes(removed) } },
    { type: 'user/message' },
    { type: 'agent/inbox/spliced', data: { inserted: [] } },
  ])
})

test("a marker's own turn does no harm if the next turn is numbered after it", async () => {
  const { header, events } = harm(threeTurns(4).rewind('two'), "dsh-delete-turn's own turn")
  expect(await repaired(new Story(header, events).restart().turn('four'))).toMatchObject({
    found: [],
    kinds: [],
  })
})

test('a marker in a turn that does not collide keeps the turn', async () => {
  const { header, events } = harm(
    threeTurns(0).rewind('two'),
    "dsh-retrace's own turn, which ends with no reason",
  )
  const result = await repaired(new Story(header, events).restart().turn('four'))
  expect(result).toMatchObject({ kinds: ['tombstone', 'turn-frame'], left: [] })
  expect(turnsOf(result)).toEqual([1, 2, 3, 4, 5])
})

test('a marker that cites every seq in its range, stream chunks too, cites no chunk afterwards', async () => {
  const clean = threeTurns(0).rewind('two')
  const marker = markerIn(clean)
  const { start, end } = marker.surfaceOp
  const sourceEventSeqs = Array.from({ length: end - start + 1 }, (_, index) => start + index)
  const result = await repaired({
    header: clean.header,
    events: clean.events.with(marker.seq, { ...marker, sourceEventSeqs }),
  })
  expect(result).toMatchObject({ found: ['M6'], left: [] })
  expect(markerIn(result).sourceEventSeqs).toEqual(expect.arrayContaining(marker.sourceEventSeqs))
})

describe('an edited reply', () => {
  const edited = { id: 'edited', role: 'assistant', content: [{ type: 'text', text: 'better' }] }

  /** dsh-edit-turn hides the old reply and appends the new one, between turns and under the old turn's number. */
  function editReply(log: Story, markerSource = { kind: 'system-prompt' }) {
    const { data } = log.events.findLast(({ type }) => type === 'assistant/message')
    const at = { turn: data.turn, step: data.step }
    const message = { id: 'hider', role: 'system', content: [], source: markerSource }
    return log.append(
      replacing(log, log.nodes.slice(-1), { type: 'system/message', data: { ...at, message } }),
      {
        type: 'assistant/message',
        surfaceOp: 'append',
        data: { ...at, stream: [], message: { ...edited, source: data.message.source } },
      },
    )
  }

  test('gets a turn of its own, and every later reference follows', async () => {
    const log = editReply(threeTurns(4))
      .turn('four', { tools: [[{}, {}], {}], images: 1, promptUpdate: 'tool', prune: true })
      .offload(1)
      .turn('five')
      .recall('five')
      .compact({ keep: 2 })
      .turn('six', { tools: [[{}, {}]], end: 'open' })
      .fork()
    const result = await repaired(log)

    expect(result).toMatchObject({ found: ['R5', 'H1'], kinds: ['stray-reply', 'turn-numbers'], left: [] })
    expect(result.events).toHaveLength(log.events.length + 4)
    expect(turnsOf(result)).toEqual([1, 2, 3, 4, 5, 6, 7, 8])
    expect(conversationOf(result)).toEqual(conversationOf(log))
  })

  test('whose marker has a source that no system message may have keeps that source', async () => {
    const source = { kind: 'plugin:dsh-edit-turn' }
    const result = await repaired(editReply(threeTurns(4), source))
    expect(result.left).toEqual([])
    expect(markerIn(result)).toMatchObject({ type: 'user/message', data: { source } })
    expect(foldSurface(4, result.events).nodes.at(-1).message).toMatchObject(edited)
  })

  test('in a turn whose number collides keeps that turn', async () => {
    const clean = threeTurns(4).turn('four')
    const at = { turn: 4, step: 1 }
    const hider = { id: 'hider', role: 'developer', content: [], source: { kind: 'plugin:dsh-edit-turn' } }
    const reply = { ...edited, source: { kind: 'model', provider: 'p', model: 'm' } }
    const harmed = insert(clean, threeTurns(4).events.length, [
      { type: 'turn/start', data: { turn: 4 } },
      { type: 'step/start', data: at },
      replacing(clean, threeTurns(4).nodes.slice(-1), {
        type: 'developer/message',
        data: { ...at, message: hider },
      }),
      { type: 'assistant/message', surfaceOp: 'append', data: { ...at, stream: [], message: reply } },
      { type: 'step/end', data: at },
      { type: 'turn/end', data: { turn: 4, reason: { kind: 'completed' } } },
    ])
    const result = await repaired(harmed)
    expect(result).toMatchObject({ found: ['R11'], kinds: ['turn-numbers'], left: [] })
    expect(conversationOf(result)).toEqual(conversationOf(harmed))
  })

  test("inside a fork's seed lengthens the seed", async () => {
    const data = {
      turn: 3,
      step: 1,
      message: { ...edited, source: { kind: 'model', provider: 'p', model: 'm' } },
    }
    const child = threeTurns(0)
      .append({ type: 'assistant/message', surfaceOp: 'append', data })
      .fork()
      .turn('four')
    const { header, events, left } = await repaired(child)
    expect(left).toEqual([])
    expect(header.seedLength).toBe(child.header.seedLength + 4)
    expect(events[header.seedLength].type).toBe('session/end-seed')
  })
})

test("an edited prompt stays in force, although DSH's upgrade refuses a key of its source", async () => {
  const edited = threeTurns(0).edit('two', 'deux')
  const result = await repaired(edited)
  expect(result).toMatchObject({ found: ['M2'], kinds: ['shape'], left: [] })
  expect(conversationOf(result)).toEqual(conversationOf(edited))
})

test('a cut that parts a tool call from its result is reported and left, and a recall of that turn ends it', async () => {
  const log = threeTurns(4)
  const nodes = log.nodes.slice(log.nodes.findIndex(({ type }) => type === 'tool/result'))
  const data = { id: 'x', role: 'user', content: [], source: { kind: 'dsh-rewind' } }
  const result = await repaired(log.append(replacing(log, nodes, { type: 'user/message', data })))
  expect(result).toMatchObject({ found: ['H3', 'H5'], left: ['H5'] })

  const plan = planRecall(
    new History(result.header, result.events),
    { boundary: log.seqOf('two') },
    { id: 'r', time: 1 },
  )
  expect(
    (await repaired({ header: result.header, events: [...result.events, ...plan.value.events] })).found,
  ).toEqual([])
})
