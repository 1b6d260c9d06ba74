/** Replies and their streams, in shapes that the mock model never sends. DSH 0.2 confirms each verdict. */
import { describe, expect, test } from 'vitest'
import { OPENING } from '../support/differential/samples.ts'
import { rulesBrokenBy } from '../support/differential/short-log.ts'

const AT = { turn: 1, step: 1 }
const FIRST = OPENING.length

/** The rules that stop the upgrade of a log with these events in its first step. */
const brokenBy = (version, drafts, keys) => rulesBrokenBy(version, [...OPENING, ...drafts], keys)

function reply({ content = [], replayState, ...data }, keys = {}) {
  const source = { kind: 'model', provider: 'p', model: 'm', replayState }
  const message = { id: 'a', role: 'assistant', content, source }
  return { type: 'assistant/message', data: { ...AT, message, ...data }, surfaceOp: 'append', ...keys }
}

const chunkEvent = (chunk) => ({ type: 'assistant/chunk', data: { ...AT, chunk } })
const citing = (...offsets) => ({ sourceEventSeqs: offsets.map((offset) => FIRST + offset) })

const prose = (text, type = 'text') => ({ type, text })
const says = (index, text, type = 'text') => ({ type: `${type}-delta`, index, text })
const calls = (index, argumentsDelta, name) => ({
  type: 'tool-call-delta',
  index,
  id: 'c',
  name,
  argumentsDelta,
})
const call = (name, args) => ({ type: 'tool-call', id: 'c', name, arguments: args })
const starts = (index, blockType) => ({ type: 'block-start', index, blockType })
const finish = (kind = 'stop', replayState) => ({ type: 'finish', reason: { kind }, replayState })
const used = (outputTokens) => ({ inputTokens: 1, outputTokens })
const state = (...blocks) => ({ response: 'r', blocks })

describe.for([0, 2])('in v%i, a reply holds what its stream adds up to', (version) => {
  const rulesFor = (chunks, data) =>
    version === 0
      ? brokenBy(0, [...chunks.map(chunkEvent), reply(data, citing(...chunks.keys()))])
      : brokenBy(2, [reply({ ...data, stream: chunks.map((chunk) => ({ type: 'chunk', time: 1, chunk })) })])

  test.for([
    {
      name: 'deltas are joined by block',
      chunks: [says(0, 'a', 'reasoning'), says(1, 'b'), says(0, 'c', 'reasoning')],
      right: { content: [prose('ac', 'reasoning'), prose('b')] },
      wrong: { content: [prose('ac'), prose('b')] },
    },
    {
      name: "a block's end outweighs its deltas",
      chunks: [says(0, 'a'), { type: 'block-end', index: 0, block: prose('b') }],
      right: { content: [prose('b')] },
      wrong: { content: [prose('a')] },
    },
    {
      name: "a block's start decides its type",
      chunks: [starts(0, 'reasoning'), says(0, 'a'), calls(0, '{}')],
      right: { content: [prose('a', 'reasoning')] },
      wrong: { content: [prose('a')] },
    },
    {
      name: 'a call keeps its last id and name',
      chunks: [calls(0, '{', 'old'), { ...calls(0, '', 'new'), id: 'old' }, calls(0, '}')],
      right: { content: [call('new', '{}')] },
      wrong: { content: [call('old', '{}')] },
    },
    {
      name: 'the token limit drops calls, and their replay state',
      chunks: [says(0, 'a'), calls(1, '{', 'n'), finish('max-tokens', state(1, 2))],
      right: { content: [prose('a')], replayState: state(1) },
      wrong: { content: [prose('a')], replayState: state(1, 2) },
    },
    {
      name: 'an interruption keeps only prose that is not blank',
      chunks: [says(0, 'a', 'reasoning'), says(1, ' '), says(2, 'b'), calls(3, '{', 'n')],
      right: { content: [prose('a', 'reasoning'), prose('b')], interrupted: true },
      wrong: { content: [prose('a', 'reasoning'), prose(' '), prose('b')], interrupted: true },
    },
    {
      name: 'a replay state stays whole if all blocks do',
      chunks: [says(0, 'a'), finish('stop', { ...state(1), own: 1 })],
      right: { content: [prose('a')], replayState: { ...state(1), own: 1 } },
      wrong: { content: [prose('a')], replayState: state(1) },
    },
    {
      name: 'a replay state with an entry too many is dropped',
      chunks: [says(0, 'a'), finish('stop', state(1, 2))],
      right: { content: [prose('a')] },
      wrong: { content: [prose('a')], replayState: state(1, 2) },
    },
    {
      name: 'a replay state with no entries stays',
      chunks: [says(0, 'a'), finish('stop', { own: 1 })],
      right: { content: [prose('a')], replayState: { own: 1 } },
      wrong: { content: [prose('a')] },
    },
    {
      name: 'the last usage counts',
      chunks: [1, 2].map((count) => ({ type: 'usage', usage: used(count) })),
      right: { usage: used(2) },
      wrong: { usage: used(1) },
    },
  ])('$name', async ({ chunks, right, wrong }) => {
    expect(await rulesFor(chunks, right)).toEqual([])
    expect(await rulesFor(chunks, wrong)).toEqual(['M12'])
  })
})

describe('in v0, a reply cites the chunks of its own stream', () => {
  const [a, b, end] = [says(0, 'a'), says(0, 'b'), finish()].map(chunkEvent)
  const aside = { type: 'plan/mode', data: { active: true } }
  const said = (text, keys) => reply({ content: [prose(text)] }, keys)
  const command = (offset) => [
    { type: 'command/run', data: { commandId: 'k', name: 'n', source: { kind: 'user' } } },
    { type: 'command/done', data: { commandId: 'k', kind: 'success', sourceEventSeq: FIRST + offset } },
  ]
  const interleaved = [a, aside, b, aside, end, said('ab', citing(0, 2, 4))]

  test.for([
    ['with other events between them', interleaved, []],
    ['and not those events', [a, aside, b, said('ab', citing(0, 1, 2))], ['M5']],
    ['all of them', [a, b, said('ab', citing(0))], ['M5']],
    ['in order', [a, b, said('ab', citing(1, 0))], ['M5']],
    ['and nothing more', [a, aside, said('a', citing(0, 1))], ['M5']],
    ['and not those of a finished attempt', [a, end, b, said('b', citing(2))], []],
    ['if there are any', [said('a', {})], []],
    ['or says that it has none', [a, said('b', citing())], []],
    ['but may not pass them over', [a, said('a', {})], ['M5']],
    ...[0, 2, 4].map((at) => [`and no command cites chunk ${at}`, [...interleaved, ...command(at)], ['M6']]),
    ...[1, 3].map((at) => [`but may cite event ${at}`, [...interleaved, ...command(at)], []]),
  ])('%s', async ([, drafts, rules]) => {
    expect(await brokenBy(0, drafts)).toEqual(rules)
  })

  test('which a fork inherits with it, or not at all', async () => {
    const forkedAt = (offset) =>
      brokenBy(0, [a, said('a', citing(0))], { parentSession: 'p', seedLength: FIRST + offset })
    expect([await forkedAt(0), await forkedAt(1), await forkedAt(2)]).toEqual([[], ['M5'], []])
  })
})
