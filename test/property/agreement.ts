/** The checks that every history has to pass against the plain model. */
import assert from 'node:assert/strict'
import { visibility } from '../../src/recall/index.ts'
import { deriveMessages, rebuild } from '../../src/surface-fold/index.ts'
import { PlainModel } from './plain-model.ts'
import { unfold } from './transcript.ts'

export const wordsIn = (value): string[] => JSON.stringify(value).match(/\b[a-z]+-\d+\b/g) ?? []

export function assertAgreesWithModel({ header, events }) {
  const model = new PlainModel(events)
  const messages = deriveMessages(rebuild(header, events))
  assert.deepEqual(unfold(messages), model.transcript, "the model's history")
  assertRows(events, model)
  const sent = new Set(wordsIn(messages.map(({ content }) => content)))
  assert.deepEqual(
    hiddenWords(events, model).filter((word) => sent.has(word)),
    [],
    'recalled words that reach the model',
  )
  return model
}

/** A page that has loaded only the events from `from` on. */
export function assertRows(events, model, from = 0) {
  const tail = events.slice(from)
  const page = visibility(tail)
  // A tail cannot tell what a replacement stands for if that one replaced another before the tail began.
  // Nor can it tell whether a cut reached the end, until it has seen a message appended.
  const isUnloadedReplacement = (seq) => seq < from && events[seq].surfaceOp?.op === 'replace'
  const isInDoubt =
    tail.some(({ sourceEventSeqs = [] }) => sourceEventSeqs.some(isUnloadedReplacement)) ||
    tail.find(({ surfaceOp }) => surfaceOp).surfaceOp !== 'append'
  const mayBeHidden = (seq) => isInDoubt && !model.messages.includes(seq) && !model.tombstones.includes(seq)
  assert.deepEqual(
    model.allRows.filter((seq) => seq >= from && page.isVisible(seq)),
    model.visibleRows.filter((seq) => seq >= from && (page.isVisible(seq) || !mayBeHidden(seq))),
    `the visible rows from seq ${from}`,
  )
}

/** The words that only messages which were taken back have used. */
export function hiddenWords(events, model): string[] {
  const contentOf = ({ data }) => (data.message ?? data).content
  return model.messages.filter((seq) => !model.stands(seq)).flatMap((seq) => wordsIn(contentOf(events[seq])))
}

/** A request for each message and tombstone that the log has ever held. */
export function everyRequest(events, model) {
  const targets = model.messages.filter((seq) => events[seq].type !== 'tool/result')
  return [
    ...targets.map((boundary) => ({ boundary })),
    ...model.tombstones.map((boundary) => ({ undo: true, boundary })),
  ]
}

/** Those of them that name something which still stands. */
export function grantableRequests(events, model = new PlainModel(events)) {
  return everyRequest(events, model).filter(({ boundary }) => model.stands(boundary))
}
