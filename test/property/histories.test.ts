import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { assertSurvives, histories, story } from '../../src/testing/index.ts'
import { runs } from '../support/property.ts'
import { isCopy, isOurs, messageIn } from './transcript.ts'

const isTombstone = (event) => event?.surfaceOp?.op === 'replace' && isOurs(messageIn(event))
const copies = (event) => event?.surfaceOp === 'append' && isCopy(messageIn(event))
const copyCount = (event) => (isTombstone(event) ? Number(/:(\d+)$/.exec(messageIn(event).id)?.[1]) : 0)
const targetOf = (event, events) => events[event.sourceEventSeqs[0]]
const isUndo = (event, events) => isTombstone(event) && targetOf(event, events).surfaceOp !== 'append'
const isRecall = (event, events) => isTombstone(event) && !isUndo(event, events)
const is =
  (wanted) =>
  ({ type }) =>
    type === wanted
const ends =
  (kind) =>
  ({ type, data }) =>
    type === 'turn/end' && data.reason.kind === kind
const holds = (text) => (event) => JSON.stringify(event.data).includes(text)
const copyHolds = (text) => (event) => copies(event) && holds(text)(event)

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
  'a crash among the copies': ({ type, data, seq }, events) =>
    type === 'turn/end' && data.reason.kind === 'interrupted' && copies(events[seq - 2]),
  'a tombstone between turns': (event) => Number.isNaN(copyCount(event)),
  'a recall of a reply': (event, events) =>
    isRecall(event, events) && targetOf(event, events).type === 'assistant/message',
  'a recall over an earlier one': (event, events) =>
    isRecall(event, events) && event.sourceEventSeqs.some((seq) => isTombstone(events[seq])),
  'a recall past a compaction': (event, events) =>
    isRecall(event, events) &&
    copyCount(event) > 1 &&
    events[event.sourceEventSeqs[1]].data.source?.compactionId,
  'a recall of a message that came back': (event, events) =>
    isRecall(event, events) && copies(events[event.sourceEventSeqs[1]]),
  'an undo after further turns': (event, events) => isUndo(event, events) && event.sourceEventSeqs.length > 2,
  'an undo of an undo': (event, events) => isUndo(event, events) && isUndo(targetOf(event, events), events),
  "an undo of another plugin's cut": (event, events) =>
    isUndo(event, events) && !isTombstone(targetOf(event, events)),
  'a cut in the middle': (event, events) =>
    holds('dsh-delete-turn')(event) &&
    events
      .slice(Math.max(...event.sourceEventSeqs) + 1, event.seq)
      .some(({ surfaceOp }) => surfaceOp === 'append'),
  'a copied image': copyHolds('"type":"image"'),
  'a copied file': copyHolds('"type":"file"'),
  'a copied summary': copyHolds('summary-'),
  'a copy of a pruned result': copyHolds('pruned-'),
  'a copied edit': copyHolds('edit-'),
  'the copied mark of a cut': copyHolds('[deleted]'),
  'a line about files': copyHolds('Files may have changed'),
}

const V4_KINDS = {
  'a replaced system prompt': ({ type, surfaceOp }) => type === 'system/message' && surfaceOp !== 'append',
  'an added tool': holds('tool-addition'),
  'a fork inside a turn': ends('forked'),
  'a copy of an offloaded image': copyHolds('"offloaded":true'),
  'an image offloaded in a copy': ({ type, data }, events) =>
    type === 'image/offload' && data.targets.some(({ seq }) => copies(events[seq])),
}

describe.for([
  { version: 4, kinds: { ...KINDS, ...V4_KINDS } },
  { version: 3, kinds: KINDS },
  { version: 0, kinds: { ...KINDS, 'chunk events': is('assistant/chunk') } },
] as const)('on v$version', ({ version, kinds }) => {
  test('the generator reaches every kind of history', async () => {
    const scripts = histories({ versions: [version], otherPlugins: true, maxMoves: 20 })
    const stories = (await fc.sample(scripts, { seed: 1, numRuns: 300 })).map((script) => script.play())
    const isReached = (fits) =>
      stories.some(({ events, header }) => events.some((event) => fits(event, events, header)))
    expect(Object.keys(kinds).filter((kind) => !isReached(kinds[kind]))).toEqual([])
  })

  test('every generated history keeps the laws by itself', async () => {
    const survives = fc.asyncProperty(histories({ versions: [version] }), (script) =>
      assertSurvives(script.play()),
    )
    await fc.assert(survives, runs(40))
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
