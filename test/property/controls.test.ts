/** Laws that nothing can break prove nothing. Each of these is a mistake that a plugin has made, or could. */
import { describe, expect, test } from 'vitest'
import { formatOf, pluginSource, replaceOp } from '../../src/log/index.ts'
import { assertEventsSurvive, assertInvariant, story } from '../../src/testing/index.ts'
import { assertAgreesWithModel } from './agreement.ts'

const TEXT = [{ type: 'text', text: 'Gone.' }]
const lastStep = ({ events }) => events.findLast(({ type }) => type === 'step/start').data
const note = ({ header }, more = {}) => ({
  id: 'note',
  role: 'user',
  content: TEXT,
  source: pluginSource(formatOf(header), 'mine'),
  ...more,
})

function replacing({ header }, nodes, type, data) {
  const seqs = nodes.map(({ seq }) => seq)
  const surfaceOp = replaceOp(formatOf(header), { start: seqs[0], end: seqs.at(-1) })
  return { type, data, surfaceOp, sourceEventSeqs: seqs }
}

const referenceTombstone = (type, role, source) => (story) => {
  const nodes = story.nodes.slice(-1)
  const recall = { boundary: nodes[0].seq, end: nodes[0].seq }
  const message = { id: `recall-${story.events.length}-${recall.boundary}`, role, content: [], source }
  return [replacing(story, nodes, type, { ...lastStep(story), recall, message })]
}

const appending = (more) => (story) => [
  { type: 'user/message', data: note(story, more), surfaceOp: 'append' },
]

function ownTurn(story) {
  const turn = lastStep(story).turn + 1
  return [
    { type: 'turn/start', data: { turn } },
    { type: 'turn/end', data: { turn, reason: { kind: 'completed' } } },
  ]
}

function overToolResult(story) {
  const results = story.nodes.filter(({ type }) => type === 'tool/result').slice(-1)
  return results.map((node) => replacing(story, [node], 'user/message', note(story)))
}

describe('the laws catch', () => {
  const model = { kind: 'model', provider: 'dsh-recall', model: 'recall' }
  test.for([
    [
      "the reference plugin's v4 tombstone",
      4,
      referenceTombstone('system/message', 'system', { kind: 'system-prompt' }),
      'a restart',
      'R5',
    ],
    [
      "the reference plugin's v0 tombstone",
      0,
      referenceTombstone('assistant/message', 'assistant', model),
      'a compaction',
      'H1',
    ],
    ['a value that JSON drops', 4, appending({ extra: undefined }), 'the append', 'L1'],
    ['a value that JSON refuses', 4, appending({ extra: 1n }), 'the append', 'L1'],
    [
      'a cut through the system prompt',
      4,
      (story) => [replacing(story, story.nodes, 'user/message', note(story))],
      'the append',
      'B11',
    ],
    [
      'an event type of its own',
      4,
      () => [{ type: 'mine/note', data: {}, ignorable: true }],
      'a restart',
      'S1',
    ],
    [
      'a claim on an empty queue',
      4,
      () => [
        {
          type: 'agent/inbox/spliced',
          data: { target: 'next-turn', start: 0, removedCount: 1, inserted: [] },
        },
      ],
      'a restart',
      'H6',
    ],
    ["a turn that takes the loop's next number", 4, ownTurn, 'the next turn', 'R11'],
    ['an empty user message', 0, appending({ content: [] }), 'the next turn', 'H3'],
    ['a tool call that loses its result', 4, overToolResult, 'the next turn', 'H5'],
    [
      'a cut that the meter does not see',
      4,
      (story) => [replacing(story, story.nodes.slice(1), 'user/message', note(story))],
      'the append',
      'H2',
    ],
    ['an extra key on v0', 0, appending({ extra: 1 }), 'the upgrade', 'M2'],
  ])('%s', async ([, version, appender, stage, rule]) => {
    const error = await assertEventsSurvive(appender, { versions: [version] }).catch((error) => error)
    expect(error).toMatchObject({ name: 'BrokenLaw', stage, rule })
    expect(error.story.match(/\.turn\("prompt-/g)).toHaveLength(1)
  })
})

test('a sound event passes', async () => {
  await expect(assertEventsSurvive(appending({}), { numRuns: 20 })).resolves.toBeUndefined()
})

test('a plugin that appends nothing does not pass', async () => {
  await expect(assertEventsSurvive(() => [], { numRuns: 1, maxMoves: 0 })).rejects.toThrow(
    'too many pre-condition failures',
  )
})

test("a plugin's own error comes with the shortest history", async () => {
  const plugin = () => Promise.reject(new TypeError('no such node'))
  for (const check of [assertEventsSurvive(plugin), assertInvariant(() => true, { plugin })].map((it) =>
    it.catch((error) => error),
  )) {
    const error = await check
    expect(error).toBeInstanceOf(TypeError)
    expect(error.message).toBe('no such node\n\nstory(4)\n  .turn("prompt-1")')
    expect(error.stack).toMatch(/prompt-1.*controls\.test\.ts/s)
  }
})

test('an invariant does not pass a plugin that never writes, or whose events stop the log from opening', async () => {
  const holds = (plugin) => assertInvariant(() => true, { plugin, versions: [4], numRuns: 50 })
  await expect(holds(() => [])).rejects.toThrow('appended nothing')
  await expect(holds(() => [{ type: 'mine/note', data: {} }])).rejects.toMatchObject({
    name: 'BrokenLaw',
    rule: 'S1',
  })
  await expect(holds(ownTurn)).rejects.toMatchObject({ name: 'BrokenLaw', rule: 'R11' })
})

describe('the plain model catches a restore that', () => {
  const told = story(4)
    .turn('prompt-1', { images: 1, tools: [{ output: 'output-1' }] })
    .offload(1)
    .turn('prompt-2')
    .compact()
    .recall('prompt-2')
  const { seq } = told.history.visibility.tombstones[0]
  const tampered = (from, to) => {
    const rows = told.events.slice(seq).map((event) => JSON.parse(JSON.stringify(event).replace(from, to)))
    return () =>
      assertAgreesWithModel({ header: told.header, events: [...told.events.slice(0, seq), ...rows] })
  }

  test('is left as it is, and passes', () => {
    expect(tampered('', '')).not.toThrow()
  })

  test.for([
    ['leaks a recalled word', 'output-1', 'prompt-2'],
    ["drops a reply's reasoning", /\{"type":"reasoning"[^}]*\},/, ''],
    ['names another model', 'deepseek-v4-flash', 'other'],
    ['sends an offloaded image again', ',"offloaded":true', ''],
  ])('%s', ([, from, to]) => {
    expect(tampered(from, to)).toThrow("the model's history")
  })
})
