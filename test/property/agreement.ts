/** The checks that every history has to pass against the plain model. */
import assert from 'node:assert/strict'
import { visibility } from '../../src/recall/index.ts'
import { deriveMessages, rebuild } from '../../src/surface-fold/index.ts'
import { PlainModel, ROWS } from './plain-model.ts'
import { isCopy, isDropMark, isFiller, isFilesLine, messageIn, transcriptOf, writerOf } from './transcript.ts'

export const wordsIn = (value): string[] => JSON.stringify(value).match(/\b[a-z]+-\d+\b/g) ?? []

export function assertAgreesWithModel({ header, events }) {
  const model = new PlainModel(events)
  const messages = deriveMessages(rebuild(header, events))
  assert.deepEqual(transcriptOf(messages), model.transcript, "the model's history")
  const isLine = (message) => message !== undefined && (isFiller(message) || isFilesLine(message))
  // Before v4 each drop has to leave a line of its own.
  const hasDrops = events.some((event) => event.surfaceOp && isDropMark(messageIn(event)))
  assert.ok(
    hasDrops || !messages.some((message, index) => isLine(message) && isLine(messages[index + 1])),
    'two lines in one place',
  )
  assertRows(events, model)
  return model
}

function assertRows(events, model) {
  const page = visibility(events)
  const isRow = (event) => event.surfaceOp && ROWS.includes(writerOf(messageIn(event)))
  assert.deepEqual(
    events.filter((event) => isRow(event) && page.isVisible(event.seq)).map(({ seq }) => seq),
    model.messages
      .filter((seq) => model.stands(seq))
      .map((seq) => model.rowOf(seq))
      .sort((a, b) => a - b),
    'the visible rows',
  )
  const isShownCopy = (event) =>
    event.surfaceOp === 'append' && isCopy(messageIn(event)) && page.isVisible(event.seq)
  assert.ok(!events.some(isShownCopy), 'a copy is shown')
}

/** The words that only messages which were taken back have used. */
export function hiddenWords(events, model): string[] {
  return model.messages
    .filter((seq) => !model.stands(seq))
    .flatMap((seq) => wordsIn(messageIn(events[seq]).content))
}

/** A request for each message, tombstone and attempt that the log has ever held. */
export function everyRequest(events, model = new PlainModel(events)) {
  return [
    ...model.messages.map((boundary) => ({ boundary })),
    ...model.tombstones.map((boundary) => ({ undo: true, boundary })),
    ...[...model.attempts.keys()].map((seq) => ({ switch: true, messageId: events[seq].data.id })),
  ]
}

/** Those of them that are granted. `model.test.ts` checks which those should be. */
export function grantableRequests(story) {
  return everyRequest(story.events).filter((request) => story.plan(request).ok)
}

export function carryOut(story, request, options?) {
  if (request.switch) return story.switchTo(story.history.seqOfMessage(request.messageId), options)
  return request.undo ? story.undo(request.boundary, options) : story.recall(request.boundary, options)
}
