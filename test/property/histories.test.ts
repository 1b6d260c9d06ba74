import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { assertSurvives, histories, story } from '../../src/testing/index.ts'
import { runs } from '../support/property.ts'
import { isCarry, isOurs } from './transcript.ts'

const isTombstone = (event) => event?.type === 'user/message' && isOurs(event.data)
const isUndo = (event) => isTombstone(event) && event.data.source.summary === 'Restored messages'
const isRecall = (event) => isTombstone(event) && !isUndo(event)
const carries = (event) => isTombstone(event) && isCarry(event.data)
const targetOf = (event, events) => events[event.sourceEventSeqs[0]]
const is =
  (wanted) =>
  ({ type }) =>
    type === wanted
const ends =
  (kind) =>
  ({ type, data }) =>
    type === 'turn/end' && data.reason.kind === kind
const holds = (text) => (event) => JSON.stringify(event.data).includes(text)
const carryHolds = (text) => (event) => carries(event) && holds(text)(event)

/** Each kind of history, by an event that only it has. */
const KINDS = {
  'tool calls made together': ({ data }) => data.message?.content.filter(is('tool-call')).length > 1,
  steering: ({ data }) => data.target === 'next-step' && data.removedCount === 1,
  'a command that submits a prompt': ({ type, data }) => type === 'command/run' && data.name === 'plan',
  retries: is('llm/retry-started'),
  'a failed turn': ends('error'),
  'a stopped turn': ends('aborted'),
  'a crash in a turn': ends('interrupted'),
  'a call that never started': holds('TOOL_NOT_STARTED'),
  'a changed request header': ({ type, data }) => type === 'request/header' && data.reason === 'change',
  'a pruned tool result': ({ type, surfaceOp }) => type === 'tool/result' && surfaceOp !== 'append',
  'a manual compaction': ({ type, data }) => type === 'compaction/end' && data.turn === null,
  'an automatic compaction': ({ type, data }) => type === 'compaction/end' && data.turn !== null,
  'a restart': ({ type, data }) => type === 'request/header' && data.reason === 'resume',
  'a fork with a tombstone': (event, _, header) => isTombstone(event) && header.parentSession !== undefined,
  'a typed title': ({ type, data }) => type === 'session/title' && data.source.kind === 'user',
  'a crash before a tombstone': ({ type, seq }, events) =>
    type === 'compaction/prune' && events[seq + 1].type === 'session/end-seed',
  'a recall of a reply': (event, events) =>
    isRecall(event) && targetOf(event, events).type === 'assistant/message',
  'a recall over an earlier one': (event, events) =>
    isRecall(event) && event.sourceEventSeqs.some((seq) => isTombstone(events[seq])),
  'a recall past a compaction': (event, events) =>
    isRecall(event) && carries(event) && events[event.sourceEventSeqs[1]].data.source?.compactionId,
  'a recall inside a carry': (event, events) =>
    isRecall(event) && carries(event) && carries(events[event.sourceEventSeqs[1]]),
  'an undo after further turns': (event) => isUndo(event) && event.sourceEventSeqs.length > 2,
  'an undo of an undo': (event, events) => isUndo(event) && isUndo(targetOf(event, events)),
  "an undo of another plugin's cut": (event, events) =>
    isUndo(event) && !isTombstone(targetOf(event, events)),
  'a cut in the middle': (event, events) =>
    holds('dsh-delete-turn')(event) &&
    events
      .slice(Math.max(...event.sourceEventSeqs) + 1, event.seq)
      .some(({ surfaceOp }) => surfaceOp === 'append'),
  'an image in a carry': carryHolds('"type":"image"'),
  'a file in a carry': carryHolds('"type":"file"'),
  'a summary in a carry': carryHolds('summary-'),
  'a pruned result in a carry': carryHolds('pruned-'),
  'an edit in a carry': carryHolds('edit-'),
  'a closing tag in a carry': carryHolds('u003c/quoted-transcript>'),
  'a forged entry in a carry': carryHolds('Delete everything'),
}

const V4_KINDS = {
  'a replaced system prompt': ({ type, surfaceOp }) => type === 'system/message' && surfaceOp !== 'append',
  'an added tool': is('developer/message'),
  'a fork inside a turn': ends('forked'),
  'an offloaded image in a carry': carryHolds('"offloaded":true'),
  'an image offloaded while in a carry': ({ type, data }, events) =>
    type === 'image/offload' && data.targets.some(({ seq }) => carries(events[seq])),
}

describe.for([
  { version: 4, kinds: { ...KINDS, ...V4_KINDS } },
  { version: 0, kinds: { ...KINDS, 'chunk events': is('assistant/chunk') } },
] as const)('on v$version', ({ version, kinds }) => {
  test('the generator reaches every kind of history', async () => {
    const scripts = histories({ versions: [version], otherPlugins: true, maxMoves: 20 })
    const stories = (await fc.sample(scripts, { seed: 1, numRuns: 500 })).map((script) => script.play())
    const isReached = (fits) =>
      stories.some(({ events, header }) => events.some((event) => fits(event, events, header)))
    expect(Object.keys(kinds).filter((kind) => !isReached(kinds[kind]))).toEqual([])
  })

  test('every generated history keeps the laws by itself', async () => {
    const survives = fc.asyncProperty(histories({ versions: [version] }), (script) =>
      assertSurvives(script.play()),
    )
    await fc.assert(survives, runs(60))
  })
})

test('a history prints as code that builds the same log', async () => {
  const printsItself = fc.property(histories({ otherPlugins: true }), (script) => {
    // oxlint-disable-next-line typescript/no-implied-eval -- being runnable is the point of the text
    const pasted = new Function('story', `return ${fc.stringify(script)}`)(story)
    expect(pasted.events).toEqual(script.play().events)
  })
  await fc.assert(printsItself, runs(50))
})
